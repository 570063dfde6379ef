"""Measuring a model on labelled pictures, through the exported graph."""

from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from facevote.batch.identification import Task, tasks
from facevote.batch.workers import ordered_map
from facevote.faces.locating import locate, subject
from facevote.media.pictures import Array, encode
from facevote.recognizer import MAX_TOP, Recognizer
from facevote.summary import first_of, plural
from facevote_models.errors import FacevoteError, PictureError
from facevote_models.names import name_key
from facevote_models.private import StrPath
from facevote_models.schema import Metadata
from facevote_trainer.method.metrics import Rate, equal_error_rate
from facevote_trainer.photos.collection import Progress, quietly
from facevote_trainer.photos.listing import list_people, list_strangers
from facevote_trainer.photos.shots import fingerprint
from facevote_trainer.reporting.groups import Attempt, GroupRates, Groups, by_group, read_groups

NO_SCORE = -1.0
Job = tuple[str | None, str, Task]  # the enrolled name, if any, and the folder's
RATES = {
    "rank1": "Rank 1 (the right person is nearest)",
    "fnir": "FNIR (enrolled people not let in as themselves)",
    "fpir": "FPIR (strangers let in)",
    "fnmr": "FNMR (own comparisons below the threshold)",
    "fmr": "FMR (other comparisons above it)",
    "eer": "EER (where FMR and FNMR meet)",
}


@dataclass(frozen=True, slots=True)
class Probe:
    """One picture or frame, and what the model made of it."""

    source: str
    truth: str | None  # None for a stranger
    person: str | None = None
    nearest: str | None = None
    score: float = NO_SCORE
    genuine: float = NO_SCORE  # against the true person
    impostors: Array = field(default_factory=lambda: np.empty(0, np.float32))  # against the others
    thumbnail: bytes | None = None  # None if no face was found
    error: str | None = None
    was_trained_on: bool = False
    who: str = ""  # the name of their folder
    false_matches: int = 0  # impostor scores that reach that person's threshold


@dataclass(frozen=True)
class Evaluation:
    metadata: Metadata = field(repr=False)
    probes: list[Probe] = field(repr=False)
    notes: list[str]
    groups: Groups = field(default_factory=dict, repr=False)

    @property
    def group_rates(self) -> list[GroupRates]:
        tried = [*self.enrolled, *self.strangers]
        attempts = (Attempt(x.who, x.truth is not None, x.person != x.truth) for x in tried)
        return list(by_group(attempts, self.groups))

    @property
    def enrolled(self) -> list[Probe]:
        return [probe for probe in self.probes if probe.truth is not None]

    @property
    def strangers(self) -> list[Probe]:
        """Only those whose face was found: the rest would flatter the rate."""
        return [probe for probe in self.probes if probe.truth is None and probe.thumbnail]

    @property
    def genuine_scores(self) -> Array:
        return np.array([probe.genuine for probe in self.enrolled], np.float32)

    @property
    def impostor_scores(self) -> Array:
        return np.concatenate([np.empty(0, np.float32), *(each.impostors for each in self.probes)])

    @property
    def rates(self) -> dict[str, Rate | None]:
        """A rate is None where nothing was tried."""
        enrolled, strangers = self.enrolled, self.strangers
        genuine, impostors = self.genuine_scores, self.impostor_scores
        own, site = self.metadata.own_thresholds, self.metadata.calibration.threshold
        missed = sum(each.genuine < own.get(each.truth or "", site) for each in enrolled)
        false_matches = sum(probe.false_matches for probe in self.probes)
        compared = sum(len(probe.impostors) > 0 for probe in self.probes)
        return {
            "rank1": Rate.of(sum(each.nearest == each.truth for each in enrolled), len(enrolled)),
            "fnir": Rate.of(sum(each.person != each.truth for each in enrolled), len(enrolled)),
            "fpir": Rate.of(sum(each.person is not None for each in strangers), len(strangers)),
            "fnmr": Rate.of(missed, len(genuine)),
            # The comparisons of one picture go wrong together, so pictures set the interval.
            "fmr": Rate.of(false_matches, len(impostors), compared),
            "eer": equal_error_rate(genuine, impostors),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: rate and asdict(rate) for name, rate in self.rates.items()},
            "threshold": self.metadata.calibration.threshold,
            "own_thresholds": self.metadata.own_thresholds,
            "enrolled": len(self.enrolled),
            "strangers": len(self.strangers),
            "training_photos": sum(probe.was_trained_on for probe in self.probes),
            "errors": {probe.source: probe.error for probe in self.probes if probe.error},
            "groups": msgspec.to_builtins([each._asdict() for each in self.group_rates]),
            "notes": self.notes,
        }

    def lines(self) -> list[str]:
        counts = (
            f"{len(self.enrolled):,} faces of enrolled people, {len(self.strangers):,} of strangers"
        )
        rates = [f"{RATES[name]}: {rate or 'not measured'}" for name, rate in self.rates.items()]
        return [counts, *rates, *map(str, self.group_rates), *self.notes]


