#!/usr/bin/env python3
"""Time an import whose rows are looked up in a master, beside the same job in DuckDB and Polars.

    pip install duckdb polars zstandard
    benches/lookups.py --lazaret target/release/lazaret

Each program already has the master in its own form: a release, a table, or a Parquet file. It then
keeps a hashed, compressed copy of the delivery, types every cell, finds clashing keys, looks up each
instrument, checks its currency, works out a value from its lot, stores accepted and rejected rows
durably, and totals exactly. Runs alternate, and the peers are timed from after Python has loaded them.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Any

from peers import keep_raw
from race import CACHE, measure, read_back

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


def write(folder: Path, rows: int, instruments: int) -> dict[str, Any]:
    """Write both files once, and return the right answer. Rows name instruments at random."""
    answer = folder / "answer.json"
    if answer.exists():
        return json.loads(answer.read_text())
    folder.mkdir(parents=True, exist_ok=True)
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
    right = {"accepted": accepted, "quarantined": rows - accepted, "total": str(Decimal(cents).scaleb(-2))}
    answer.write_text(json.dumps(right))
    return right


def duckdb_master(folder: str, out: str) -> None:
    import duckdb

    with duckdb.connect(f"{out}/store.duckdb") as db:
        db.execute("create table master as from read_csv(?)", [f"{folder}/master.csv"])


def duckdb_job(folder: str, out: str) -> tuple[int, int, object]:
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


def polars_job(folder: str, out: str) -> tuple[int, int, object]:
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
    for name, part in (("accepted", accepted), ("quarantine", frame.filter("bad"))):
        with open(f"{out}/{name}.parquet", "wb") as file:
            part.write_parquet(file, compression_level=1)
            file.flush()
            os.fsync(file.fileno())
    return accepted.height, frame.height - accepted.height, accepted["value"].sum()


def run_peer(peer: str, step: str, folder: str, out: str) -> None:
    importlib.import_module(peer)
    if step == "master":
        return {"duckdb": duckdb_master, "polars": polars_master}[peer](folder, out)
    start = time.perf_counter()
    with ThreadPoolExecutor() as pool:
        raw = pool.submit(keep_raw, f"{folder}/book.csv", out)
        good, rejected, total = {"duckdb": duckdb_job, "polars": polars_job}[peer](folder, out)
        raw.result()
    seconds = time.perf_counter() - start
    print(json.dumps({"accepted": good, "quarantined": rejected, "total": str(total), "seconds": seconds}))


def import_command(lazaret: str, folder: Path, name: str, out: Path) -> list[str]:
    contract = folder / f"{name}.toml"
    contract.write_text({"master": MASTER, "book": BOOK}[name])
    data = [str(folder / f"{name}.csv"), "--contract", str(contract), "--batch", "2026-12-14"]
    return [lazaret, "import", *data, "--store", str(out / "lazaret.db"), "--json"]


def time_fixes(lazaret: str, store: str, folder: Path) -> None:
    """One row's fix reads nothing of the master, or one block of it if the key changes."""
    with (folder / "book.csv").open() as file:
        isin, ccy = [next(file) for _ in range(3)][2].split(",")[2:4]
    for what, cells in (("a quantity", ["qty=7"]), ("an instrument", [f"isin={isin}", f"ccy={ccy}"])):
        fix = ["propose", "book/2026-12-14", "--row", "1", *(f"--set={cell}" for cell in cells), "--reason", what]
        _, seconds, memory = measure([lazaret, *fix, "--store", store, "--json"])
        print(f"  proposing {what} for one row: {seconds * 1000:.0f} ms, {memory:.0f} MB")


def race(lazaret: str, rows: int, instruments: int, runs: int) -> float:
    """Returns how many times faster lazaret is than the faster peer."""
    folder = CACHE / f"lookups-{rows}-{instruments}"
    # In a process of its own, whose memory no timed one inherits.
    subprocess.run([sys.executable, __file__, "--write", str(folder), str(rows), str(instruments)], check=True)
    answer = write(folder, rows, instruments)
    samples: dict[str, list[tuple[float, float]]] = {"lazaret": [], "duckdb": [], "polars": []}
    print(f"lookups: {rows:,} rows against {instruments:,}, {answer['quarantined']:,} rejects")
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        masters, out = Path(scratch, "masters"), Path(scratch, "out")
        masters.mkdir()
        measure([*import_command(lazaret, folder, "master", masters), "--publish"])
        for peer in ("duckdb", "polars"):
            subprocess.run([sys.executable, __file__, "--peer", peer, "master", str(folder), str(masters)], check=True)

        for _ in range(runs):
            for name, taken in samples.items():
                shutil.rmtree(out, ignore_errors=True)
                shutil.copytree(masters, out)
                os.sync()
                if name == "lazaret":
                    said, seconds, memory = measure(import_command(lazaret, folder, "book", out), 3)
                    got = {**said["rows"], "total": said["totals"][0]["sum"]}
                    if len(taken) == runs - 1:
                        got = read_back(lazaret, str(out / "lazaret.db"), said["batch"], folder / "book.csv")
                        time_fixes(lazaret, str(out / "lazaret.db"), folder)
                else:
                    got, _, memory = measure([sys.executable, __file__, "--peer", name, "job", str(folder), str(out)])
                    seconds = got["seconds"]
                if any(Decimal(got[key]) != Decimal(value) for key, value in answer.items()):
                    sys.exit(f"{name} is wrong: {got}, expected {answer}")
                taken.append((seconds, memory))

    medians = {name: [statistics.median(figures) for figures in zip(*taken)] for name, taken in samples.items()}
    for name, (seconds, memory) in medians.items():
        print(f"  {name:8} {seconds:6.2f} s {memory:6.0f} MB memory")
    return min(medians["duckdb"][0], medians["polars"][0]) / medians["lazaret"][0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lazaret", default="target/release/lazaret", help="the binary")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--instruments", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--at-least", type=float, default=0, help="fail below this lead over the faster peer")
    parser.add_argument("--peer", nargs=4, help=argparse.SUPPRESS)
    parser.add_argument("--write", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.peer:
        run_peer(*args.peer)
    elif args.write:
        write(Path(args.write[0]), int(args.write[1]), int(args.write[2]))
    else:
        sys.exit(race(args.lazaret, args.rows, args.instruments, args.runs) < args.at_least)
