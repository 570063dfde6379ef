"""A loaded model: find faces, align them, run the graph, decide."""

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from facevote.acceptance import is_kept_out, judge_ranking
from facevote.faces.alignment import Detection, Finder, align
from facevote.faces.carried import open_finder, open_spoof_check
from facevote.faces.clarity import UNFIT_TO_MATCH, unclearness
from facevote.faces.covers import has_covered_eyes
from facevote.faces.locating import locate, subject
from facevote.faces.spoof import SpoofCheck
from facevote.media.pictures import Array, ImageLike, Picture
from facevote.results import Candidate, Face, Verdict
from facevote.session import Session, open_session
from facevote_models.errors import FacevoteError, ModelError, PictureError
from facevote_models.names import name_key
from facevote_models.private import StrPath
from facevote_models.schema import Metadata, parse_metadata
from facevote_models.seal import METADATA_KEY, SEAL_KEY, check_seal

MAX_TOP = 200
# Smaller faces blur into one another, and no calibration covers them.
SMALLEST_FACE = 32


class Recognizer:
    """Safe to share between threads."""

    def __init__(self, session: Session, path: Path, checksum: str, threads: int) -> None:
        described = session.get_modelmeta()
        entries = described.custom_metadata_map
        if not entries.get(SEAL_KEY, "").endswith(checksum):
            raise ModelError("it changed while it was being read")
        self.path, self.checksum = path, checksum
        self.metadata: Metadata = parse_metadata(entries.get(METADATA_KEY, ""))
        if self.metadata.outline != described.graph_description:
            raise ModelError("its metadata does not fit its graph")
        self.finder: Finder = open_finder(self.metadata, threads)
        self._session, self._threads = session, threads
        self._index_names()

    def _index_names(self) -> None:
        self._names = [identity.name for identity in self.metadata.identities]
        self._index = {name_key(name): at for at, name in enumerate(self._names) if name}
        self._known_strangers = len(self._names) - len(self._index)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """A console's model with today's names, by id. Anyone else is a known stranger."""
        _ = self.spoof_check  # opened once, for every copy
        vars(twin := object.__new__(type(self))).update(vars(self))
        identities = [
            replace(each, name=names.get(each.id or "")) for each in self.metadata.identities
        ]
        twin.metadata = replace(self.metadata, identities=identities)
        twin._index_names()
        return twin

    @classmethod
    def load(cls, path: StrPath, threads: int = 1) -> Self:
        """`threads` is for one picture; batches give each core a picture of its own instead."""
        try:
            checksum = check_seal(path)
            is_utf8 = os.fspath(path).isprintable()  # onnxruntime opens no other path
            source = os.fspath(path) if is_utf8 else Path(path).read_bytes()
            return cls(open_session(source, threads), Path(path).absolute(), checksum, threads)
        except Exception as error:  # onnxruntime's errors have no narrower common class
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise ModelError(f"cannot use the model {path}: {cause}") from None

    @property
    def id(self) -> str:
        return self.checksum[:12]

    @property
    def people(self) -> list[str]:
        return self.metadata.people

    def enrolled(self, name: str) -> str | None:
        """The model's spelling of a name, or None if nobody has it."""
        at = self._index.get(name_key(name))
        return None if at is None else self._names[at]

    def threshold(self, name: str | None) -> float:
        """The score that this person must reach: their own threshold, or else the site's."""
        at = self._index.get(name_key(name or ""))
        own = None if at is None else self.metadata.identities[at].threshold
        return self.metadata.calibration.threshold_with(own)

    @cached_property
    def spoof_check(self) -> SpoofCheck | None:
        return open_spoof_check(self.metadata, self._threads)

    def identify(self, image: ImageLike, top: int = 1, is_frame: bool = False) -> list[Face]:
        """Every face in a picture, largest first, each with its `top` nearest people.

        A picture that shows none is searched again, turned and more finely, unless it `is_frame`.
        """
        if not 1 <= top <= MAX_TOP:
            raise FacevoteError(f"top must be from 1 to {MAX_TOP}, not {top}")
        picture, found = locate(self.finder, image, is_frame)
        return [self.match(picture, face, top) for face in found]

    def verify(self, image: ImageLike, person: str) -> Verdict:
        """Accept if `identify` would give the picture's subject this name."""
        if (name := self.enrolled(person)) is None:
            return Verdict(False, "unknown person: nobody of that name is enrolled", is_error=True)
        try:
            picture, found = locate(self.finder, image)
        except PictureError as error:
            return Verdict(False, str(error), is_error=True)
        if not found:
            return Verdict(False, "no face found")
        face = self.match(picture, subject(found, picture), claim=name)
        score = next(each.score for each in face.candidates if each.person == name)
        if face.person not in (name, None):
            return Verdict(False, "matches another person", score)
        return Verdict(face.person == name, face.reason, score)

    def match(
        self, picture: Picture, face: Detection, top: int = 1, claim: str | None = None
    ) -> Face:
        """Name one face that the finder found. A `claim` is among the candidates in any case."""
        aligned = align(picture.pixels, face, self.metadata.alignment)
        # Known strangers may fill the shortlist, so it grows until it holds enough people.
        for spare in (0, self._known_strangers):
            feed = {
                "face": aligned,
                "shortlist": np.array([max(top, self.metadata.shortlist) + spare]),
            }
            if claim is not None:
                feed["claim"] = np.array([self._index[name_key(claim)]])
            ranked, scores, votes, photos, choices, *later = self._session.run(None, feed)
            rows = [row for row, at in enumerate(ranked) if self._names[at]]
            if len(rows) >= min(top + (claim is not None), len(self._index)):
                break
        candidates = tuple(
            Candidate(
                str(self._names[ranked[row]]),
                round(float(scores[row]), 4),
                round(float(votes[row]), 4),
                self.metadata.identities[ranked[row]].photos[photos[row]],
            )
            for place, row in enumerate(rows)
            if place < top or self._names[ranked[row]] == claim
        )
        nearest, score = (candidates[0].person, candidates[0].score) if rows else (None, 0.0)
        reason, is_near_miss = judge_ranking(self.metadata, ranked, scores.tolist(), rows)
        if face.size < SMALLEST_FACE:
            is_near_miss = False
            reason = "too small" if reason == "match" else reason
        elif not unclearness(aligned, self.metadata.alignment) < UNFIT_TO_MATCH:
            reason, is_near_miss = "unrecognisable", False
        # Older graphs end before the weights, or before the cells.
        weights = tuple(later[0].tolist() if later else self.metadata.weights)
        x, y, width, height = (face.box * picture.scale).round().astype(int).tolist()
        left, right = ((face.landmarks[:2] + 0.5) * picture.scale - 0.5).round(1).tolist()
        return Face(
            box=(x, y, width, height),
            eyes=(tuple(left), tuple(right)),
            person=nearest if reason == "match" else None,
            nearest=nearest,
            score=score,
            reason=reason,
            candidates=candidates,
            region_votes=tuple(self._names[at] for at in choices.tolist()),
            region_weights=weights,
            aligned=aligned,
            cells=later[1] if len(later) > 1 else None,
            is_near_miss=is_near_miss,
            has_covered_eyes=has_covered_eyes(weights, self.metadata),
            is_kept_out=is_kept_out(self.metadata, ranked, scores),
        )

    def trial_run(self, pixels: Array, size: float, with_spoof_check: bool = True) -> None:
        """Run every stage of a look once. They work on any patch, so it needs no face in view."""
        landmarks = np.array(self.metadata.alignment.landmarks)
        patch = Detection(np.array([0.0, 0, size, size]), landmarks, 1)
        try:
            self.finder.find(pixels, size)
            self.finder.follow(pixels, patch)
            score = self.match(Picture(pixels), patch).score
            check = self.spoof_check if with_spoof_check else None
            liveness = check.liveness(pixels, patch) if check else 0
            if not np.isfinite(score + liveness):
                raise ValueError("a score is not a number")
        except Exception as error:  # whatever the cause, this model must not be relied on
            raise ModelError(f"the model {self.path} fails a trial run: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine loads the same file, once."""
        return _load_shared, (self.path, self.checksum)


@lru_cache(maxsize=1)
def _load_shared(path: Path, checksum: str) -> Recognizer:
    recognizer = Recognizer.load(path)
    if recognizer.checksum != checksum:
        raise ModelError(f"a worker sees another model at {path}")
    return recognizer
