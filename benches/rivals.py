"""Races against DuckDB and Polars. lazaret is timed as a whole process, and a peer from after Python has loaded it."""

from __future__ import annotations

import importlib
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from harness import MEMORY_MB, Bench, Figure, Run
from peers import keep_raw

T = TypeVar("T")
# The rows accepted, the rows rejected, and the total.
Outcome = tuple[int, int, object]


@dataclass(frozen=True)
class Lap:
    seconds: float
    cpu_seconds: float
    memory_mb: float
    answer: object

    @staticmethod
    def of(run: Run, answer: object) -> Lap:
        return Lap(run.seconds, run.cpu_seconds, run.memory_mb, answer)


def apart(work: Callable[..., T], *arguments: Any) -> T:
    """Works in a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def timed(library: str, work: Callable[..., object], *arguments: Any) -> Lap:
    importlib.import_module(library)
    start, used = time.perf_counter(), time.process_time()
    answer = work(*arguments)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Lap(time.perf_counter() - start, time.process_time() - used, memory, answer)


def peer_lap(library: str, work: Callable[..., object], *arguments: Any) -> Lap:
    return apart(timed, library, work, *arguments)


def keeping_raw(data: Path, out: Path, job: Callable[..., Outcome], *arguments: Any) -> Outcome:
    with ThreadPoolExecutor() as pool:
        raw = pool.submit(keep_raw, str(data), str(out))
        outcome = job(*arguments)
        raw.result()
    return outcome


def peer_import_lap(library: str, data: Path, out: Path, job: Callable[..., Outcome], *arguments: Any) -> Lap:
    return peer_lap(library, keeping_raw, data, out, job, *arguments)


def import_lap(bench: Bench, arguments: str) -> Lap:
    run = bench.run(f"import {arguments} --json")
    said = run.json()
    return Lap.of(run, (said["rows"]["accepted"], said["rows"]["quarantined"], Decimal(said["totals"][0]["sum"])))


def race(
    bench: Bench,
    what: str,
    peers: list[str],
    lap: Callable[[str], Lap],
    answer: object,
    lead: float | None,
    memory_mb: float = MEMORY_MB,
) -> Iterator[Figure]:
    """Runs alternate, lazaret's last, and medians are compared. `lead` is the goal against the faster peer."""
    laps: dict[str, list[Lap]] = {name: [] for name in [*peers, "lazaret"]}
    for _ in range(bench.runs):
        for name, taken in laps.items():
            taken.append(lap(name))
            if taken[-1].answer != answer:
                sys.exit(f"{what}: {name} gives {taken[-1].answer}, not {answer}")

    seconds = {name: statistics.median(it.seconds for it in taken) for name, taken in laps.items()}
    cpu_seconds = {name: statistics.median(it.cpu_seconds for it in taken) for name, taken in laps.items()}
    for name in laps:
        yield Figure(f"{what}: {name}", seconds[name], "s")
    fastest = min(peers, key=seconds.__getitem__)
    yield Figure(f"{what}: lead", seconds[fastest] / seconds["lazaret"], "x", lead, at_least=True)
    yield Figure(f"{what}: lead in processor time", cpu_seconds[fastest] / cpu_seconds["lazaret"], "x")
    yield Figure(f"{what}: memory", max(it.memory_mb for it in laps["lazaret"]), "MB", memory_mb)
