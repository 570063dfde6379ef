"""Checking many claims of who is in which picture."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from facevote.batch.claims import Claim
from facevote.batch.workers import ordered_map
from facevote.media.content import is_video
from facevote.recognizer import Recognizer
from facevote.results import Verdict


def verify_all(
    recognizer: Recognizer,
    claims: Iterable[Claim],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[Claim, Verdict]]:
    """Each claim with its verdict, in order."""
    return ordered_map(partial(_verify, recognizer), claims, jobs, scheduler)


def _verify(recognizer: Recognizer, claim: Claim) -> tuple[Claim, Verdict]:
    if claim.problem:
        return claim, Verdict(False, claim.problem, is_error=True)
    verdict = recognizer.verify(path := _as_on_disk(claim.path), claim.person)
    if verdict.is_error and is_video(path):
        return claim, Verdict(False, "a video: verify takes still pictures", is_error=True)
    return claim, verdict


def _as_on_disk(path: Path) -> Path:
    """Windows and macOS ignore the case and accent encoding of a path, so their users do too."""
    if os.path.lexists(path) or len(path.parts) > 100 or path.parent == path:
        return path
    folder = _as_on_disk(path.parent)
    try:
        names = _listing(folder, folder.stat().st_mtime_ns).get(_folded(path.name), [])
    except (OSError, ValueError):
        return path
    return folder / (names[0] if len(names) == 1 else path.name)


@lru_cache(maxsize=64)
def _listing(folder: Path, _changed: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for entry in folder.iterdir():
        names.setdefault(_folded(entry.name), []).append(entry.name)
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
