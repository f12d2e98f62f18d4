#!/usr/bin/env python3
"""Time the review screens in a pseudo-terminal: the first frame, each key press, and peak memory.

    benches/screens.py --lazaret target/release/lazaret

One store has 5 million rows of which 1 million are rejects, the other 2,000 batches. A key counts as drawn when
the first frame that differs has been read in full. Linux only.
"""

from __future__ import annotations

import argparse
import datetime
import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

CONTRACT = """
name = "positions"
id = "id"
key = ["id"]
totals = ["value"]
batch.calendar = "daily"
columns.id.type = "text"
columns.account.type = "text"
columns.qty.type = "integer"
columns.price = { type = "decimal", scale = 2, unit = "USD", gt = 0 }
columns.side = { type = "text", one_of = ["LONG", "SHORT"] }
derived.value.expr = "qty * price"
"""
HEADER = "id,account,qty,price,side\n"
BATCH = "positions/2020-01-01"
ROWS, COLUMNS = 40, 140
ESCAPE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]")
# Every frame ends by hiding the cursor or by placing it.
FRAME_END = re.compile(rb"\x1b\[\?25[lh]")
PAGE_DOWN, ESC = "\x1b[6~", "\x1b"
KEY_REPEAT_SECONDS = 0.03


def line(row: int) -> str:
    """Every fifth row is a reject, for one of four causes."""
    qty, price, side = str(1 + row % 900), f"{10 + row % 490}.{row % 100:02}", "LONG"
    if row % 20 == 0:
        qty = f'"{1 + row % 7},{row % 997:03}"'
    elif row % 20 == 5:
        price = f"1O{row % 9}.5"
    elif row % 20 == 10:
        side = "long"
    elif row % 20 == 15:
        price = f"-{price}"
    return f"P{row:08},ACC-{row % 5000},{qty},{price},{side}\n"


def make_store(lazaret: Path, folder: Path, batches: int, rows: int) -> Path:
    """Imports so many days of so many rows, unless an earlier run has."""
    store = folder / f"{batches}x{rows}" / "lazaret.db"
    if store.exists():
        return store
    store.parent.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=folder) as inbox:
        Path(inbox, "c.toml").write_text(CONTRACT)
        names = [f"{datetime.date(2020, 1, 1) + datetime.timedelta(day)}.csv" for day in range(batches)]
        for day, name in enumerate(names):
            with Path(inbox, name).open("w") as file:
                file.write(HEADER)
                file.writelines(map(line, range(day * rows, (day + 1) * rows)))
        command = [str(lazaret), "--store", str(store), "import", *names, "--contract", "c.toml", "--keep-going"]
        if subprocess.run(command, cwd=inbox, stdout=subprocess.DEVNULL, check=False).returncode != 3:
            raise SystemExit("the import did not end with held batches")
    return store


class Screens:
    """A running lazaret, and the frames that it draws."""

    def __init__(self, command: list[str], expected: str) -> None:
        self.terminal, other_end = pty.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.unread = b""
        start = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=other_end, stdout=other_end, stderr=other_end, start_new_session=True
        )
        os.close(other_end)
        self.wait_for(expected)
        self.first_frame = time.perf_counter() - start

    def frame(self, seconds: float) -> bytes | None:
        """The characters of the next frame that changes any; None if none comes in time."""
        deadline = time.perf_counter() + seconds
        while True:
            if end := FRAME_END.search(self.unread):
                text, self.unread = ESCAPE.sub(b"", self.unread[: end.end()]), self.unread[end.end() :]
                if text:
                    return text
            elif select.select([self.terminal], [], [], max(0, deadline - time.perf_counter()))[0]:
                self.unread += os.read(self.terminal, 1 << 16)
            else:
                return None

    def wait_for(self, expected: str) -> None:
        while (text := self.frame(60)) is not None:
            if expected.encode() in text:
                return
        raise SystemExit(f"{expected!r} never appeared")

    def rest(self, seconds: float) -> float:
        """Reads frames until none has come for so long, and returns when the last one came."""
        last = time.perf_counter()
        while self.frame(seconds) is not None:
            last = time.perf_counter()
        return last

    def press(self, key: str) -> float:
        """The seconds until a key is drawn."""
        start = time.perf_counter()
        os.write(self.terminal, key.encode())
        if self.frame(5) is None:
            raise SystemExit(f"{key!r} changed nothing on screen")
        seconds = time.perf_counter() - start
        self.rest(KEY_REPEAT_SECONDS)
        return seconds

    def finish(self, label: str, key: str) -> None:
        """Times slow work to its end. Its progress is drawn more often than this waits."""
        start = time.perf_counter()
        os.write(self.terminal, key.encode())
        print(f"  {label}: {(self.rest(0.5) - start) * 1000:.0f} ms, peak so far {self.peak_mb():.0f} MB")

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def quit(self) -> None:
        os.write(self.terminal, b"\x03")
        self.process.wait()
        os.close(self.terminal)


