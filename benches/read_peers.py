"""`diff`, `publish` and `sql` as a skilled user would write them in Polars and DuckDB, on Parquet files.

Each is timed from after Python has loaded its library.
Usage: read_peers.py diff A B | publish FILE OUT_DIR | sql QUERY
"""

from __future__ import annotations

import hashlib
import importlib
import json
import os
import shutil
import sys
import time


def diff(first: str, second: str) -> int:
    """One JSON line for each row that differs, with its key, its two numbers and the cells that changed."""
    import polars as pl

    before, after = (pl.scan_parquet(it).drop("_batch", "_revision", "_available_at") for it in (first, second))
    names = [name for name in after.collect_schema().names() if name not in ("id", "_row")]
    differs = {name: pl.col(name).ne_missing(pl.col(f"{name}_before")) for name in names}
    cells = [
        pl.when(test).then(pl.struct(before=pl.col(f"{name}_before"), after=pl.col(name))).alias(name)
        for name, test in differs.items()
    ]
    pairs = after.join(before, on="id", how="full", coalesce=True, suffix="_before", maintain_order="left_right")
    rows = pairs.filter(pl.any_horizontal(differs.values())).select("id", "_row_before", "_row", *cells).collect()
    rows.write_ndjson("differences.jsonl")
    return rows.height


def publish(accepted: str, out: str) -> int:
    """The rows as a synced and hashed file that reads back with the same totals, and a synced copy for readers.

    It leaves out the hash of the values, which lazaret also works out.
    """
    import polars as pl

    version, current = f"{out}/version.parquet", f"{out}/current.parquet"
    totals = [pl.len(), pl.col("value").sum()]
    rows = pl.read_parquet(accepted)
    rows.write_parquet(version, compression="snappy", row_group_size=100_000)
    with open(version, "rb") as file:
        os.fsync(file.fileno())
        hashlib.file_digest(file, "sha256")
    found = pl.scan_parquet(version).group_by("currency").agg(totals).sort("currency").collect()
    assert found.equals(rows.group_by("currency").agg(totals).sort("currency"))
    with open(shutil.copy(version, current), "rb") as file:
        os.fsync(file.fileno())
    return rows.height


def sql(query: str) -> list[str]:
    import duckdb

    for name in "ab":
        duckdb.execute(f"create view {name} as select * from 'releases/{name}/current/*.parquet'")
    return [",".join(map(str, row)) for row in duckdb.execute(query).fetchall()]


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    importlib.import_module("duckdb" if job == "sql" else "polars")
    start, start_cpu = time.perf_counter(), time.process_time()
    answer = globals()[job](*arguments)
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    print(json.dumps({"answer": answer, "seconds": seconds, "cpu": cpu}))
