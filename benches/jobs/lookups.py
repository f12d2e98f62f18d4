"""An import whose rows are looked up in a master, beside the same job in DuckDB and Polars.

Each program already has the master in its own form: a release, a table, or a Parquet file. It then
keeps a hashed, compressed copy of the delivery, types every cell, finds clashing keys, looks up each
instrument, checks its currency, works out a value from its lot, stores accepted and rejected rows
durably, and totals exactly.
"""

from __future__ import annotations

import os
import random
import shutil
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from harness import Bench, Figure
from peers import keep_rows
from rivals import Lap, Outcome, apart, import_lap, peer_import_lap, race

CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CHF")
MASTER = """name = "instruments"
key = ["isin"]
[columns]
isin.type = "text"
name.type = "text"
currency.type = "text"
lot.type = "integer"
listed.type = "date"
"""
BOOK = """name = "book"
key = ["id"]
totals = ["value"]
lookups.master = { dataset = "instruments", on = { isin = "isin" } }
derived.value.expr = "qty * price * master.lot"
rules.currency.check = "ccy = master.currency"
[columns]
id.type = "text"
account.type = "text"
isin.type = "text"
ccy.type = "text"
qty.type = "integer"
price = { type = "decimal", scale = 2, gt = 0 }
"""


def write(folder: Path, rows: int, instruments: int) -> Outcome:
    """Write both files, and return the right answer. Rows name instruments at random."""
    rng = random.Random(1)
    codes = rng.sample(range(10**10), instruments)
    master = [(f"XS{code:010}", rng.choice(CURRENCIES), rng.choice((1, 10, 100))) for code in codes]
    with (folder / "master.csv").open("w") as out:
        out.write("isin,name,currency,lot,listed\n")
        out.writelines(f"{isin},Issuer {isin[5:]} plc,{ccy},{lot},2020-01-15\n" for isin, ccy, lot in master)

    accepted = cents = 0
    with (folder / "book.csv").open("w") as out:
        out.write("id,account,isin,ccy,qty,price\n")
        for row in range(rows):
            isin, ccy, lot = rng.choice(master)
            qty, price, fault = rng.randrange(1, 5000), rng.randrange(1, 100_000), rng.randrange(3000)
            if fault > 2:
                accepted, cents = accepted + 1, cents + qty * price * lot
            cells = (
                "ZZ" + isin[2:] if fault == 0 else isin,
                "SEK" if fault == 1 else ccy,
                "n/a" if fault == 2 else qty,
            )
            out.write(
                f"T{row:09},A{rng.randrange(500):04},{','.join(map(str, cells))},{price // 100}.{price % 100:02}\n"
            )
    return accepted, rows - accepted, Decimal(cents).scaleb(-2)


def duckdb_master(folder: str, out: str) -> None:
    import duckdb

    with duckdb.connect(f"{out}/store.duckdb") as db:
        db.execute("create table master as from read_csv(?)", [f"{folder}/master.csv"])


def duckdb_job(folder: str, out: str) -> Outcome:
    import duckdb

    columns = dict.fromkeys(("id", "account", "isin", "ccy", "qty", "price"), "varchar")
    with duckdb.connect(f"{out}/store.duckdb") as db:
        db.execute(
            f"""create temp table t as select b.* replace (try_cast(qty as bigint) as qty,
                try_cast(price as decimal(18,2)) as price), qty as raw_qty, price as raw_price, currency, lot
            from read_csv(?, header = true, auto_detect = false, columns = {columns}) b left join master using (isin)""",
            [f"{folder}/book.csv"],
        )
        db.execute("create temp table d as select id, true as clash from t group by all having count(*) > 1")
        bad = " or ".join(f"{name} is null" for name in [*columns, "lot"])
        bad += " or price <= 0 or ccy <> currency or clash is not null"
        rows = "t left join d using (id)"
        value = "price::decimal(28,2) * (qty * lot) as value"
        db.execute(f"create table accepted as select {', '.join(columns)}, {value} from {rows} where not ({bad})")
        db.execute(f"create table quarantine as from {rows} where {bad}")
        result = db.execute("select count(*), (select count(*) from quarantine), sum(value) from accepted").fetchone()
    assert result
    return result


def polars_master(folder: str, out: str) -> None:
    import polars as pl

    pl.read_csv(f"{folder}/master.csv").write_parquet(f"{out}/master.parquet", compression_level=1)


def polars_job(folder: str, out: str) -> Outcome:
    import polars as pl

    names = ["id", "account", "isin", "ccy", "qty", "price"]
    master = pl.scan_parquet(f"{out}/master.parquet").select("isin", "currency", "lot")
    faults = [pl.col(name).is_null() for name in [*names, "lot"]]
    faults += [pl.col("price") <= 0, pl.col("ccy") != pl.col("currency"), pl.len().over("id") > 1]
    frame = (
        pl.scan_csv(f"{folder}/book.csv", infer_schema=False)
        .with_columns(
            pl.col("qty").cast(pl.Int64, strict=False),
            pl.col("price").cast(pl.Decimal(18, 2), strict=False),
            raw_qty="qty",
            raw_price="price",
        )
        .join(master, on="isin", how="left")
        .with_columns(bad=pl.any_horizontal(faults))
        .collect()
    )
    wide = pl.Decimal(38, 2)
    value = pl.col("price").cast(wide) * (pl.col("qty") * pl.col("lot")).cast(wide)
    accepted = frame.lazy().filter(~pl.col("bad")).select(*names, value=value).collect()
    keep_rows(accepted, frame.filter("bad"), out)
    return accepted.height, frame.height - accepted.height, accepted["value"].sum()


def import_with_lookups(bench: Bench) -> Iterator[Figure]:
    rows = 5 * bench.rows
    answer = apart(write, bench.folder, rows, bench.rows)
    bench.write("master.toml", [MASTER])
    bench.write("book.toml", [BOOK])
    masters, out = bench.folder / "masters", bench.folder / "out"
    masters.mkdir()
    bench.run("import master.csv --contract master.toml --batch 2026-12-14 --publish --store masters/lazaret.db")
    for prepare in (duckdb_master, polars_master):
        apart(prepare, str(bench.folder), str(masters))

    def lap(name: str) -> Lap:
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(masters, out)
        os.sync()
        if name == "lazaret":
            return import_lap(bench, "book.csv --contract book.toml --batch 2026-12-14 --store out/lazaret.db")
        job = {"duckdb": duckdb_job, "polars": polars_job}[name]
        return peer_import_lap(name, bench.folder / "book.csv", out, job, str(bench.folder), str(out))

    yield from race(bench, f"{rows:,} rows against {bench.rows:,}", ["duckdb", "polars"], lap, answer, lead=1.5)

    # One row's fix reads nothing of the master, or one block of it if the key changes.
    with (bench.folder / "book.csv").open() as file:
        isin, ccy = [next(file) for _ in range(3)][2].split(",")[2:4]
    for what, cells in (("a quantity", "--set qty=7"), ("an instrument", f"--set isin={isin} --set ccy={ccy}")):
        run = bench.run(f"propose book/2026-12-14 --row 1 {cells} --reason timing --store out/lazaret.db")
        yield Figure(f"proposing {what} for one row", run.seconds * 1000, "ms")


JOBS = [import_with_lookups]
