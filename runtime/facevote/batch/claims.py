"""Reading a CSV of claims."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from facevote.batch.table import HEADER_WITHIN, read_rows
from facevote.limits import MAX_CLAIMS
from facevote_models.errors import FacevoteError
from facevote_models.private import StrPath


class Claim(NamedTuple):
    line: int
    image: str  # as written
    person: str
    path: Path
    problem: str | None = None


def read_claims(path: StrPath) -> Iterator[Claim]:
    """Stream the rows under the `image,person` header. Paths are relative to the file."""
    folder = Path(path).absolute().parent
    for line, cells, problem in read_rows(path, ("image", "person")):
        image = cells["image"]
        yield Claim(line, image, cells["person"], folder / image.replace("\\", "/"), problem)


def count_claims(path: StrPath) -> int:
    """Read the whole file once, so that it is refused before any work if it is refused at all."""
    if Path(path).exists() and not Path(path).is_file():
        raise FacevoteError(f"{path} is not a file")
    with Path(path).open("rb") as file:
        lines = sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))
    if lines > MAX_CLAIMS + HEADER_WITHIN:
        raise FacevoteError(f"{path} has more than the limit of {MAX_CLAIMS:,} rows")
    return sum(1 for _ in read_claims(path))
