"""Every command at a tenth of the size and at the whole: on one large batch, and on many small ones."""

from __future__ import annotations

import datetime
import random
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

from growth import growth
from harness import Bench, Figure, Run

CONTRACT = """name = "{name}"
id = "voucher"
key = ["voucher", "line"]
totals = ["amount"]
source.skip = ["^Page "]
batch = {{ calendar = "daily", due = "+1d 07:00" }}
time = {{ observed = "posted", lag = "1h" }}
join = {{ keys = ["account"], max_age = "3d" }}
retention.raw = "none"
[columns]
voucher.type = "text"
line.type = "integer"
posted.type = "timestamp"
account = {{ type = "text", pattern = "[0-9]{{4}}-[A-Z]{{2}}" }}
memo = {{ type = "text", required = false }}
side = {{ type = "text", one_of = ["debit", "credit"] }}
ccy = {{ type = "text", one_of = ["EUR", "SEK", "PLN"] }}
amount = {{ type = "decimal", scale = 2, unit_from = "ccy", gt = 0 }}
"""
RECONCILIATION = """name = "rec"
[reconcile]
left = "journal"
right = "bank"
on = { voucher = "voucher", line = "line" }
compare.amount = {}
"""
WORDS = ["rent", "accrual", "Gebühr", "reversal", "Q3", "freight", "intercompany", "złoty", "fee,", "payroll"]
FIRST_DAY = datetime.date(2020, 1, 1)
BATCH = f"journal/{FIRST_DAY}"
BRING = f"--contract journal.toml --batch {FIRST_DAY}"
STEWARD, REVIEWER = "--reason timing --as steward", "--as reviewer"
# The jobs of `screens.py` time what these open.
ON_SCREEN = {"review", "demo"}

ON_ONE_BATCH = [
    "help",
    "schema",
    "completions bash",
    "man",
    "init journal.csv",
    f"check journal.csv {BRING}",
    f"check journal.csv {BRING} --format junit",
    f"import journal.csv {BRING}",
    f"status {BATCH}",
    "inbox",
    f"assign {BATCH} --owner steward",
    "excuse journal/2020-01-02 --reason holiday",
    f"rejects {BATCH}",
    f"rejects {BATCH} --json",
    f"rejects {BATCH} --output worksheet.csv",
    f"rows {BATCH}",
    f"rows {BATCH} --json",
    f"rows {BATCH} --where 'amount > 99000'",
    f"skipped {BATCH}",
    f"raw {BATCH}",
    "contract journal",
    f"note {BATCH} checked --row 7",
    f"report {BATCH} --output held.html",
    f"propose {BATCH} --state quarantined --exclude {STEWARD}",
    "withdraw 1 --as steward",
    f"propose {BATCH} --state quarantined --park --owner steward --due 2030-01-01 {STEWARD}",
    f"decline 2 --reason timing {REVIEWER}",
    f"propose {BATCH} --column side --value Debit --set side=debit --standing {STEWARD}",
    f"approve 3 {REVIEWER}",
    f"propose {BATCH} --state quarantined --set-expr amount=1 {STEWARD}",
    "proposals",
    "proposals 4",
    "proposals 4 --json",
    f"approve 4 {REVIEWER}",
    f"propose {BATCH} --row 2 --set memo=checked {STEWARD}",
    f"approve 5 {REVIEWER}",
    "drafts",
    "standing",
    f"why {BATCH} --row 2",
    f"why {BATCH} --id V-last",
    f"diff {BATCH}@1 {BATCH}",
    f"publish {BATCH} --as publisher",
    f"export {BATCH}",
    f"export {BATCH} --format jsonl",
    f"export {BATCH} --output out.parquet",
    "join journal times.csv --time at --allow-partial",
    "sql 'select ccy, side, sum(amount) from journal group by ccy, side'",
    "log",
    "log --format openlineage",
    f"report {BATCH} --output published.html",
    "report journal --from 2020-01-01 --to 2020-01-01 --output pack.html",
    f"import bank.csv --contract bank.toml --batch {FIRST_DAY} --publish",
    f"reconcile --contract rec.toml --batch {FIRST_DAY}",
    f"rejects rec/{FIRST_DAY}",
    f"why rec/{FIRST_DAY} --row 2",
    f"import again.csv {BRING} --revise {STEWARD}",
    "reapply journal --contract changed.toml --dry-run",
    "verify",
    "verify --reprocess",
    "backup copy.db",
    "members",
    "prune --yes",
    f"retract {BATCH} --reason timing {REVIEWER}",
]
ON_MANY_BATCHES = [
    "import {journal} --contract journal.toml --keep-going",
    "status",
    "status journal",
    "inbox",
    "inbox --summary",
    "publish journal --ready --as publisher",
    "import {bank} --contract bank.toml --publish",
    f"import journal.csv {BRING} --revise {STEWARD}",
    f"propose {BATCH} --state quarantined --exclude {STEWARD}",
    "proposals",
    f"approve 1 {REVIEWER}",
    "reconcile --contract rec.toml --batch 2020-01-02",
    "why journal/2020-01-02 --row 2",
    "contract journal --history",
    "drafts",
    "standing",
    "export journal --allow-partial",
    "export journal --allow-partial --as-of 2100-01-01T00:00:00Z --output out.parquet",
    "join journal times.csv --time at --allow-partial",
    "sql 'select ccy, sum(amount) from journal group by ccy'",
    "sql 'select count(*) from batches'",
    "log",
    "log --format openlineage",
    "report journal --from 2020-01-01 --to 2100-01-01 --output pack.html",
    "reapply journal --contract changed.toml --dry-run",
    f"reapply journal --contract changed.toml {STEWARD}",
    f"approve 2 {REVIEWER}",
    "verify",
    "verify --reprocess",
    "backup copy.db",
    "prune --yes",
    f"retract journal/2020-01-02 --reason timing {REVIEWER}",
]


