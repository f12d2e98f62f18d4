"""Checks that DuckDB, Polars and Spark each read a `current/` folder as one exact table.

    pip install duckdb polars pyspark      # Spark also needs Java 17 or later
    python examples/readers.py [duckdb] [polars] [spark]

It builds a throwaway store with a restatement and a contract that gains a column. `lazaret` must be on the
PATH, or be named by LAZARET.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

Row = tuple[Any, ...]

CONTRACT = """
name = "trades"
key = ["id"]
totals = ["price"]
source.timezone = "America/New_York"
columns.id.type = "text"
columns.day.type = "date"
columns.traded_at.type = "timestamp"
columns.qty.type = "integer"
columns.price = { type = "decimal", scale = 4 }
"""
HEADER = "id,day,traded_at,qty,price"
COLUMNS = [*HEADER.split(","), "venue", "_batch", "_revision"]

# The first price has 28 digits, and the first quantity is 2**53 + 1. Times without an offset are New York's.
FIRST = "a,2026-07-01,2026-07-01 09:30:00.000001,9007199254740993,123456789012345678901234.5678"
MISTAKEN = "b,2026-07-01,2026-07-01 16:00:00,-2,99.0000"
RESTATED = "b,2026-07-01,2026-07-01 16:00:00,-2,0.1000"
WITH_VENUE = "c,2026-12-01,2026-12-01 23:59:59.999999,3,-0.0001,XNYS"


def microseconds(utc: str) -> int:
    since_epoch = datetime.fromisoformat(f"{utc}Z") - datetime.fromisoformat("1970-01-01T00:00Z")
    return since_epoch // timedelta(microseconds=1)


JULY, DECEMBER, LONG = date(2026, 7, 1), date(2026, 12, 1), Decimal("123456789012345678901234.5678")
ROWS = [
    ("a", JULY, microseconds("2026-07-01T13:30:00.000001"), 2**53 + 1, LONG, None, "trades/july", 2),
    ("b", JULY, microseconds("2026-07-01T20:00:00"), -2, Decimal("0.1"), None, "trades/july", 2),
    ("c", DECEMBER, microseconds("2026-12-02T04:59:59.999999"), 3, Decimal("-0.0001"), "XNYS", "trades/winter", 1),
]
TOTAL = Decimal("123456789012345678901234.6677")


def build(folder: Path) -> Path:
    def lazaret(*arguments: str) -> None:
        command = [os.environ.get("LAZARET", "lazaret"), "--store", str(folder / "lazaret.db"), *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def release(batch: str, contract: str, lines: list[str], *options: str) -> None:
        file, toml = folder / f"{batch}.csv", folder / "trades.toml"
        file.write_text("\n".join(lines) + "\n")
        toml.write_text(contract)
        lazaret("import", str(file), "--contract", str(toml), "--as", "importer", *options)
        lazaret("publish", f"trades/{batch}", "--as", "reviewer")

    release("july", CONTRACT, [HEADER, FIRST, MISTAKEN])
    release("july", CONTRACT, [HEADER, FIRST, RESTATED], "--revise", "--reason", "the vendor corrected b")
    release("winter", CONTRACT + 'columns.venue.type = "text"', [f"{HEADER},venue", WITH_VENUE])
    return folder / "releases" / "trades" / "current"


def read_duckdb(current: Path) -> tuple[list[Row], Any]:
    import duckdb

    trades = duckdb.read_parquet(f"{current}/*.parquet", union_by_name=True)

    shown = ["epoch_us(traded_at)" if name == "traded_at" else name for name in COLUMNS]
    assert str(trades.select("traded_at").types[0]) == "TIMESTAMP WITH TIME ZONE"
    return trades.select(", ".join(shown)).fetchall(), trades.sum("price").fetchall()[0][0]


def read_polars(current: Path) -> tuple[list[Row], Any]:
    import polars as pl

    files = sorted(current.glob("*.parquet"))
    trades = pl.concat([pl.scan_parquet(file) for file in files], how="diagonal_relaxed").collect()

    assert trades.schema["traded_at"] == pl.Datetime("us", "UTC")
    return trades.with_columns(pl.col("traded_at").dt.epoch("us")).select(COLUMNS).rows(), trades["price"].sum()


def read_spark(current: Path) -> tuple[list[Row], Any]:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession, functions

    builder = SparkSession.Builder().master("local[1]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    with builder.getOrCreate() as spark:
        trades = spark.read.option("mergeSchema", "true").parquet(str(current))

        assert dict(trades.dtypes)["traded_at"] == "timestamp"
        rows = trades.withColumn("traded_at", functions.unix_micros("traded_at")).select(COLUMNS).collect()
        return [tuple(row) for row in rows], trades.agg(functions.sum("price")).collect()[0][0]


READERS: dict[str, Callable[[Path], tuple[list[Row], Any]]] = {
    "duckdb": read_duckdb,
    "polars": read_polars,
    "spark": read_spark,
}


def main() -> None:
    names = sys.argv[1:] or list(READERS)
    if not set(names) <= set(READERS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        current = build(Path(folder))
        for name in names:
            rows, total = READERS[name](current)
            assert sorted(rows) == ROWS, rows
            assert total == TOTAL, total
            print(f"{name}: {len(rows)} rows as published, total {total}")


if __name__ == "__main__":
    main()
