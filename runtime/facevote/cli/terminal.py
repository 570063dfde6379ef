"""What commands share: results on standard output, everything else on standard error."""

import json
import logging
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import click

from facevote.media.content import sniff
from facevote_models.errors import FacevoteError
from facevote_models.names import printable
from facevote_models.private import StrPath, check_writable

Item = TypeVar("Item")

DOOR_FILES = {".onnx": "a model", ".toml": "a settings file", ".sqlite": "an audit log"}
PATH = click.Path(path_type=Path, readable=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), help="Cores to use.  [default: all]"
)


def say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line), err=True)


class Messages(logging.Handler):
    """Shows what the libraries log."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            tell(*self.format(record).splitlines())
        except OSError:  # a closed terminal must not stop a door
            self.handleError(record)


def emit(record: object) -> None:
    line = json.dumps(record, ensure_ascii=False)
    click.echo(line if line.isprintable() else json.dumps(record))


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """A bar on a terminal; in a log, a line every five seconds."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        return tqdm(items, what, total, unit="", leave=False, delay=0.3)
    return _logged(items, what, total)


def _logged(items: Iterable[Item], what: str, total: int | None) -> Iterator[Item]:
    said = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - said > 5:
            said = time.monotonic()
            tell(f"{what}: {done:,}" + (f" of {total:,}" if total and total >= done else ""))
        yield item


def check_output(output: StrPath | None, *inputs: StrPath, is_model: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    if output is not None:
        check_writable(output)
        if any(Path(output).resolve() == Path(other).resolve() for other in inputs):
            raise FacevoteError(f"cannot write {output}: this command also needs that file")
        suffix = Path(output).suffix.lower()
        if suffix in DOOR_FILES and Path(output).exists() and not (is_model and suffix == ".onnx"):
            raise FacevoteError(
                f"cannot write {output}: it is {DOOR_FILES[suffix]}, and would be lost"
            )
        if sniff(output):
            raise FacevoteError(
                f"cannot write {output}: it is a picture or video, and would be lost"
            )
