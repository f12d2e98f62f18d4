"""Writes rows of typed values in the formats that keep types."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from xml.sax.saxutils import escape

Value = str | int | Decimal | date | datetime | None
Rows = Iterable[Sequence[Value]]
TableWriter = Callable[[Path, list[str], Rows], None]

XLS_MOST_ROWS = 65_535
XLSX_MOST_ROWS = 1_048_575
DAY_ZERO = date(1899, 12, 30)
SCHEMAS = "http://schemas.openxmlformats.org"
SHEET_NAMESPACE = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"


def json_records(header: list[str], rows: Rows) -> Iterator[str]:
    def text(value: Value) -> str:
        if isinstance(value, date):
            return f'"{value.isoformat().replace("+00:00", "Z")}"'
        return str(value) if isinstance(value, int | Decimal) else json.dumps(value)

    template = "{" + ", ".join(f'"{name}": %s' for name in header) + "}"
    return (template % tuple(map(text, row)) for row in rows)


def json_lines(path: Path, header: list[str], rows: Rows) -> None:
    with path.open("w") as out:
        out.writelines(f"{record}\n" for record in json_records(header, rows))


def json_array(path: Path, header: list[str], rows: Rows) -> None:
    path.write_text("[\n" + ",\n".join(json_records(header, rows)) + "\n]\n")


def parquet(path: Path, header: list[str], rows: Rows) -> None:
    import pyarrow
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(dict(zip(header, zip(*rows, strict=True), strict=True))), path)


def xls(path: Path, header: list[str], rows: Rows) -> None:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Rows")
    as_date = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for number, row in enumerate([header, *rows]):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell, as_date if isinstance(cell, date) else xlwt.Style.default_style)
    book.save(path)


def relations(**targets: str) -> str:
    links = (f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{path}"/>' for kind, path in targets.items())
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


def xlsx(path: Path, header: list[str], rows: Rows) -> None:
    """As Excel saves it: texts are shared, dates are counts of days, and a fraction has 17 digits."""
    shared: dict[str, int] = {}

    def cell(place: str, value: Value) -> str:
        if value is None:
            return ""
        if isinstance(value, str):
            return f'<c r="{place}" t="s"><v>{shared.setdefault(value, len(shared))}</v></c>'
        if isinstance(value, date):
            return f'<c r="{place}" s="1"><v>{(value - DAY_ZERO).days}</v></c>'
        return f'<c r="{place}"><v>{float(value):.17g}</v></c>'

    def row_xml(number: int, row: Sequence[Value]) -> str:
        cells = "".join(cell(f"{chr(ord('A') + column)}{number}", value) for column, value in enumerate(row))
        return f'<row r="{number}" spans="1:{len(header)}">{cells}</row>'

    sheet = "".join(row_xml(number, row) for number, row in enumerate([header, *rows], 1))
    texts = "".join(f"<si><t>{escape(text)}</t></si>" for text in shared)
    styles = '<cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
    sheets = '<sheets><sheet name="Rows" sheetId="1" r:id="worksheet"/></sheets>'
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types"/>',
        "_rels/.rels": relations(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook {SHEET_NAMESPACE} xmlns:r="{RELATIONS}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": relations(
            worksheet="worksheets/sheet1.xml", sharedStrings="sharedStrings.xml", styles="styles.xml"
        ),
        "xl/worksheets/sheet1.xml": f"<worksheet {SHEET_NAMESPACE}><sheetData>{sheet}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst {SHEET_NAMESPACE}>{texts}</sst>",
        "xl/styles.xml": f"<styleSheet {SHEET_NAMESPACE}>{styles}</styleSheet>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