def evaluate(
    model: Recognizer | StrPath,
    photos: StrPath,
    strangers: StrPath | None = None,
    *,
    groups: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress = quietly,
) -> Evaluation:
    """`photos` holds a folder per person. People whom the model lacks count as strangers."""
    recognizer = model if isinstance(model, Recognizer) else Recognizer.load(model)
    listing = list_people(photos)
    table = {} if groups is None else read_groups(groups)
    folders = [(recognizer.enrolled(name), name, files) for name, files in listing.people.items()]
    for files in list_strangers(strangers) if strangers else []:
        own = files[0].relative_to(strangers or "")
        folders.append((None, own.parts[0] if own.parent.name else own.stem, files))
    if groups and not any(name_key(name) in table for _, name, _ in folders):
        examples = f'it has names like "{next(iter(table), "")}", the folders "{folders[0][1]}"'
        raise FacevoteError(f"{groups} names nobody who has a folder: {examples}")

    labelled = ((truth, who, task) for truth, who, files in folders for task in tasks(files))
    trained = frozenset(each for who in recognizer.metadata.identities for each in who.fingerprints)
    scored = ordered_map(partial(_probe, recognizer, trained), labelled, jobs)
    probes = list(progress(scored, "Evaluating", sum(len(files) for *_, files in folders)))
    unknown = [name for name in listing.people if recognizer.enrolled(name) is None]
    notes = _notes(probes, unknown, len(listing.loose))
    if table:
        unlisted = [name for _, name, _ in folders if name_key(name) not in table]
        if unlisted:
            notes.append(f"In no group: {first_of(unlisted, 10)}.")
        notes.append("A group's intervals count its people, not their pictures.")
    return Evaluation(recognizer.metadata, probes, notes, table)


def _probe(recognizer: Recognizer, trained: frozenset[str], job: Job) -> Probe:
    truth, who, (place, image) = job
    source = place.source + ("" if place.time is None else f" at {place.time:.2f} s")
    was_trained_on = fingerprint(Path(place.source)) in trained
    probe = partial(Probe, source, truth, was_trained_on=was_trained_on, who=who)
    if image is None:
        return probe(error=place.error)
    try:
        picture, found = locate(recognizer.finder, image, place.frame is not None)
    except PictureError as error:
        return probe(error=str(error))
    if not found:
        return probe()
    face = subject(found, picture)
    wide = recognizer.match(picture, face, MAX_TOP, claim=truth)
    # The wide search is for the comparisons. Only for deep is the usual shortlist as good.
    is_same = recognizer.metadata.profile == "deep" and recognizer.metadata.vote == "soft"
    usual = wide if is_same else recognizer.match(picture, face)
    scores = {each.person: each.score for each in wide.candidates}
    genuine = scores.pop(truth or "", NO_SCORE)
    impostors = np.array(list(scores.values()), np.float32)
    false_matches = sum(score >= recognizer.threshold(name) for name, score in scores.items())
    seen = usual.person, usual.nearest, usual.score, genuine, impostors, encode(usual.aligned)
    return probe(*seen, false_matches=false_matches)


def _notes(probes: list[Probe], unknown: list[str], loose: int) -> list[str]:
    faceless = [each for each in probes if not each.thumbnail]
    counts = {
        "used in training, so these rates flatter the model": sum(
            each.was_trained_on for each in probes
        ),
        "of enrolled people with no face found, counted as missed": sum(
            bool(each.truth) for each in faceless
        ),
        "of strangers with no face found, not counted": sum(not each.truth for each in faceless),
        "in no person's folder, not counted": loose,
    }
    notes = [f"{plural(count, 'picture')} {what}." for what, count in counts.items() if count]
    if unknown:
        notes.append(f"Not enrolled, so counted as strangers: {first_of(unknown, 10)}.")
    notes += [f"Unreadable: {each.source}: {each.error}" for each in probes if each.error]
    return [*notes, "Intervals take pictures as independent; frames of one clip are not."]
