"""Drives the review screens in a pseudo-terminal. Linux only.

A key counts as drawn when the first frame that differs has been read in full.
"""

from __future__ import annotations

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

ROWS, COLUMNS = 40, 140
ESCAPE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]")
# Every frame ends by hiding the cursor or by placing it.
FRAME_END = re.compile(rb"\x1b\[\?25[lh]")
PAGE_DOWN, ESC = "\x1b[6~", "\x1b"
KEY_REPEAT_SECONDS = 0.03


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

    def finish(self, keys: str) -> float:
        """The seconds until slow work ends. Its progress is drawn more often than this waits."""
        start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        return self.rest(0.5) - start

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def quit(self) -> None:
        os.write(self.terminal, b"\x03")
        self.process.wait()
        os.close(self.terminal)
