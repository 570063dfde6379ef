"""The choices that define a weighted regional vote."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from facevote_models.errors import FacevoteError

Method = Literal["srda", "eigenfaces", "fisherfaces", "slpp", "lpp", "cglpp"]
Weighting = Literal["equal", "direct", "exponential", "polynomial"]
Normalisation = Literal["centred", "length", "sum", "none"]
Vote = Literal["soft", "hard"]

MAX_GRID = 32
MAX_SHIFT = 4


@dataclass(frozen=True)
class Recipe:
    """docs/method.md gives the measurements behind the defaults."""

    method: Method = "srda"
    grid: int = 8
    weighting: Weighting = "exponential"
    vote: Vote = "soft"  # a region adds its similarity to everyone, or its weight to one
    shift: int = 2  # pixels, each way
    normalisation: Normalisation = "centred"  # of each region's pixels
    ridge: float | None = None  # None: a tenth of the region's mean scatter
    dimensions: int | None = 32  # most that a code keeps; None keeps all the method gives
    unit_codes: bool = True  # Euclidean distance on unit codes ranks as cosine does
    fisher_ridge: bool = True  # the published Fisherfaces has none, and then keeps mostly noise
    loss: Literal["rank", "wrong"] = "rank"  # of a region; the thesis counts its wrong answers
    eta_by: Literal["others", "same"] = "others"  # whose photos judge eta; in the thesis, the same

    def __post_init__(self) -> None:
        allowed = {
            "method": get_args(Method),
            "grid": range(1, MAX_GRID + 1),
            "weighting": get_args(Weighting),
            "vote": get_args(Vote),
            "shift": range(MAX_SHIFT + 1),
            "normalisation": get_args(Normalisation),
        }
        for name, values in allowed.items():
            if (value := getattr(self, name)) not in values:
                choices = (
                    f"{values[0]} to {values[-1]}"
                    if isinstance(values, range)
                    else ", ".join(values)
                )
                raise FacevoteError(f"{name} must be {choices}; not {value!r}")


def weighed_as_published(recipe: Recipe) -> Recipe:
    return replace(recipe, loss="wrong", eta_by="same")