def start(command: list[str], expected: str, label: str) -> Screens:
    """Starts five times, and reports the median."""
    times = []
    for _ in range(5):
        screens = Screens(command, expected)
        times.append(screens.first_frame)
        screens.quit()
    print(f"{label}\n  first frame with its rows: {sorted(times)[2] * 1000:.0f} ms")
    return Screens(command, expected)


def time_keys(screens: Screens, keys: list[str]) -> None:
    screens.rest(0.5)
    times = sorted(screens.press(key) * 1000 for key in keys)
    median, p99 = times[len(times) // 2], times[len(times) * 99 // 100]
    print(f"  {len(times)} keys: median {median:.1f} ms, p99 {p99:.1f} ms, most {times[-1]:.1f} ms")
    print(f"  peak memory: {screens.peak_mb():.0f} MB")


def big_batch(command: list[str], rows: int) -> None:
    screens = start([*command, "review", BATCH], "P0000", f"{rows:,} rows, {rows // 5:,} rejects")
    causes, scrolling = [*"jjjjjkkkkk"] * 4, ["j"] * 150 + [PAGE_DOWN] * 60 + ["G", "g"] * 10
    time_keys(screens, [*causes, "\r", *scrolling, *"14352" * 6, "e", *"1234567", ESC])
    screens.finish("stage one fix", "x")
    screens.finish("undo it", "u")
    screens.finish("list all rejects", "jjjj")
    screens.finish("search them", "/\x1b[200~ACC-4995\x1b[201~\r")
    screens.finish("clear the search", ESC)
    screens.finish("sort them by money", "o")
    screens.quit()


def many_batches(command: list[str], batches: int) -> None:
    screens = start(command, "positions/", f"{batches:,} batches")
    screens.press("1")
    time_keys(screens, ["j"] * 150 + [PAGE_DOWN] * 40 + ["G", "g"] * 10 + [*"j\r451" * 16] + ["/", *"2021-03", ESC])
    screens.quit()


def one_row_approvals(command: list[str], rows: int) -> None:
    """Times `lazaret approve` of one changed cell, five times. The new text differs from any of an earlier run."""
    times = []
    for _ in range(5):
        fix = ["--row", "2", "--set", f"qty={time.time_ns() % 10**9}", "--reason", "timing", "--json"]
        proposed = subprocess.check_output([*command, "--as", "steward", "propose", BATCH, *fix])
        began = time.perf_counter()
        subprocess.check_output([*command, "--as", "reviewer", "approve", str(json.loads(proposed)["proposal"])])
        times.append(time.perf_counter() - began)
    print(f"approving one row of {rows:,}: {sorted(times)[2] * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lazaret", required=True, type=lambda path: Path(path).resolve())
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--batches", type=int, default=2_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the stores are kept for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        big, many = make_store(args.lazaret, folder, 1, args.rows), make_store(args.lazaret, folder, args.batches, 50)
        big_batch([str(args.lazaret), "--store", str(big)], args.rows)
        many_batches([str(args.lazaret), "--store", str(many)], args.batches)
        for rows in (20_000, 2_000_000):
            one_row_approvals([str(args.lazaret), "--store", str(make_store(args.lazaret, folder, 1, rows))], rows)


if __name__ == "__main__":
    main()
