"""The checks that look beyond a row: repeated keys, other batches, earlier releases and trailing statistics."""

from __future__ import annotations

import random
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from harness import MEMORY_MB, Bench, Figure, Run

HEADER = "id,account,seq,qty,price"
PLAIN = """name = "t"
id = "id"
key = ["id"]
totals = ["qty"]
columns.id.type = "text"
columns.account.type = "text"
columns.seq.type = "integer"
columns.qty.type = "integer"
columns.price = { type = "decimal", scale = 2 }"""
UNIQUE = 'gates.unique = ["id"]'
DISMISS = 'batch.overlap = "dismiss"'
PREVIOUS = 'rules.moved.check = "abs(price - previous(price)) <= 500"'
TRAILING = """derived.z.trailing = { stat = "zscore", of = "price", rows = 20, by = ["account"], order = "seq" }
derived.z.scale = 4
rules.calm.check = "abs(z) < 1000\""""
ONE_ROW_MS = 50


def record(row: int, rise: int = 0) -> str:
    """The same row always has the same values, which look random."""
    noise = row * 2654435761 % 2**32
    return f"T{row:09d},ACC-{noise % 5000},{row},{noise % 4999 + 1},{noise % 9973 + 1 + rise}.{noise % 100:02d}"


def shuffled(rows: Iterable[int]) -> Sequence[int]:
    # A command's peak memory starts at this process's, so that must stay small.
    order = array("i", rows)
    random.Random(1).shuffle(order)
    return order


def delivery(bench: Bench, name: str, records: Iterable[str]) -> Path:
    return bench.write(f"{name}.csv", chain([HEADER], records))


def contract(bench: Bench, name: str, *settings: str) -> Path:
    return bench.write(f"{name}.toml", [PLAIN, *settings])


def imported(bench: Bench, data: Path, terms: Path, store: str, options: str = "", /, **rows: int) -> Run:
    (bench.folder / store).mkdir(exist_ok=True)
    run = bench.run(f"import {data} --contract {terms} --store {store}/s.db --json {options}")
    counts = run.json()["rows"]
    assert all(counts[state] == count for state, count in rows.items()), counts
    return run


def one_row(what: str, run: Run) -> Iterator[Figure]:
    yield Figure(what, run.cpu_seconds * 1000, "ms", ONE_ROW_MS)
    yield Figure(what, run.memory_mb, "MB", MEMORY_MB)


def one_fix(bench: Bench, what: str, store: str, batch: str, row: int, price: int) -> Iterator[Figure]:
    """The three commands that a steward and a reviewer run on one row."""
    propose = bench.run(f"propose {batch} --row {row} --set price={price} --reason R --store {store}/s.db --json")
    yield from one_row(f"propose one fix {what}", propose)
    approve = bench.run(f"approve {propose.json()['proposal']} --self --store {store}/s.db")
    yield from one_row(f"approve it {what}", approve)
    why = bench.run(f"why {batch} --row {row} --store {store}/s.db --json")
    assert why.json()["values"]["price"] == f"{price}.00"
    yield from one_row(f"why {what}", why)


def unique(bench: Bench) -> Iterator[Figure]:
    rows = bench.rows
    first = delivery(bench, "1", map(record, range(rows)))
    again = delivery(bench, "2", map(record, shuffled(range(rows))))
    amended = delivery(bench, "3", (record(row, 1) for row in shuffled(range(rows))))
    plain = contract(bench, "plain")
    plain_first = bench.plain_import(first, plain)
    plain_again = bench.plain_import(again, plain)

    for mode, settings, state in [("", [UNIQUE], "quarantined"), (", overlap", [UNIQUE, DISMISS], "dismissed")]:
        terms = contract(bench, state, *settings)
        run = imported(bench, first, terms, state, accepted=rows)
        yield from bench.cost(f"unique{mode}: a first file", run, plain_first, 2)
        run = imported(bench, again, terms, state, **{state: rows})
        yield from bench.cost(f"unique{mode}: the same rows shuffled", run, plain_again, 4)
    run = imported(bench, amended, terms, state, quarantined=rows)
    yield from bench.cost("unique: the same keys shuffled, with other values", run, plain_again, None)


