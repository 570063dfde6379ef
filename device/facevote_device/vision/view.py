"""Describing what the camera sees just now, for whoever aims it."""

import cv2

from facevote.media.pictures import Array, encode
from facevote_access.view import SeenFace, View
from facevote_device.vision import flaws
from facevote_device.vision.health import in_words
from facevote_device.vision.light import light_before_a_wall
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.scene.ring import Window, judge
from facevote_device.vision.scene.texture import is_plain
from facevote_device.vision.view_monitor import ViewMonitor

HAIR = 1.5  # times as wide as a head's outline; long hair is no pattern on the wall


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
        if not (track.is_missing or fault)
    ]
    pictures = [] if scene.is_lost else scene.pictures(monitor.light(prepared))
    is_wall = is_plain(pictures[0]) if pictures else _is_plain_behind(monitor, prepared)
    light = prepared.light
    if is_wall:
        light = light_before_a_wall(light, _shows_grey_face(monitor, prepared))
    return View(
        encode(_marked_as_old(prepared.pixels) if fault else prepared.pixels),
        faces,
        tracker.needed(prepared),
        fault and in_words(fault),
        light,
        "unknown" if scene.is_lost else "known" if pictures else "not learnt",
        is_wall,
        (prepared.pixels.shape[1], prepared.pixels.shape[0]),
        fps=monitor.fps,
    )


def _marked_as_old(pixels: Array) -> Array:
    """Dim the last good frame and write on it, so that nobody takes it for what the camera sees."""
    marked, scale = pixels // 3, pixels.shape[1] / 640
    corner = round(20 * scale), len(pixels) // 2
    font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
    cv2.putText(marked, "An old picture, from before the fault", corner, font, scale, white, 2)
    return marked


def _shows_grey_face(monitor: ViewMonitor, prepared: PreparedFrame) -> bool:
    faces = [track.face for track in monitor.tracker.tracks if not track.is_missing]
    return any(prepared.is_colourless(face) for face in faces)


def _is_plain_behind(monitor: ViewMonitor, prepared: PreparedFrame) -> bool:
    if not monitor.tracker.tracks:
        return is_plain(prepared.grey)
    window = Window.round(monitor.tracker.tracks[0].face, prepared.scale)
    window = window._replace(size=HAIR * window.size)
    return judge(around := window.cut(prepared.grey), around, window) == "plain"