def journal(rows: int, day: datetime.date, faults: float) -> Iterator[str]:
    """A general ledger in no order, with page lines. The seed is the day, so only `faults` sets two files apart."""
    rng = random.Random(day.toordinal())
    memos = [" ".join(rng.choices(WORDS, k=rng.randrange(9))) for _ in range(min(rows, 5000))]
    yield "voucher,line,posted,account,memo,side,ccy,amount"
    for row in range(rows):
        bits, draw = rng.getrandbits(64), rng.random()
        voucher = f"V-{bits >> 16:012x}" if row < rows - 1 else "V-last"
        side = "Debit" if draw < faults / 2 else ("debit", "credit")[bits & 1]
        amount = "n/a" if faults / 2 <= draw < faults else f"{1 + bits % 99_999}.{bits % 97:02}"
        posted = f"{day}T{bits % 23:02}:{bits % 59:02}:{bits % 53:02}+01:00"
        memo, ccy = memos[bits % len(memos)], ("EUR", "SEK", "PLN")[bits % 3]
        yield f'{voucher},{1 + row % 7},{posted},{1000 + bits % 700}-NO,"{memo}",{side},{ccy},{amount}'
        if row % 60 == 59:
            yield f"Page {row // 60 + 1}"


def write_terms(bench: Bench, times: int, days: int) -> None:
    for name in ("journal", "bank"):
        bench.write(f"{name}.toml", [CONTRACT.format(name=name)])
    bench.write("changed.toml", [CONTRACT.format(name="journal").replace("gt = 0", "gt = 0, max = 1000000")])
    bench.write("rec.toml", [RECONCILIATION])
    rows = (f"{FIRST_DAY + datetime.timedelta(n % days)}T{n % 24:02}:30:00Z,{1000 + n % 701}-NO" for n in range(times))
    bench.write("times.csv", ["at,account", *rows])


def one_batch(bench: Bench, rows: int) -> list[Run]:
    write_terms(bench, rows // 10, 1)
    bench.write("journal.csv", journal(rows, FIRST_DAY, 0.02))
    bench.write("bank.csv", journal(rows, FIRST_DAY, 0))
    bench.write("again.csv", journal(rows, FIRST_DAY, 0.021))
    runs = [bench.run(step) for step in ON_ONE_BATCH]
    with runs[ON_ONE_BATCH.index(f"export {BATCH} --format jsonl")].output.open("rb") as exported:
        if sum(1 for _ in exported) != rows:
            sys.exit("the release does not have every row")
    return runs


def many_batches(bench: Bench, batches: int) -> list[Run]:
    """One day in twenty is held."""
    write_terms(bench, batches, batches)
    days = [FIRST_DAY + datetime.timedelta(n) for n in range(batches)]
    for name in ("journal", "bank"):
        (bench.folder / name).mkdir()
        for n, day in enumerate(days):
            bench.write(f"{name}/{day}.csv", journal(100, day, 0.2 if name == "journal" and n % 20 == 0 else 0))
    bench.write("journal.csv", journal(100, FIRST_DAY, 0.1))
    files = {name: " ".join(f"{name}/{day}.csv" for day in days) for name in ("journal", "bank")}
    runs = [bench.run(step.format(**files)) for step in ON_MANY_BATCHES]
    if (
        runs[ON_MANY_BATCHES.index("sql 'select count(*) from batches'")].output.read_text().count(str(2 * batches + 1))
        != 1
    ):
        sys.exit("the store does not have every batch")
    return runs


def at_both_sizes(
    bench: Bench, steps: list[str], run: Callable[[Bench, int], list[Run]], size: int
) -> Iterator[Figure]:
    runs = []
    for each in (size // 10, size):
        (bench.folder / str(each)).mkdir()
        runs.append(run(replace(bench, folder=bench.folder / str(each)), each))
    for step, small, large in zip(steps, *runs, strict=True):
        label = re.sub(r" --(contract|batch|reason|as|from|to|owner|due) \S+", "", step).replace(f"/{FIRST_DAY}", "")
        yield from growth(bench, label[:50], small, large)


def every_command(bench: Bench) -> Iterator[Figure]:
    listed = bench.run("--help").output.read_text().partition("Commands:")[2].partition("Options:")[0]
    timed = {shlex.split(step)[0] for step in ON_ONE_BATCH}
    if untimed := set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - timed - ON_SCREEN:
        sys.exit(f"no step times {', '.join(sorted(untimed))}")
    return at_both_sizes(bench, ON_ONE_BATCH, one_batch, bench.rows)


def commands_on_many_batches(bench: Bench) -> Iterator[Figure]:
    return at_both_sizes(bench, ON_MANY_BATCHES, many_batches, max(100, bench.rows // 500))


JOBS = [every_command, commands_on_many_batches]
