"""The checks for pictures, of one face in one frame: its motion, the scene and the network."""

from collections import deque
from dataclasses import replace
from functools import cached_property

from facevote.faces.spoof import CONTEXT
from facevote_access.credentials import Face
from facevote_device.rules.rulebook import Setup
from facevote_device.vision import flaws
from facevote_device.vision.scene.check import Finding, check_scene
from facevote_device.vision.scene.memory import UNKNOWN
from facevote_device.vision.scene.motion import Motion, relative_motion
from facevote_device.vision.scene.ring import Window
from facevote_device.vision.scene.wall import Arrival, Wall
from facevote_device.vision.tracking import Track
from facevote_device.vision.view_monitor import ViewMonitor

# The face sizes that the network sees, and the score that passes. Alone, it works as it was
# trained. Once the scene has vouched for the surroundings it only has a veto, and is shown less,
# or it would take a door frame for a picture's edge.
ALONE, IN_SCENE = (CONTEXT, 0.5), (2.0, 0.2)
SHAPE_COUNTS_FOR = 3.0  # seconds, once a face has twice had the shape of a picture

SPOOF = Face(None, "spoof", "spoof suspected")
STILL = replace(SPOOF, reason="spoof suspected: the face does not move")
NO_SCENE = Face(None, "scene-unknown", "the door has yet to see its scene with nobody in it")
FINDINGS: dict[Finding | Motion, Face] = {
    "hidden": replace(SPOOF, reason="spoof suspected: the door's scene is not round the face"),
    "framed": replace(SPOOF, reason="spoof suspected: straight edges frame the face"),
    "no body": replace(SPOOF, reason="spoof suspected: the scene shows under the head"),
    "together": replace(SPOOF, reason="spoof suspected: the surroundings move with the face"),
    "plain": Face(
        None, "scene-unknown", "too little pattern shows round the face: see facevote aim"
    ),
}
WALK_UP = "step out of view, and walk up again"
ARRIVALS: dict[Arrival, Face] = {
    "unseen": Face(
        None, "no-arrival", f"before a plain wall, nobody was seen to arrive: {WALK_UP}"
    ),
    "no wall": FINDINGS["hidden"],
}


class PictureChecks:
    def __init__(self, setup: Setup, monitor: ViewMonitor, track: Track) -> None:
        assert monitor.prepared
        self._setup, self._monitor, self._prepared = setup, monitor, monitor.prepared
        self._track = track
        self.is_checked = setup.settings.recognition.require_spoof_check
        self.network = setup.recognizer.spoof_check if self.is_checked else None
        is_sceneless = bool(monitor.there_first) and not monitor.scene.versions
        self._needs_motion = self.is_checked and not is_sceneless
        self.needs_scene = self._needs_motion and track not in monitor.there_first
        self._motion: Motion | None = None
        self._shapes = deque(track.picture_shapes, maxlen=2)  # kept only if a verdict needs them

    def check_motion(self) -> Face | None:
        """Measure how the face has moved, and say why it cannot be judged yet."""
        self._motion = self._measure_motion() if self._needs_motion else None
        # Where a turn must follow, someone who stands very still is named and asked for it.
        needs_turn = self._setup.settings.recognition.needs_turn
        if self._motion == "still" and not (self._track.has_moved or needs_turn):
            return self.bad_light() or STILL
        return None

    def _measure_motion(self) -> Motion | None:
        track, prepared = self._track, self._prepared
        if track.first_look is None or track.first_look[0].shape != prepared.grey.shape:
            track.first_look = prepared.grey, track.face
            return None
        before, face = track.first_look
        window = Window.round(face, prepared.scale)
        motion = relative_motion(window.cut(before), window.cut(prepared.grey), window)
        track.has_moved |= motion == "apart"
        if motion == "together":  # if the camera shook, it may be at rest by the next look
            track.first_look, track.has_moved = (prepared.grey, track.face), False
        return motion

    @cached_property
    def finding(self) -> Face | None:
        """What the scene or the network has against the face."""
        return self._doubt_of_scene() or (None if self.lacks_colour else self._doubt_of_network())

    @cached_property
    def doubt(self) -> Face | None:
        """The finding, once the door has acted on it. A naming and a turn share it."""
        doubt, self._track.picture_shapes = self.finding, self._shapes
        if doubt and doubt.code == "spoof":
            self._monitor.scene.distrust()
            self._track.turn.start_over()  # or a screen could turn, and a cut-out take its place
        return doubt if doubt in (None, NO_SCENE) else self.bad_light() or doubt

    def _doubt_of_scene(self) -> Face | None:
        scene, prepared = self._monitor.scene, self._prepared
        moves_as_one = FINDINGS.get(self._motion or "apart")
        if not self.needs_scene:
            return moves_as_one
        pictures = scene.pictures(self._monitor.light(prepared))
        if not pictures:
            return NO_SCENE
        fits = pictures[0].shape == prepared.grey.shape
        finding = (
            check_scene(pictures, prepared.grey, self._track.face, prepared.scale) if fits else None
        )
        if finding is None or (finding == "hidden" and scene.is_lost):
            return replace(NO_SCENE, reason=UNKNOWN)
        shapes = self._shapes
        if finding in ("framed", "no body"):
            shapes.append((prepared.time, finding))
        if len(shapes) == 2 and prepared.time - shapes[0][0] < SHAPE_COUNTS_FOR:
            finding = shapes[-1][1]
        if finding == "plain" and self._monitor.wall:
            return self._doubt_of_arrival(self._monitor.wall) or moves_as_one
        return FINDINGS.get(finding) or moves_as_one

    def _doubt_of_arrival(self, wall: Wall) -> Face | None:
        arrival = wall.arrival(self._track.face, self._prepared)
        if arrival == "distrusted":
            reason = f"before a plain wall, {wall.distrust}: use a PIN or a card, or come later"
            return Face(None, "no-arrival", reason)
        return ARRIVALS.get(arrival)

    def _doubt_of_network(self) -> Face | None:
        if not self.network:
            return None
        face = self._track.face
        others = [each.face for each in self._monitor.tracker.tracks if each is not self._track]
        context, least = IN_SCENE if self.needs_scene else ALONE
        is_live = self.network.liveness(self._prepared.pixels, face, others, context) >= least
        return None if is_live else SPOOF

    @cached_property
    def lacks_colour(self) -> bool:
        """Then the network's verdict means nothing, for a person and a print alike."""
        return self.network is not None and self.is_colourless

    @cached_property
    def is_colourless(self) -> bool:
        return self._prepared.is_colourless(self._track.face)

    def bad_light(self) -> Face | None:
        """In such light the checks fail honest people too, so it takes the blame."""
        if flaws.is_dim(self._track.face, self._prepared):
            return flaws.TOO_DARK
        return flaws.NO_COLOUR if self.network and self._prepared.light == "infrared" else None
