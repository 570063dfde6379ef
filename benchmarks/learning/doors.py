"""A door and its console, reduced to the product's rules. They are given codes, not pictures."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import count
from typing import NamedTuple

import numpy as np

from benchmarks.learning.codes import profile, shots
from benchmarks.peers import Stock
from facevote.acceptance import is_nearly_sure, judge
from facevote_console.learning.limits import MOST_VOUCHED_IN_A_DAY
from facevote_device.vision.visit import LOOKS_TO_GRANT
from facevote_models.learning import is_contested, standing
from facevote_trainer.learning.sightings import Learnt, Seen, confirmed, scores_against, to_use
from facevote_trainer.photos.collection import Collection, sort_members
from facevote_trainer.photos.selection import descriptors
from facevote_trainer.training import fit

FIRST_DAY = date(2027, 1, 1)


class Answer(NamedTuple):
    """To one look, or to a whole visit."""

    outcome: str  # grant, near miss or refusal
    person: str | None = None
    score: float = -1.0
    code: np.ndarray | None = None


class Sighting(NamedTuple):
    seen: Seen
    kind: str
    score: float
    truth: str  # who it really was


def concluded(visit, looks):
    """A photo is one look. Of a film, three in a row must name one person, or nearly."""
    needed = LOOKS_TO_GRANT if visit.source.endswith(".avi") else 1
    runs = [looks[at : at + needed] for at in range(len(looks) - needed + 1)]
    for outcome in ("grant", "near miss"):
        for run in runs:
            if all(x.outcome in ("grant", outcome) and x.person == run[0].person for x in run):
                scores, codes = [x.score for x in run], [x.code for x in run]
                return Answer(outcome, run[0].person, min(scores), np.mean(codes, 0))
    return Answer("refusal", score=max((each.score for each in looks), default=-1.0))


class Door:
    def __init__(self, sources):
        """`sources` has each person's photos or clips. The trainer may refuse some."""
        offered = {
            name: {f"{x} {shot.time}": shot for x in own for shot in shots(x)}
            for name, own in sources.items()
        }
        people = sort_members(offered, profile()).people
        self.model = fit(Collection(people, [], [], [], None), profile())
        self.photos = {name: descriptors(own) for name, own in people.items()}
        self.names, self._ids = list(people), count()
        self.forget()

    def forget(self):
        self.learnt, self.pending = defaultdict(list), defaultdict(list)
        self.retrain()

    def retrain(self):
        learnt = {
            name: Learnt(
                np.array([each.cells for each in to_use([x.seen for x in own])]),
                [each.score for each in own],
            )
            for name, own in self.learnt.items()
            if own
        }
        self.current = self.model.with_learnt(learnt)

    def answers(self, visits):
        codes = [code for each in visits for code in each.codes]
        looks = map(self._look, codes, self.current.gallery.search(np.array(codes)))
        return [concluded(each, [next(looks) for _ in each.codes]) for each in visits]

    def _look(self, code, ranking):
        best, scores = ranking.identities[0], ranking.scores.tolist()
        calibration, identities = (
            self.current.metadata.calibration,
            self.current.metadata.identities,
        )
        reason = judge(scores, 0, calibration, identities[best].threshold)
        is_near = is_nearly_sure(scores, 0, calibration)
        outcome = "grant" if reason == "match" else "near miss" if is_near else "refusal"
        return Answer(outcome, self.names[best], scores[0], code)

    def meet(self, visit, day, key=None):
        """Answer a visitor, who shows the key of the person `key` if asked, and judge the visit.

        Nobody approves an offer here, so a near miss with no key teaches nothing.
        """
        (answer,) = self.answers([visit])
        if answer.outcome == "grant":
            self._judge(visit, answer, "grant", FIRST_DAY + timedelta(day))
        elif answer.outcome == "near miss" and answer.person == key:
            self._judge(visit, answer, "key", FIRST_DAY + timedelta(day))
        return answer

    def _judge(self, visit, answer, kind, day):
        name = answer.person
        anchor_score = scores_against(profile(), self.photos[name], answer.code[None])[0]
        if is_contested(anchor_score, self._rival_score(answer)):
            return
        verdict = standing(kind, answer.score, anchor_score, [x.score for x in self.learnt[name]])
        seen = Seen(str(next(self._ids)), day, answer.code)
        sighting = Sighting(seen, kind, answer.score, visit.person)
        has_room = sum(x.seen.day == day for x in self.pending[name]) < MOST_VOUCHED_IN_A_DAY
        if verdict == "learnt":
            self.learnt[name].append(sighting)
        elif verdict == "pending" and has_room:
            self.pending[name].append(sighting)
            self._learn(name, confirmed(profile(), self._vouched(name)))

    def approve(self):
        """A manager approves every sighting that a key confirmed."""
        for name in self.names:
            self._learn(name, self._vouched(name))

    def change_key(self, name):
        for held in (self.learnt, self.pending):
            held[name] = [each for each in held[name] if each.kind != "key"]
        self.retrain()

    def _rival_score(self, answer):
        (ranking,) = self.model.gallery.search(answer.code[None])
        return ranking.scores[ranking.identities != self.names.index(answer.person)].max(initial=0)

    def _vouched(self, name):
        return [each.seen for each in self.pending[name]]

    def _learn(self, name, chosen):
        ids = {each.id for each in chosen}
        self.learnt[name] += [each for each in self.pending[name] if each.seen.id in ids]
        self.learnt[name].sort(key=lambda each: each.seen.day)
        self.pending[name] = [each for each in self.pending[name] if each.seen.id not in ids]


def stock_answers(enrolled, visits):
    """The stock pipeline, by the nearest of the `enrolled` visits' codes."""
    names = [each.person for each in enrolled for _ in each.codes]
    known = np.array([code for each in enrolled for code in each.codes])

    def look(code):
        scores = known @ code
        outcome = "grant" if scores.max() >= Stock.threshold else "refusal"
        return Answer(outcome, names[scores.argmax()], scores.max(), code)

    return [concluded(each, list(map(look, each.codes))) for each in visits]
