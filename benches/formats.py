#!/usr/bin/env python3
"""Time the import of one bank statement in each format that banks send, and check its total.

pip install pyarrow xlwt
benches/formats.py --lazaret target/release/lazaret
"""

from __future__ import annotations

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from race import CACHE, measure

ENTRIES_PER_ACCOUNT = 1000
XLS_MOST_ROWS = 65_535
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


def parquet(path: Path, rows: int) -> str:
    import pyarrow
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(dict(zip(HEADER, zip(*table(rows), strict=True), strict=True))), path)
    return contract()


def xls(path: Path, rows: int) -> str:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Statement")
    as_date = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for number, row in enumerate([HEADER, *table(rows)]):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell, as_date if isinstance(cell, date) else xlwt.Style.default_style)
    book.save(path)
    return contract()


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


WRITERS: dict[str, Callable[[Path, int], str]] = {
    "plain.csv": plain_csv,
    "statement.csv": statement_csv,
    "fixed.txt": fixed,
    "table.parquet": parquet,
    "book.xls": xls,
    "mt940.sta": mt940,
    "camt.xml": camt,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--lazaret", help="without it, the files are only written")
    args = parser.parse_args()
    if args.lazaret:
        # A child's peak memory starts from its parent's, so the files are made in a process of their own.
        subprocess.run([sys.executable, __file__, "--rows", str(args.rows)], check=True)

    CACHE.mkdir(exist_ok=True)
    for name, write in WRITERS.items():
        rows = min(args.rows, XLS_MOST_ROWS) if write is xls else args.rows
        data = CACHE / f"{rows}-{name}"
        terms = data.with_suffix(".toml")
        if not args.lazaret:
            if not terms.exists():
                terms.write_text(write(data, rows))
            continue

        runs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                command = [args.lazaret, "import", str(data), "--contract", str(terms), "--json"]
                runs.append(measure([*command, "--store", f"{folder}/store.db"]))
        status = runs[0][0]
        total = sum(it.amount for _, entries in accounts(rows) for it in entries)
        if (status["rows"]["accepted"], Decimal(status["totals"][0]["sum"])) != (rows, total):
            sys.exit(f"{name}: the rows or the total are wrong")
        seconds = statistics.median(run[1] for run in runs)
        memory = max(run[2] for run in runs)
        print(f"{name:14} {rows:9,} rows {data.stat().st_size / 1e6:5.0f} MB {seconds:6.2f} s {memory:5.0f} MB peak")


if __name__ == "__main__":
    main()
