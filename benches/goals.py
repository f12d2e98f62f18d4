#!/usr/bin/env python3
"""Measure what lazaret promises of its speed, and print each figure beside its goal.

    pip install duckdb fastexcel polars pyarrow xlwt zstandard
    benches/goals.py --lazaret target/release/lazaret [JOB ...]

Each job is a function in `benches/jobs`, which checks lazaret's answers too. The exit code is 1 if a goal is missed.
"""

from __future__ import annotations

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from harness import CACHE, Bench, Figure, Job

JOBS: dict[str, Job] = {
    job.__name__: job
    for module in sorted(Path(__file__).with_name("jobs").glob("*.py"))
    for job in importlib.import_module(f"jobs.{module.stem}").JOBS
}


def line(figure: Figure) -> str:
    digits = 0 if figure.value >= 100 else 2
    measured = f"  {figure.what:72} {figure.value:8,.{digits}f} {figure.unit:12}"
    if figure.goal is None:
        return measured.rstrip()
    goal = f"{'at least' if figure.at_least else 'at most'} {figure.goal:g}"
    return f"{measured} {goal:14} {'met' if figure.is_met() else 'MISSED'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"by default all: {', '.join(JOBS)}")
    parser.add_argument("--lazaret", required=True, type=lambda path: Path(path).resolve())
    parser.add_argument("--rows", type=int, default=1_000_000, help="the size that the goals are set for is a million")
    parser.add_argument("--runs", type=int, default=3, help="of each race")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")

    CACHE.mkdir(exist_ok=True)
    missed = 0
    for name in args.jobs or JOBS:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            for figure in JOBS[name](Bench(args.lazaret, Path(folder), args.rows, args.runs)):
                print(line(figure), flush=True)
                missed += not figure.is_met()
    print(f"Goals missed: {missed}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
