"""What a model's metadata holds. docs/method.md describes the format."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from facevote_models.errors import ModelError
from facevote_models.names import name_key

MAX_PEOPLE, MAX_PHOTOS_EACH = 20_000, 1000

ProfileName = Literal["deep", "classic"]
TrialKind = Literal["shipped", "enrolled", "strangers"]
Rate = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Threshold = Annotated[float, Meta(gt=0, le=2)]


class Alignment(Struct, frozen=True):
    side: Annotated[int, Meta(ge=8, le=512)]
    colour: bool
    landmarks: Annotated[list[tuple[float, float]], Meta(min_length=2, max_length=5)]


class Identity(Struct, frozen=True, omit_defaults=True):
    """One entry of the gallery: an enrolled person, or (with no name) a known stranger."""

    name: str | None
    photos: Annotated[list[str], Meta(min_length=1)]
    fingerprints: list[str]  # of their files, so that an evaluation can tell a training photo
    id: str | None = None  # a console's, which outlives a rename
    threshold: Threshold | None = None  # their own, which counts only above the site's


class Trial(Struct, frozen=True):
    """A test of the threshold on faces that should not pass."""

    kind: TrialKind
    searches: Count  # faces tried
    people: Count  # how many different people those show; only they count as independent
    admitted: Count  # of those people
    bound: Rate | None  # 95% upper limit on the rate a search; None if the trial supports none


class Calibration(Struct, frozen=True):
    fpir: Annotated[float, Meta(ge=1e-9, le=1)]  # the risk asked for: an aim, not a claim
    threshold: Threshold
    margin: Annotated[float, Meta(ge=0, le=1)]  # the lead needed over the runner-up
    decided_by: str
    trials: list[Trial]
    genuine_tried: Count  # enrolled photos, each held out in turn
    genuine_admitted: Count

    def threshold_with(self, own: float | None) -> float:
        """Return the score that someone must reach. Their own threshold can only raise it."""
        return max(self.threshold, own or 0)


class Metadata(Struct, frozen=True):
    profile: ProfileName
    created: Annotated[datetime, Meta(tz=True)]
    method: str
    grid: Annotated[int, Meta(ge=1, le=64)]
    weighting: str
    eta: float | None
    vote: Literal["soft", "hard"]
    shortlist: Annotated[int, Meta(ge=1, le=1000)]  # identities that get a regional score
    weights: list[Rate]  # cells row by row; the deep profile ends with the whole face
    alignment: Alignment
    identities: Annotated[list[Identity], Meta(min_length=1)]
    calibration: Calibration
    detector: bytes
    spoof_check: bytes | None
    shift: Count = 2  # of the classic profile's templates, so that a retraining can repeat it
    strangers: Count = 0  # that it was trained against; those who came close are identities too
    strangers_since: Annotated[datetime, Meta(tz=True)] | None = None  # remembered with the photos
    searcher: bytes | None = None  # the detector, rewritten for onnxruntime
    site: str | None = None  # the console that made it for a door, which may be for nobody

    def __post_init__(self) -> None:
        keys = [name_key(name) for name in self.people]
        if not (keys or self.site) or not all(keys) or len(set(keys)) < len(keys):
            raise ValueError("people need distinct names")
        if len(self.weights) != self.grid**2 + (self.profile == "deep"):
            raise ValueError("the weights do not fit the grid")

    @property
    def outline(self) -> str:
        """The graph's description: what it and the metadata must agree on."""
        photos = sum(len(identity.photos) for identity in self.identities)
        sizes = f"{len(self.identities)} identities, {photos} photos, {len(self.weights)} regions"
        return f"{self.profile}, {self.alignment.side} pixels, {sizes}"

    @property
    def people(self) -> list[str]:
        return [identity.name for identity in self.identities if identity.name is not None]

    @property
    def own_thresholds(self) -> dict[str, float]:
        """By name, the thresholds that are above the site's."""
        site = self.calibration.threshold
        return {
            each.name: own
            for each in self.identities
            if each.name and (own := self.calibration.threshold_with(each.threshold)) > site
        }


def parse_metadata(text: str | bytes) -> Metadata:
    try:
        return msgspec.json.decode(text, type=Metadata)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ModelError(f"damaged metadata: {error}") from None