def unique_among_many(bench: Bench) -> Iterator[Figure]:
    """Each earlier batch has keys from all over the range, so that no order of keys helps."""
    batches = 300
    size = bench.rows // 200
    order = shuffled(range(batches * size + bench.rows + size))
    terms = contract(bench, "unique", UNIQUE, DISMISS)
    earlier = [delivery(bench, f"b{at}", map(record, order[at * size : (at + 1) * size])) for at in range(batches)]
    bench.run(f"import {' '.join(it.name for it in earlier)} --contract {terms} --store s.db")

    # A tenth of each new file repeats the batch before.
    start = batches * size - size // 10
    small = delivery(bench, "small", map(record, order[start : start + size]))
    run = imported(bench, small, terms, ".", dismissed=size // 10)
    yield Figure(f"unique: {size:,} rows after {batches} such batches", run.cpu_seconds * 1000, "ms")

    start += size - size // 10
    large = delivery(bench, "large", map(record, order[start : start + bench.rows]))
    run = imported(bench, large, terms, ".", dismissed=size // 10)
    plain = bench.plain_import(large, contract(bench, "plain"))
    yield from bench.cost(f"unique: a large file after {batches} batches", run, plain, 2)


def key_conflicts(bench: Bench) -> Iterator[Figure]:
    quarter = bench.rows // 4
    order = shuffled(range(-quarter, 3 * quarter))
    data = delivery(bench, "1", (record(row) if row >= 0 else record(-row - 1, 1) for row in order))
    run = imported(bench, data, contract(bench, "keyed"), "keyed", quarantined=2 * quarter)
    distinct = delivery(bench, "2", map(record, shuffled(range(bench.rows))))
    plain = bench.plain_import(distinct, contract(bench, "plain"))
    yield from bench.cost("key conflicts on half the rows", run, plain, 2)


def previous(bench: Bench) -> Iterator[Figure]:
    """One row in a thousand moves too far."""
    rows = bench.rows
    terms = contract(bench, "previous", PREVIOUS)
    orders = {"in the same order": range(rows), "shuffled": shuffled(range(rows))}
    first = delivery(bench, "1", map(record, range(rows)))
    for store, (name, order) in enumerate(orders.items()):
        imported(bench, first, terms, f"s{store}", "--publish")
        data = delivery(bench, "2", (record(row, 1000 if row % 1000 == 0 else 1) for row in order))
        run = imported(bench, data, terms, f"s{store}", quarantined=len(range(0, rows, 1000)))
        yield from bench.cost(f"previous(), {name}", run, bench.plain_import(data, contract(bench, "plain")), 2)

    price = int(record(order[rows // 2]).split(",")[-1].split(".")[0])
    yield from one_fix(bench, "under previous()", f"s{store}", "t/2", rows // 2 + 1, price + 7)

    # From the third day on, an import also finds the keys that have left, and looks for its new ones among those.
    for day in (2, 3, 4):
        data = delivery(bench, f"1-{day}", map(record, shuffled(range(day * rows // 100, rows + day * rows // 100))))
        run = imported(bench, data, terms, "s0", "--publish" if day < 4 else "", accepted=rows)
    plain = bench.plain_import(data, contract(bench, "plain"))
    yield from bench.cost("previous(), on a fourth day of keys that come and go", run, plain, 2)


def trailing(bench: Bench) -> Iterator[Figure]:
    data = delivery(bench, "1", map(record, range(bench.rows)))
    run = imported(bench, data, contract(bench, "trailing", TRAILING), "trailing", received=bench.rows)
    yield from bench.cost("a trailing z-score", run, bench.plain_import(data, contract(bench, "plain")), None)
    yield from one_fix(bench, "under a trailing statistic", "trailing", "t/1", bench.rows // 2, 5000)


def daily_list(bench: Bench) -> Iterator[Figure]:
    """Each day's file is checked against a list that has gained one account."""
    terms = contract(bench, "listed", 'columns.account.one_of_file = { path = "list.csv", column = "account" }')
    memory: dict[str, list[float]] = {"export t": [], "verify --reprocess": [], "contract t --history": []}
    for day in range(12):
        bench.write("list.csv", (f"ACC-{n}" if n >= 0 else "account" for n in range(-1, bench.rows // 5 + 5000 + day)))
        imported(bench, delivery(bench, f"d{day}", [record(day)]), terms, ".", "--publish", accepted=1)
        for command, figures in memory.items() if day in (3, 11) else ():
            figures.append(bench.run(f"{command} --store s.db").memory_mb)
    for command, (few, many) in memory.items():
        yield Figure(f"{command}, with 12 versions of a list", many, "MB", MEMORY_MB)
        yield Figure(f"{command}, with 12 versions against 4", many / few, "x memory", 1.3)


def new_account(bench: Bench) -> Iterator[Figure]:
    """An account that no earlier statement has is looked for in all of them."""
    columns = ['columns.account.type = "text"', 'columns.amount.type = "integer"', 'columns.balance.type = "integer"']
    gate = 'gates.statement = { amount = "amount", balance = "balance", by = ["account"], continues = true }'
    terms = bench.write("c.toml", ['name = "t"', *columns, gate])
    seconds = []
    for days in (range(1, 100), range(101, 1000)):
        files = [bench.write(f"d{day}.csv", ["account,amount,balance", f"A,1,{day}"]).name for day in days]
        bench.run(f"import {' '.join(files)} --contract {terms} --store s.db")
        last = bench.write(f"d{days.stop}.csv", ["account,amount,balance", f"A,1,{days.stop}", f"N{days.stop},5,5"])
        seconds.append(imported(bench, last, terms, ".", accepted=2).cpu_seconds)
    yield Figure("a new account after 1,000 statements", seconds[1] * 1000, "ms")
    yield Figure("a new account after 1,000 statements, against 100", seconds[1] / seconds[0], "x", 11)


JOBS = [unique, unique_among_many, key_conflicts, previous, trailing, daily_list, new_account]
