#!/usr/bin/env python3
"""Time every command on one published batch and on a redelivery of it, beside the import of its file.

benches/commands.py ticks --lazaret target/release/lazaret
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from race import CACHE
from shapes import WORKLOADS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--lazaret", required=True, type=lambda path: Path(path).resolve())
    args = parser.parse_args()
    workload = WORKLOADS[args.workload]
    data, contract, answer = workload.write(CACHE, args.rows or workload.rows)
    batch, bring = f"{workload.name}/b", f"--contract {contract} --batch b"
    exclude = [f"propose {batch} --state quarantined --exclude --reason r --as steward", "approve 1 --as reviewer"]
    steps = [
        f"import {data} {bring}",
        f"import {data} {bring}",
        f"check {data} {bring}",
        f"status {batch}",
        f"why {batch} --row 2",
        f"rejects {batch} | head",
        f"rejects {batch} --json",
        *(exclude if answer["quarantined"] else []),
        f"propose {batch} --row 1 --exclude --reason r --as steward",
        f"approve {2 if answer['quarantined'] else 1} --as reviewer",
        f"publish {batch}",
        "verify",
        f"export {batch} --allow-partial",
        f"export {batch} --allow-partial --format jsonl",
        f"export {batch} --allow-partial --output out.parquet",
        f"rows {batch} --json",
        f"raw {batch}",
        f"import again.csv {bring} --revise --reason r",
        f"diff {batch}@v1 {batch} --summary",
        "backup copy.db",
    ]
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        with shutil.copyfile(data, Path(folder, "again.csv")).open("ab") as again:
            again.write(b"\n")
        os.sync()
        first = 0.0
        for step in steps:
            start = time.perf_counter()
            command = ["bash", "-c", f"{args.lazaret} {step}"]
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, code = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
            first = first or seconds
            label = step.replace(f" {bring}", "").replace(str(data), "FILE")
            print(f"{seconds:7.3f} s {seconds / first:5.2f}x {usage.ru_maxrss / 1024:5.0f} MB  exit {code}  {label}")


if __name__ == "__main__":
    main()
