#!/usr/bin/env python3
"""Time a dry run of a changed contract over many stored batches, beside checking their files under it.

benches/reapply.py --lazaret target/release/lazaret
"""

from __future__ import annotations

import argparse
import datetime
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

CONTRACT = """name = "trades"
id = "id"
key = ["id"]
totals = ["value"]
batch.from_file = 'trades_(.+)\\.csv'
columns.id.type = "text"
columns.account.type = "text"
columns.settles = { type = "date", format = "%m/%d/%Y" }
columns.qty.type = "integer"
columns.price = { type = "decimal", scale = 2, unit = "USD", gt = 0 }
derived.value.expr = "qty * price"
"""
# One change that moves a value in nearly every row, and one that moves none.
CHANGES = {"day first": ("%m/%d", "%d/%m"), "a new bound": ("gt = 0", "gt = 0, max = 1000")}


def write_days(folder: Path, batches: int, rows: int) -> list[str]:
    names = [f"trades_{datetime.date(2026, 1, 1) + datetime.timedelta(days)}.csv" for days in range(batches)]
    for day, name in enumerate(names):
        lines = (
            f"T{day:04}{row:07},ACC-{row * 7 % 500},{row % 12 + 1:02}/{day % 12 + 1:02}/2026,{row * 31 % 997},"
            f"{(row * 7919 + day) % 900 + 1}.{row % 100:02}\n"
            for row in range(rows)
        )
        (folder / name).write_text("id,account,settles,qty,price\n" + "".join(lines))
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batches", type=int, default=250)
    parser.add_argument("--rows", type=int, default=20_000, help="in each batch")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--lazaret", required=True, type=lambda path: Path(path).resolve())
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def timed(*commands: list[str]) -> tuple[float, float]:
            """Seconds on the clock, and on the processors."""
            start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            for command in commands:
                subprocess.run([args.lazaret, *command], cwd=folder, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used

        def report(label: str, *commands: list[str], runs: int = args.runs) -> None:
            clock, processors = map(statistics.median, zip(*(timed(*commands) for _ in range(runs)), strict=True))
            print(f"{clock:7.2f} s {processors:7.2f} s of processor  {label}")

        files = write_days(folder, args.batches, args.rows)
        (folder / "old.toml").write_text(CONTRACT)
        report("import", ["import", *files, "--contract", "old.toml"], runs=1)
        reapply = ["reapply", "trades", "--contract", "new.toml"]
        for label, (old, new) in CHANGES.items():
            (folder / "new.toml").write_text(CONTRACT.replace(old, new))
            report(f"{label}: check each file", *(["check", file, "--contract", "new.toml"] for file in files))
            report(f"{label}: reapply --dry-run", [*reapply, "--dry-run"])
        report("reapply --reason", [*reapply, "--reason", "r", "--as", "steward"], runs=1)
        report("approve", ["approve", "1", "--as", "reviewer"], runs=1)


if __name__ == "__main__":
    main()
