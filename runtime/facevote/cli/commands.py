"""The runtime's commands: inspect, identify, verify."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, count
from pathlib import Path
from typing import Any

import click

import facevote
from facevote.batch.claims import count_claims
from facevote.batch.spreadsheet import write_csv
from facevote.cli.terminal import (
    PATH,
    check_output,
    emit,
    jobs_option,
    json_option,
    progress,
    say,
    tell,
)
from facevote.recognizer import MAX_TOP, Recognizer
from facevote.results import Face, Identification
from facevote.summary import describe
from facevote_models.private import private_folder, replacing

VERDICT_COLUMNS = ("image", "person", "decision", "score", "reason", "error", "line")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on a Dask cluster that sees the same files."
)


@click.command()
@click.argument("model", type=PATH)
@json_option
def inspect(model: Path, as_json: bool) -> None:
    """Say what MODEL holds, and what its threshold rests on."""
    recognizer = Recognizer.load(model)
    if as_json:
        emit(facevote.summarise(recognizer))
    else:
        say(*describe(recognizer))


@click.command()
@click.argument("model", type=PATH)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--top", type=click.IntRange(1, MAX_TOP), default=1, help="List this many people.")
@click.option("--explain", type=PATH, metavar="DIR", help="Draw each face's votes into DIR.")
@json_option
@jobs_option
@scheduler_option
def identify(
    model: Path, inputs: list[str], top: int, explain: Path | None, as_json: bool, **engine: Any
) -> None:
    """Name the faces in pictures, folders and videos. Exits 1 if any could not be read."""
    recognizer = Recognizer.load(model)
    folder = explain and private_folder(explain)
    failed = False
    for result in facevote.identify_all(recognizer, inputs, top, **engine):
        failed |= result.error is not None
        if as_json:
            emit(result.to_json())
        else:
            say(*_lines(result))
        for face in result.faces if folder else ():
            with replacing(_free_name(Path(folder or ""), result)) as file:
                facevote.explain(recognizer, face).save(file, "PNG", compress_level=1)
    sys.exit(failed)


def _lines(result: Identification) -> list[str]:
    where = result.source if result.time is None else f"{result.source} at {result.time:.2f} s"
    if result.error:
        return [f"{where}: error: {result.error}"]
    return [f"{where}: {_in_words(face)}" for face in result.faces] or [f"{where}: no face found"]


def _in_words(face: Face) -> str:
    ranking = ", ".join(f"{each.person} {each.score:.2f}" for each in face.candidates)
    return ranking if face.person else f"(stranger: {face.reason}) nearest {ranking}"


def _free_name(folder: Path, result: Identification) -> Path:
    source = Path(result.source).absolute()
    stem = f"{source.parent.name[:25]}-{source.stem[:30]}".lstrip(".") + (
        "" if result.frame is None else f"-{result.frame:06}"
    )
    return next(path for n in count(1) if not (path := folder / f"{stem}-{n}.png").exists())


@click.command()
@click.argument("model", type=PATH)
@click.argument("claims", type=PATH, metavar="CLAIMS.csv")
@click.option("-o", "--output", type=PATH, help="Write the CSV here, not to standard output.")
@json_option
@jobs_option
@scheduler_option
def verify(model: Path, claims: Path, output: Path | None, as_json: bool, **engine: Any) -> None:
    """Accept or reject each row of a CSV with the columns image and person.

    Exits 1 if any row could not be tested.
    """
    check_output(output, model, claims)
    total = count_claims(claims)
    verdicts = facevote.verify_all(Recognizer.load(model), facevote.read_claims(claims), **engine)
    tally: Counter[str] = Counter()

    def rows() -> Iterator[tuple[object, ...]]:
        for claim, verdict in progress(verdicts, "Verifying", total):
            decision = "accept" if verdict.accepted else "reject"
            error = verdict.reason if verdict.is_error else None
            tally["error" if error else decision] += 1
            row = claim.image, claim.person, decision, verdict.score, verdict.reason, error
            if as_json:
                emit(dict(zip(VERDICT_COLUMNS, (*row, claim.line))))
            yield *row, claim.line

    if as_json and not output:
        for _ in rows():
            pass
    else:
        with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
            write_csv(file, chain([VERDICT_COLUMNS], rows()))
    tell(f"{tally['accept']} accepted, {tally['reject']} rejected, {tally['error']} not tested")
    sys.exit(bool(tally["error"]))
