"""A dry run of a changed contract over many stored batches, beside checking their files under it."""

from __future__ import annotations

import datetime
from collections.abc import Iterator
from pathlib import Path

from harness import MEMORY_MB, Bench, Figure

ROWS_A_DAY = 20_000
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


def reapply(bench: Bench) -> Iterator[Figure]:
    files = write_days(bench.folder, max(1, 5 * bench.rows // ROWS_A_DAY), ROWS_A_DAY)
    bench.write("old.toml", [CONTRACT])
    bench.run(f"import {' '.join(files)} --contract old.toml", exits=(0,))

    for change, (old, new) in CHANGES.items():
        what = f"{len(files)} batches, {change}"
        bench.write("new.toml", [CONTRACT.replace(old, new)])
        checks = sum(bench.run(f"check {file} --contract new.toml", exits=(0,)).cpu_seconds for file in files)
        trial = bench.run("reapply trades --contract new.toml --dry-run", exits=(0,))
        yield Figure(f"{what}: `check` on each file", checks, "s processor")
        yield Figure(f"{what}: `reapply --dry-run`", trial.cpu_seconds, "s processor")
        yield Figure(f"{what}: `reapply --dry-run`", trial.memory_mb, "MB", MEMORY_MB)

    proposal = bench.run("reapply trades --contract new.toml --reason r --as steward", exits=(0,))
    yield Figure("proposing the new bound", proposal.cpu_seconds, "s processor")
    yield Figure("approving it", bench.run("approve 1 --as reviewer", exits=(0,)).cpu_seconds, "s processor")


JOBS = [reapply]
