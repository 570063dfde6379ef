"""A trained model, and the files that are made of it."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from msgspec.structs import replace

from facevote_models.learning import own_threshold, usual_score
from facevote_models.private import StrPath, write_private
from facevote_models.schema import Identity, Metadata
from facevote_trainer.export.model_file import export
from facevote_trainer.export.search import Exportable
from facevote_trainer.learning.sightings import Learnt
from facevote_trainer.learning.templates import blend, rebuild, resembling
from facevote_trainer.photos.review import Finding, People
from facevote_trainer.photos.selection import LeftOut, descriptors
from facevote_trainer.reporting.evaluation import Evaluation
from facevote_trainer.reporting.rehearsal import Scored, rehearsal


@dataclass(frozen=True)
class Model:
    metadata: Metadata = field(repr=False)
    gallery: Exportable = field(repr=False)
    left_out: list[LeftOut]
    findings: list[Finding]
    scored: list[Scored] = field(repr=False)
    look_alikes: dict[int, set[int]] = field(repr=False)  # who comes close to each identity
    people: People = field(repr=False)

    def evaluation(self) -> Evaluation:
        """What the training saw: photos held out in turn, and the supplied strangers."""
        notes = [finding.message for finding in self.findings]
        notes += [f"Left out {photo}: {reason}" for photo, reason in self.left_out]
        return rehearsal(self.metadata, self.scored, notes)

    def save(self, path: StrPath) -> None:
        """Write the ONNX file atomically, readable by its owner alone."""
        write_private(path, export(self.gallery, self.metadata))

    def with_learnt(self, learnt: Mapping[str, Learnt]) -> Self:
        """Return this model, as trained from photos, with what one door knows of people by name."""
        if self.metadata.profile != "deep":
            return self
        identities, blended = list(self.metadata.identities), {}
        for at, each in enumerate(identities):
            if each.name is None or each.name not in learnt:
                continue
            cells, scores = learnt[each.name]
            if len(cells):
                blended[at] = blend(descriptors(self.people[each.name]), cells)
            if usual_score(scores) is not None:  # the door's scores say more than the photos did
                threshold = own_threshold(scores, self.metadata.calibration.threshold)
                identities[at] = replace(each, threshold=threshold)
        look_alikes = dict(self.look_alikes)
        for at, others in resembling(self.gallery, blended).items():
            look_alikes[at] = others.union(look_alikes.get(at, ()))
        return dataclasses.replace(
            self,
            metadata=replace(self.metadata, identities=identities),
            gallery=rebuild(self.gallery, blended),
            look_alikes=look_alikes,
        )

    def export_for(
        self, site: str, ids: Mapping[str, str], learnt: Mapping[str, Learnt] = {}
    ) -> bytes:
        """The file for a door that only the people in `ids` may use, with their ids by name.

        Their look-alikes stay in it with no name, or they would pass as them.
        """
        model = self.with_learnt({name: learnt[name] for name in learnt.keys() & ids.keys()})
        everyone = model.metadata.identities
        kept = {at for at, each in enumerate(everyone) if each.name is None or each.name in ids}
        kept = kept.union(*(model.look_alikes.get(at, ()) for at in kept)) or {0}
        identities = [
            replace(each, id=ids[each.name])
            if each.name and each.name in ids
            else Identity(None, ["-"] * len(each.photos), [])
            for each in (everyone[at] for at in sorted(kept))
        ]
        metadata = replace(self.metadata, identities=identities, site=site)
        return export(model.gallery.take(np.array(sorted(kept))), metadata)
