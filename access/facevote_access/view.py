"""What a camera sees just now, as a door describes it to whoever aims it."""

from typing import Literal

from msgspec import Struct

TURN_FPS = 10  # with fewer frames a second, the door often cannot follow a turn of the head
FEWEST_FPS = TURN_FPS - 0.5  # as measured; a camera that is set to enough may jitter down to this

Light = Literal["day", "dusk", "infrared", "lamp"]
SceneState = Literal["known", "not learnt", "unknown"]


class SeenFace(Struct):
    box: list[int]
    eyes: list[list[int]]
    size: float
    is_at_door: bool
    is_dim: bool
    turn: float | None = None  # the share of the needed turn that it has just shown; 1 is enough


class View(Struct):
    picture: bytes  # JPEG
    faces: list[SeenFace]
    needed: float
    fault: str | None
    light: Light
    scene: SceneState
    is_plain: bool
    size: tuple[int, int]  # of the picture: across, down
    is_adopted: bool = False
    fps: float | None = None
    # Why the view was not adopted, in the answer to a request to adopt it. If the camera has never
    # given a picture, `picture` is then empty and `fault` says why.
    adoption_failure: str | None = None
