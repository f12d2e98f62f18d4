#!/usr/bin/env python3
"""Time the inbox, by command and on screen, in a store of many published batches and a few hundred open ones.

benches/inbox.py --lazaret target/release/lazaret
"""

from __future__ import annotations

import argparse
import datetime
import subprocess
import tempfile
import time
from pathlib import Path

from screens import CONTRACT, ESC, HEADER, PAGE_DOWN, line, start, time_keys

DATASETS, ROWS = 10, 20
# Of every 50 days, one is held, one is ready, and one never came.
CYCLE, HELD, READY, LATE = 50, 10, 20, 30
COMMANDS = ["inbox", "inbox --json --sort money", "inbox --overdue", "inbox --summary", "status"]


def deliver(command: list[str], folder: str, name: str, days: int) -> None:
    """One dataset's days up to yesterday. Half of the held ones get a proposal, and the others an owner."""

    def run(*args: str) -> None:
        done = subprocess.run([*command, *args], cwd=folder, stdout=subprocess.DEVNULL, check=False)
        if done.returncode not in (0, 3):
            raise SystemExit(f"lazaret {args[0]} failed")

    Path(folder, "c.toml").write_text(CONTRACT.replace("positions", name) + 'batch.due = "+1d 07:30"\n')
    dates = [datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(days - day) for day in range(days)]
    published: list[str] = []
    waiting: list[str] = []
    for day, date in enumerate(dates):
        rows = (row for row in range(day * ROWS, (day + 1) * ROWS) if row % 5 or day % CYCLE == HELD)
        if day % CYCLE != LATE:
            Path(folder, f"{date}.csv").write_text(HEADER + "".join(map(line, rows)))
            (waiting if day % CYCLE in (HELD, READY) else published).append(f"{date}.csv")
    run("import", *published, "--contract", "c.toml", "--publish")
    run("import", *waiting, "--contract", "c.toml", "--keep-going")
    for date in dates[HELD :: 2 * CYCLE]:
        run("propose", f"{name}/{date}", "--row", "1", "--set", "qty=1", "--reason", "confirmed", "--as", "steward")
    for date in dates[HELD + CYCLE :: 2 * CYCLE]:
        run("assign", f"{name}/{date}", "--owner", "steward", "--due", str(dates[-1]))


def make_store(lazaret: Path, folder: Path, batches: int) -> list[str]:
    """Makes the store unless an earlier run has, and returns the command that opens it."""
    store = folder / f"inbox-{batches}" / "lazaret.db"
    command = [str(lazaret), "--store", str(store)]
    if not store.exists():
        days = -(-batches * CYCLE // (DATASETS * (CYCLE - 1)))
        for number in range(DATASETS):
            with tempfile.TemporaryDirectory() as files:
                deliver(command, files, f"feed{number}", days)
    return command


def time_command(command: list[str], step: str) -> None:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        done = subprocess.run([*command, *step.split()], stdout=subprocess.PIPE, check=False)
        times.append(time.perf_counter() - began)
    print(
        f"{sorted(times)[2] * 1000:5.0f} ms  exit {done.returncode}  {len(done.stdout.splitlines()):5,} lines  {step}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lazaret", required=True, type=lambda path: Path(path).resolve())
    parser.add_argument("--batches", type=int, default=5_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the store is kept for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        command = make_store(args.lazaret, (args.keep or Path(scratch)).resolve(), args.batches)
        for step in COMMANDS:
            time_command(command, step)

        screens = start(command, "oldest", f"the Inbox on {args.batches:,} batches")
        moves = [*"jjjjjkkkkk"] * 15 + [PAGE_DOWN, "g", "G", "g"] * 10
        time_keys(screens, [*moves, *"o" * 12, *"10" * 10, "/", *"feed3 rejects", ESC, "a", ESC, "s", "s"])
        screens.quit()


if __name__ == "__main__":
    main()
