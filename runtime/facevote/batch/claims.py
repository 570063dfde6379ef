"""Reading a CSV of claims, as spreadsheets save it."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from facevote.limits import MAX_CLAIM_LINE, MAX_CLAIMS
from facevote_models.errors import FacevoteError
from facevote_models.private import StrPath

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines; titles and notes may come first


class Claim(NamedTuple):
    line: int
    image: str  # as written
    person: str
    path: Path
    problem: str | None = None


def read_claims(path: StrPath) -> Iterator[Claim]:
    """Stream the rows under the `image,person` header. Paths are relative to the file."""
    folder = Path(path).absolute().parent
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            yield from _claims(_lines(file), folder)
    except UnicodeDecodeError:
        raise FacevoteError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from None
    except csv.Error as error:
        raise FacevoteError(f"{path}: {error}") from None


def count_claims(path: StrPath) -> int:
    """Read the whole file once, so that it is refused before any work if it is refused at all."""
    if Path(path).exists() and not Path(path).is_file():
        raise FacevoteError(f"{path} is not a file")
    with Path(path).open("rb") as file:
        lines = sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))
    if lines > MAX_CLAIMS + HEADER_WITHIN:
        raise FacevoteError(f"{path} has more than the limit of {MAX_CLAIMS:,} rows")
    return sum(1 for _ in read_claims(path))


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_CLAIM_LINE + 1), ""), 1):
        if len(line) > MAX_CLAIM_LINE:
            raise csv.Error(f"line {number} is longer than the limit of {MAX_CLAIM_LINE:,} letters")
        yield line


def _headings(cells: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for delimiter in DELIMITERS:
            cells = _headings(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if "image" in cells and "person" in cells:
                if cells.count("image") + cells.count("person") > 2:
                    raise csv.Error(f'line {number} has two "image" or two "person" columns')
                return number, delimiter, cells
    raise csv.Error('found no header row with the columns "image" and "person"')


def _claims(lines: Iterator[str], folder: Path) -> Iterator[Claim]:
    above, delimiter, header = _header(lines)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    columns = header.index("image"), header.index("person")
    end = above
    for cells in rows:
        line, end = end + 1, above + rows.line_num
        if not any(_headings(cells)) or _headings(cells) == header:
            continue
        image, person = (cells[at].strip() if at < len(cells) else "" for at in columns)
        if _swallowed_rows(cells, columns, delimiter):
            raise csv.Error(f"line {line} opens a quote that runs on into the next lines")
        problem = None
        if any(_headings(cells[len(header) :])):
            problem = (
                f'more cells than the header: put quotes round a cell that holds "{delimiter}"'
            )
        elif not image or not person:
            problem = f"the {'person' if image else 'image'} cell is empty"
        yield Claim(line, image, person, folder / image.replace("\\", "/"), problem)


def _swallowed_rows(cells: list[str], columns: tuple[int, int], delimiter: str) -> bool:
    """A note may span lines. A path or name may not, nor a cell whose lines look like rows."""
    for at, cell in enumerate(cells):
        later = cell.strip().replace("\r\n", "\n").replace("\r", "\n").split("\n")[1:]
        if later and at in columns:
            return True
        if any(text.count(delimiter) >= max(1, len(cells) - 1) for text in later):
            return True
    return False
