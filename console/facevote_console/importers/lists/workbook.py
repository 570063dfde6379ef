"""Finding the list in an XLSX, XLS or ODS workbook."""

import json
import subprocess
import sys
from collections.abc import Iterator

from facevote_console.errors import Refused, TooLarge
from facevote_console.importers.lists import workbook_process
from facevote_console.importers.lists.cells import quoted
from facevote_console.importers.lists.layout import Header, Line, find_header

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNREADABLE = (
    "This file is damaged, needs a password, or is no workbook. Save it again, as XLSX or as "
    "“CSV UTF-8”."
)
TOO_LARGE = (
    f"This workbook is too large: its sheets can span {workbook_process.MOST_CELLS:,} cells in "
    "all. Copy the list alone into a new file."
)


def read_workbook(data: bytes) -> tuple[Header | None, Iterator[Line], list[str]]:
    """Return the header and rows of the sheet that lists people, with notes on that choice."""
    sheets, has_hidden_rows = _read_in_a_process(data)
    headers = {
        name: header for name, rows in sheets.items() if (header := find_header(enumerate(rows, 1)))
    }
    if not headers:
        return None, iter([]), []
    lists = [name for name, header in headers.items() if _lists_people(header, sheets[name])]
    if len(lists) > 1:
        # The second may be last month's, or may list those who have left.
        raise Refused(
            f"The sheets {quoted(lists[0])} and {quoted(lists[1])} both list people. Hide or "
            "delete all but one, or save that one as a CSV.",
            "file",
        )
    chosen = lists[0] if lists else max(headers, key=lambda name: headers[name].rank)
    notes = []
    if sum(map(bool, sheets.values())) > 1:
        notes.append(f"Only the sheet {quoted(chosen)} was read.")
    if has_hidden_rows:
        notes.append("The workbook has hidden rows. They count like any other.")
    return headers[chosen], enumerate(sheets[chosen], 1), notes


def _lists_people(header: Header, rows: list[list[str]]) -> bool:
    is_convincing = header.understood > 1 or header.familiar == header.width
    return header.names_people and is_convincing and len(rows) > header.line


def _read_in_a_process(data: bytes) -> tuple[dict[str, list[list[str]]], bool]:
    command = [sys.executable, "-P", workbook_process.__file__]
    process = subprocess.run(command, input=data, capture_output=True, check=False)
    # The system ends a process by a signal when it passes its limit of memory or time.
    if process.returncode < 0 or process.returncode == workbook_process.TOO_LARGE:
        raise TooLarge(TOO_LARGE, "file")
    if process.returncode:
        raise Refused(UNREADABLE, "file")
    answer = json.loads(process.stdout)
    return answer["sheets"], answer["has_hidden_rows"]
