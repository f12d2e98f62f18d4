"""One bank statement in every format that lazaret reads, each with its contract."""

from __future__ import annotations

import gzip
import random
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import tables
import zstandard
from tables import TableWriter

ENTRIES_PER_ACCOUNT = 1000
HEADER = ["account", "booking_date", "reference", "text", "amount", "balance"]
CONTRACT = """name = "bank"
totals = ["amount"]
source = {{ {source} }}
[columns]
account = {{ type = "text" {account} }}
booking_date = {{ type = "date" {day} }}
reference = {{ type = "text" {reference} }}
text = {{ type = "text" {text} }}
amount = {{ type = "decimal", scale = 2 {amount} }}
{rest}
"""
BALANCE = 'balance = { type = "decimal", scale = 2 }\n'
# Writes so many entries, and returns their contract.
Writer = Callable[[Path, int], str]


@dataclass
class Entry:
    day: date
    reference: str
    text: str
    amount: Decimal
    balance: Decimal


def accounts(rows: int) -> Iterator[tuple[str, list[Entry]]]:
    rng = random.Random(14)
    for first in range(0, rows, ENTRIES_PER_ACCOUNT):
        balance = Decimal("0.00")
        entries = []
        for number in range(first, min(rows, first + ENTRIES_PER_ACCOUNT)):
            amount = Decimal(rng.randint(-250_000, 300_000)).scaleb(-2)
            balance += amount
            day = date(2026, 1, 1) + timedelta(days=(number - first) // 4)
            entries.append(Entry(day, f"R{number:09}", f"Invoice {rng.randrange(10**6):06}", amount, balance))
        yield f"{first:010}", entries


def table(rows: int) -> Iterator[tuple[str, date, str, str, Decimal, Decimal]]:
    for account, entries in accounts(rows):
        yield from ((account, it.day, it.reference, it.text, it.amount, it.balance) for it in entries)


def contract(rest: str = BALANCE, source: str = "", **settings: str) -> str:
    columns = ["account", "day", "reference", "text", "amount"]
    more = {name: f", {settings[name]}" if name in settings else "" for name in columns}
    return CONTRACT.format(source=source, rest=rest, **more)


def plain_csv(path: Path, rows: int) -> str:
    with path.open("w") as out:
        print(*HEADER, sep=",", file=out)
        out.writelines(",".join(map(str, row)) + "\n" for row in table(rows))
    return contract()


def statement_csv(path: Path, rows: int) -> str:
    with path.open("w") as out:
        print(*HEADER[1:], sep=",", file=out)
        for account, entries in accounts(rows):
            out.write(f"Account {account}\nOpening,,,,0.00\n")
            out.writelines(f"{it.day},{it.reference},{it.text},{it.amount},{it.balance}\n" for it in entries)
            out.write(f"Closing,,,,{entries[-1].balance}\nPage 1\n")
    figures = "opening = '^Opening,+(.+)', closing = '^Closing,+(.+)'"
    gate = f"[gates]\nstatement = {{ amount = 'amount', balance = 'balance', by = ['account'], {figures} }}"
    return contract(BALANCE + gate, "skip = ['^Page']", account=r"from_heading = '^Account (\d+)'")


def fixed(path: Path, rows: int) -> str:
    with path.open("w") as out:
        for account, day, reference, text, amount, _ in table(rows):
            out.write(f"{account}{day}{reference}{text:20}{int(amount * 100):+011}\n")
    places = {"account": "at = [1, 10]", "day": "at = [11, 20]", "reference": "at = [21, 30]", "text": "at = [31, 50]"}
    return contract("", "format = 'fixed'", amount="at = [51, 61], implied = 2", **places)


def typed(write: TableWriter) -> Writer:
    def write_entries(path: Path, rows: int) -> str:
        write(path, HEADER, table(rows))
        return contract()

    return write_entries


def packed(open_packed: Callable[[Path], AbstractContextManager[Any]]) -> Writer:
    def write_packed(path: Path, rows: int) -> str:
        terms = plain_csv(path, rows)
        text = path.read_bytes()
        with open_packed(path) as out:
            out.write(text)
        return terms

    return write_packed


@contextmanager
def zip_member(path: Path) -> Iterator[IO[bytes]]:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as out,
    ):
        yield out


def utf16(path: Path, rows: int) -> str:
    terms = plain_csv(path, rows)
    path.write_text(path.read_text(), encoding="utf-16")
    return terms


def mt940(path: Path, rows: int) -> str:
    def signed(amount: Decimal, between: str = "") -> str:
        return ("D" if amount < 0 else "C") + between + str(abs(amount)).replace(".", ",")

    with path.open("w") as out:
        for account, entries in accounts(rows):
            out.write(f":20:STATEMENT\n:25:{account}\n:28C:1/1\n:60F:C260101EUR0,00\n")
            for it in entries:
                out.write(f":61:{it.day:%y%m%d%m%d}{signed(it.amount)}NTRF{it.reference}\n:86:{it.text}\n")
            out.write(f":62F:{signed(entries[-1].balance, '261231EUR')}\n-\n")
    return contract("")


def camt(path: Path, rows: int) -> str:
    def signed(amount: Decimal) -> str:
        return f'<Amt Ccy="EUR">{abs(amount)}</Amt><CdtDbtInd>{"DBIT" if amount < 0 else "CRDT"}</CdtDbtInd>'

    def balance(code: str, amount: Decimal) -> str:
        return f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{signed(amount)}</Bal>\n"

    with path.open("w") as out:
        out.write('<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt>\n')
        for account, entries in accounts(rows):
            out.write(f"<Stmt><Id>1</Id><Acct><Id><Othr><Id>{account}</Id></Othr></Id><Ccy>EUR</Ccy></Acct>\n")
            out.write(balance("OPBD", Decimal(0)) + balance("CLBD", entries[-1].balance))
            for it in entries:
                details = (
                    f"<Refs><EndToEndId>{it.reference}</EndToEndId></Refs><RmtInf><Ustrd>{it.text}</Ustrd></RmtInf>"
                )
                out.write(f"<Ntry>{signed(it.amount)}<Sts>BOOK</Sts><BookgDt><Dt>{it.day}</Dt></BookgDt>")
                out.write(f"<NtryDtls><TxDtls>{details}</TxDtls></NtryDtls></Ntry>\n")
            out.write("</Stmt>\n")
        out.write("</BkToCstmrStmt></Document>\n")
    return contract("")


def total(rows: int) -> Decimal:
    return sum((it.amount for _, entries in accounts(rows) for it in entries), Decimal(0))


WRITERS: dict[str, Writer] = {
    "plain.csv": plain_csv,
    "utf16.csv": utf16,
    "plain.csv.gz": packed(lambda path: gzip.GzipFile(path, "wb", compresslevel=1)),
    "plain.csv.zst": packed(lambda path: zstandard.open(path, "wb")),
    "plain.zip": packed(zip_member),
    "statement.csv": statement_csv,
    "fixed.txt": fixed,
    "lines.jsonl": typed(tables.json_lines),
    "array.json": typed(tables.json_array),
    "table.parquet": typed(tables.parquet),
    "book.xlsx": typed(tables.xlsx),
    "book.xls": typed(tables.xls),
    "mt940.sta": mt940,
    "camt.xml": camt,
}
