"""Further workloads, each hard in one way, to check that the lead does not rest on the first three."""

from __future__ import annotations

import itertools
import random
import string
import uuid
from collections.abc import Callable, Iterator

from workloads import HEADLINE, Column, Line, Workload, fixed

ID, QTY, PRICE = Column("id"), Column("qty", "integer"), Column("price", "decimal", 2, positive=True)
Lines = Callable[[random.Random], Iterator[list[Line]]]


def priced(head: Callable[[random.Random, int], str], faults: float = 0.001) -> Lines:
    """Rows that end in a quantity and a price, of which a share have a quantity that is no number."""

    def lines(rng: random.Random) -> Iterator[list[Line]]:
        for row in itertools.count(1):
            qty, cents = rng.randrange(1, 5000), rng.randrange(1, 10**7)
            is_bad = rng.random() < faults
            yield [
                (f"{head(rng, row)},{f'x{qty}' if is_bad else qty},{fixed(cents, 2)}", None if is_bad else qty * cents)
            ]

    return lines


def wide(rng: random.Random, row: int) -> str:
    return ",".join([f"W{row:08d}", *(fixed(rng.randrange(10**6), 2) for _ in range(100))])


def words() -> list[str]:
    rng = random.Random(0)
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.randrange(2, 10))) for _ in range(5000)]


WORDS = words()


def prose(rng: random.Random, row: int) -> str:
    return f'N{row:08d},"{" ".join(rng.choices(WORDS, k=50))}, {" ".join(rng.choices(WORDS, k=25))}"'


def dated(rng: random.Random, row: int) -> str:
    day = f"{rng.randrange(1, 29):02d}/{rng.randrange(1, 13):02d}/{rng.randrange(2015, 2027)}"
    return f"D{row:08d},{day},{day} {rng.randrange(24):02d}:{rng.randrange(60):02d}:{rng.randrange(60):02d}"


def isin(number: int) -> str:
    body = f"US{number:09d}"
    digits = [int(d) for d in reversed("".join(str(int(c, 36)) for c in body))]
    return body + str(-sum(sum(divmod(d * (2 - at % 2), 10)) for at, d in enumerate(digits)) % 10)


ISINS = [isin(number * 7919) for number in range(20_000)]


def quoted(rng: random.Random, row: int) -> str:
    bid = rng.randrange(1, 10**6)
    return f"Q{row:08d},{rng.choice(ISINS)},{fixed(bid, 2)},{fixed(bid + rng.randrange(50), 2)}"


def german_lines(rng: random.Random) -> Iterator[list[Line]]:
    for row in itertools.count(1):
        qty, cents = rng.randrange(1, 50_000), rng.randrange(1, 10**9)
        amounts = f"{qty:,};{cents // 100:,}".replace(",", ".")
        yield [(f"B{row:08d};Konto {rng.randrange(900)};{amounts},{cents % 100:02d}", qty * cents)]


def plain(rng: random.Random, row: int) -> str:
    return f"R{row:08d},ACC-{rng.randrange(5000)}"


def shape(name: str, columns: list[Column], lines: Lines, rows: int = 5_000_000) -> Workload:
    return Workload(name, (ID, *columns, QTY, PRICE), ("id",), ("qty", "price"), lines, rows=rows)


ACCOUNT = Column("account")
SHAPES = (
    shape("wide", [Column(f"m{n}", "decimal", 2) for n in range(100)], priced(wide), rows=400_000),
    shape("text", [Column("note")], priced(prose), rows=600_000),
    shape("uuids", [], priced(lambda rng, _: str(uuid.UUID(int=rng.getrandbits(128))))),
    shape(
        "dates",
        [Column("due", "date", format="%d/%m/%Y"), Column("paid", "timestamp", format="%d/%m/%Y %H:%M:%S")],
        priced(dated),
    ),
    shape("clean", [ACCOUNT], priced(plain, faults=0)),
    shape("rejects", [ACCOUNT], priced(plain, faults=0.2)),
    shape("hopeless", [ACCOUNT], priced(plain, faults=1)),
    Workload(
        "german",
        (ID, ACCOUNT, Column("qty", "integer", grouped=True), Column("price", "decimal", 2, grouped=True)),
        ("id",),
        ("qty", "price"),
        german_lines,
        german=True,
    ),
    Workload(
        "rules",
        (ID, Column("isin", isin=True), Column("bid", "decimal", 2), Column("ask", "decimal", 2), QTY, PRICE),
        ("id",),
        ("qty", "price"),
        priced(quoted),
        at_most=("bid", "ask"),
    ),
)
WORKLOADS = {workload.name: workload for workload in (*HEADLINE, *SHAPES)}
