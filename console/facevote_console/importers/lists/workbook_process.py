"""A program that reads a workbook from its input, and writes its visible sheets as JSON.

A small file can unpack to gigabytes, and the library ends its process when memory runs out. So
this runs in a process of its own, with limits. It imports nothing of ours, to start quickly.
"""

import io
import json
import re
import resource
import sys
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

TOO_LARGE, UNREADABLE = 3, 4  # exit statuses
MOST_MEMORY, MOST_SECONDS = 400 * 2**20, 10
MOST_UNPACKED, MOST_CELLS = 100 * 2**20, 4_000_000
# The library reads a formula that has no stored result as an empty cell, which would drop a limit.
WITHOUT_RESULT = re.compile(
    rb'<((?:\w+:)?)c( r="\w+")?(?![^>]*t="str")[^>/]*>\s*<\1f\b[^>]*(?:/>|>[^<]*</\1f>)\s*'
    rb"(?:<\1v ?/>|<\1v></\1v>)?\s*</\1c>"
)
AS_ERROR = rb'<\1c\2 t="str"><\1v>#UNCALCULATED!</\1v></\1c>'
HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^>]*hidden="(?:1|true)"')
EXACT_BELOW = 1e15  # A spreadsheet keeps 15 digits of a number.


def main() -> None:
    for kind, most in (resource.RLIMIT_DATA, MOST_MEMORY), (resource.RLIMIT_CPU, MOST_SECONDS):
        with suppress(ValueError):  # The system's own limit may be lower.
            resource.setrlimit(kind, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        data, has_hidden_rows = _prepared(sys.stdin.buffer.read())
        sheets = _sheets(CalamineWorkbook.from_filelike(io.BytesIO(data)), _is_ods(data))
        sys.stdout.write(json.dumps({"sheets": sheets, "has_hidden_rows": has_hidden_rows}))
    except MemoryError:
        sys.exit(TOO_LARGE)
    except Exception as error:
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE)


def _is_ods(data: bytes) -> bool:
    return b"opendocument.spreadsheet" in data[:100]


def _prepared(data: bytes) -> tuple[bytes, bool]:
    """Return the workbook with its uncalculated formulas marked, and whether it hides rows."""
    if not data.startswith(b"PK") or _is_ods(data):
        return data, False
    has_hidden_rows, copy = False, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        if sum(part.file_size for part in packed.infolist()) > MOST_UNPACKED:
            raise MemoryError
        for name in packed.namelist():
            content = packed.read(name)
            if "worksheets/" in name:
                has_hidden_rows |= b"hidden=" in content and bool(HIDDEN_ROW.search(content))
                if re.search(rb"[<:]f[ >/]", content):
                    content = WITHOUT_RESULT.sub(AS_ERROR, content)
            unpacked.writestr(name, content)
    return copy.getvalue(), has_hidden_rows


def _sheets(workbook: CalamineWorkbook, is_ods: bool) -> dict[str, list[list[str]]]:
    sheets, cells = {}, 0
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
        last_row, last_column = sheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        if cells > MOST_CELLS:
            raise MemoryError
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [[_as_text(value) for value in row] for row in values]
        # A cell that is merged down several rows says the same about each of them.
        for (top, column), (bottom, _) in [] if is_ods else sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1] if column <= last_column else []:
                row[column] = rows[top][column]
        sheets[about.name] = rows
    return sheets


def _as_text(value: object) -> str:
    match value:
        case str():
            return value
        case CellError():
            return value.value
        case float() if abs(value) >= EXACT_BELOW:
            return f"{value:.5E}"
        case float() if value.is_integer():
            return str(int(value))
        case datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


if __name__ == "__main__":
    main()
