"""The enrolled codes, and the search over them."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Vote
from facevote_trainer.method.regions import TINY
from facevote_trainer.method.space import Space
from facevote_trainer.method.voting import ballots

LEVELS = 127  # codes are stored as int8
SKETCH_LEVELS = 63  # and met by 7 bits, so that no processor's sums overflow
PHOTOS_SEARCHED = 5  # of each shortlisted person, where each photo is a template
FAR = 100.0  # beyond any score

AnySpace = TypeVar("AnySpace", bound=Space)


class Ranking(NamedTuple):
    """The shortlist for one face, best first."""

    identities: Array
    scores: Array
    votes: Array


@dataclass(frozen=True)
class Gallery(Generic[AnySpace]):
    space: AnySpace
    weights: Array
    vote: Vote
    labels: Array  # the identity of each photo, sorted
    templates: Array  # regions x templates x shifts x code
    template_of: Array
    summaries: Array  # the last regions x code x photos
    lengths: Array | None  # cells x templates

    @classmethod
    def build(
        cls, space: AnySpace, weights: Array, vote: Vote, descriptors: Array, labels: Array
    ) -> Self:
        templates, template_of, summaries, count = [], [], [], 0
        lengths = []
        # A few people at a time, since float codes take four times the room.
        starts = np.flatnonzero(np.diff(labels, prepend=-1))[32::32]
        for photos, owners in zip(np.split(descriptors, starts), np.split(labels, starts)):
            part = space.enrol(photos, owners)
            template_of.append(part.template_of + count)
            count += part.templates.shape[1]
            templates.append(_quantise(part.templates))
            summaries.append(_quantise(part.summaries.mT))
            lengths += [] if part.lengths is None else [part.lengths]
        stored = (
            np.concatenate(templates, 1),
            np.concatenate(template_of),
            np.concatenate(summaries, 2),
            np.concatenate(lengths, 1) if lengths else None,
        )
        return cls(space, weights.astype(np.float32), vote, labels, *stored)

    def take(self, identities: Array) -> Self:
        """Only these, which are sorted, and are then numbered from 0."""
        photos = np.isin(self.labels, identities)
        used, template_of = np.unique(self.template_of[photos], return_inverse=True)
        return replace(
            self,
            labels=np.searchsorted(identities, self.labels[photos]),
            templates=self.templates[:, used],
            template_of=template_of,
            summaries=self.summaries[..., photos],
            lengths=None if self.lengths is None else self.lengths[:, used],
        )

    def with_codes(self, descriptors: Array, labels: Array) -> Self:
        """Enrol some identities again, each from as many photos as before. The rest are copied."""
        part = self.build(self.space, self.weights, self.vote, descriptors, labels)
        photos = np.isin(self.labels, labels)
        used = np.unique(self.template_of[photos])
        templates, summaries, lengths = (
            copy(self.templates),
            copy(self.summaries),
            copy(self.lengths),
        )
        templates[:, used], summaries[..., photos] = part.templates, part.summaries
        if lengths is not None:
            lengths[:, used] = part.lengths
        return replace(self, templates=templates, summaries=summaries, lengths=lengths)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels)

    @cached_property
    def starts(self) -> Array:
        return self.sizes.cumsum() - self.sizes

    @property
    def sketch_weights(self) -> Array:
        return self.weights[-len(self.summaries) :, None, None] / LEVELS

    @property
    def photos_searched(self) -> int:
        shared_template = self.templates.shape[1] < len(self.labels)
        return 1 if shared_template else min(PHOTOS_SEARCHED, int(self.sizes.max()))

    def search(self, descriptors: Array, shortlist: int | None = None) -> list[Ranking]:
        """Shortlist people by their photos' summaries, then score only those, region by region."""
        summaries, rankings = self.summaries.astype(np.float32), list[Ranking]()
        for at in range(0, len(descriptors), 64):
            faces = descriptors[at : at + 64].astype(np.float32)
            codes = self.space.encode(faces).swapaxes(0, 1)
            rough = (_coarse(self.space.sketch(faces)) * self.sketch_weights) @ summaries
            people, chosen = self._shortlists(rough, shortlist or self.space.shortlist)
            rankings += map(self._rank, faces, codes, people, chosen)
        return rankings

    def _shortlists(self, rough: Array, count: int) -> tuple[Array, Array]:
        """For each face, its people and their templates. `rough` is regions x faces x photos."""
        far_off = -np.maximum.reduceat(rough, self.starts, axis=2).sum(0)
        faces = np.arange(len(far_off))[:, None]
        people = np.argpartition(far_off, min(count, len(self.sizes)) - 1)[:, :count]
        people = people[faces, np.argsort(far_off[faces, people], kind="stable")]
        places, last = np.arange(self.sizes.max()), self.sizes[people, None] - 1
        photos = self.starts[people, None] + np.minimum(places, last)
        best = np.argsort(
            FAR * (places > last) - rough.sum(0)[faces[..., None], photos], kind="stable"
        )
        searched = np.take_along_axis(photos, best[..., : self.photos_searched], axis=2)
        return people, self.template_of[searched.reshape(len(people), -1)]

    def _rank(self, face: Array, codes: Array, people: Array, chosen: Array) -> Ranking:
        templates = self.templates.take(chosen, axis=1).astype(np.float32)
        products = templates.reshape(len(codes), -1, codes.shape[1]) @ codes[..., None] / LEVELS
        similarity = products.reshape(len(codes), len(people), -1).max(2).T
        weights, trust = self.weights, 1.0
        if (sight := self.space.visibility) and self.lengths is not None:
            cells = templates[:-1, :, 0] * self.lengths[:, chosen, None]
            similarity, weights, trust = sight.vote(face, cells, similarity, weights)
        scores = trust * similarity @ weights
        votes = ballots(similarity[None], "hard")[0] @ weights
        order = np.argsort(-(scores if self.vote == "soft" else votes), kind="stable")
        return Ranking(people[order], scores[order], votes[order])


def _coarse(sketch: Array) -> Array:
    step = abs(sketch).max(-1, keepdims=True) / SKETCH_LEVELS + TINY
    return np.rint(sketch / step) * step


def _quantise(codes: Array) -> Array:
    return np.rint(codes * LEVELS).astype(np.int8, order="C")
