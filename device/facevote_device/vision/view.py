"""What a camera sees just now, for whoever aims it."""

from typing import Literal

from msgspec import Struct

from facevote.media.pictures import encode
from facevote_device.vision import flaws
from facevote_device.vision.health import in_words
from facevote_device.vision.light import Light, light_before_a_wall
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.scene.ring import Window, judge
from facevote_device.vision.scene.texture import is_plain
from facevote_device.vision.view_monitor import ViewMonitor

SceneState = Literal["known", "not learnt", "unknown"]

HAIR = 1.5  # times as wide as a head's outline; long hair is no pattern on the wall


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


def describe(monitor: ViewMonitor) -> View | None:
    """None before the first frame that shows anything. Asking lets the visitor try the turn."""
    if not (prepared := monitor.prepared):
        return None
    monitor.try_turns()
    tracker, scene, fault = monitor.tracker, monitor.scene, monitor.health.fault
    faces = [
        SeenFace(
            track.face.box.astype(int).tolist(),
            track.face.landmarks[:2].round().astype(int).tolist(),
            track.face.size,
            bool(tracker.is_at_door(track, prepared)),
            flaws.is_dim(track.face, prepared),
            track.turn.share(prepared.time) if tracker.is_near(track, prepared) else None,
        )
        for track in tracker.tracks
        if not track.is_missing
    ]
    pictures = [] if scene.is_lost else scene.pictures(monitor.light(prepared))
    is_wall = is_plain(pictures[0]) if pictures else _is_plain_behind(monitor, prepared)
    light = prepared.light
    if is_wall:
        light = light_before_a_wall(light, _shows_grey_face(monitor, prepared))
    return View(
        encode(prepared.pixels),
        faces,
        tracker.needed(prepared),
        fault and in_words(fault),
        light,
        "unknown" if scene.is_lost else "known" if pictures else "not learnt",
        is_wall,
        (prepared.pixels.shape[1], prepared.pixels.shape[0]),
        fps=monitor.fps,
    )


def _shows_grey_face(monitor: ViewMonitor, prepared: PreparedFrame) -> bool:
    faces = [track.face for track in monitor.tracker.tracks if not track.is_missing]
    return any(prepared.is_colourless(face) for face in faces)


def _is_plain_behind(monitor: ViewMonitor, prepared: PreparedFrame) -> bool:
    if not monitor.tracker.tracks:
        return is_plain(prepared.grey)
    window = Window.round(monitor.tracker.tracks[0].face, prepared.scale)
    window = window._replace(size=HAIR * window.size)
    return judge(around := window.cut(prepared.grey), around, window) == "plain"
