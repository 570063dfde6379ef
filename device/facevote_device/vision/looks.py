"""One look at one face in one frame: is it in the scene, is it live, and who is it?"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from facevote import results
from facevote.faces.clarity import WHY
from facevote.faces.spoof import CONTEXT
from facevote.media.pictures import Array, Picture, encode
from facevote_access.credentials import Face
from facevote_device.rules.rulebook import Setup
from facevote_device.vision import flaws
from facevote_device.vision.evidence import Evidence, ProvedLook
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
NOT_THE_SAME = Face(None, "unsteady", "the face that turned is not clearly the one that was named")


class Look:
    def __init__(self, setup: Setup, monitor: ViewMonitor, track: Track, aligned: Array) -> None:
        assert monitor.prepared
        self._setup, self._monitor, self._prepared = setup, monitor, monitor.prepared
        self._track, self._aligned = track, aligned
        self._is_checked = setup.settings.recognition.require_spoof_check
        self._network = setup.recognizer.spoof_check if self._is_checked else None
        is_sceneless = bool(monitor.there_first) and not monitor.scene.versions
        self._needs_motion = self._is_checked and not is_sceneless
        self._needs_scene = self._needs_motion and track not in monitor.there_first
        self._motion: Motion | None = None
        self._shapes = deque(track.picture_shapes, maxlen=2)  # kept only if a verdict needs them

    @cached_property
    def hindrance(self) -> Face | None:
        """Why this frame should cost the visit none of its looks."""
        face, prepared, monitor = self._track.face, self._prepared, self._monitor
        if flaw := flaws.hindrance(face, self._aligned, prepared, monitor.tracker.needed(prepared)):
            return flaw
        if monitor.lamp.is_warming(prepared.time) and self._bad_light():
            return flaws.TOO_DARK
        self._motion = self._measure_motion() if self._needs_motion else None
        # Where a turn must follow, someone who stands very still is named and asked for it.
        needs_turn = self._setup.settings.recognition.needs_turn
        if self._motion == "still" and not (self._track.has_moved or needs_turn):
            return self._bad_light() or STILL
        return None

    def judge(self, failed: Face | None) -> Face:
        """It names a person only if that very face passed every check, and matched.

        `failed` is the visit's last look that did not. What stopped that one is tried first.
        """
        match = self.match() if failed is None or failed.code == "unknown" else None
        is_still_unknown = failed is not None and match is not None and match.person is None
        doubt = None if is_still_unknown else self._doubt
        face = match or doubt or self.match()
        if doubt:
            face = replace(doubt, score=face.score, nearest=face.nearest)
        elif face.person is None:
            if flaw := flaws.excuse(self._track.face, self._aligned, self._prepared):
                face = replace(face, code=flaw.code, reason=f"{face.reason}; {flaw.reason}")
        elif self._lacks_colour:
            is_night = self._needs_scene and self._monitor.was_infrared
            is_by_infrared = is_night and self._prepared.light == "infrared"
            reason = flaws.NO_COLOUR.reason
            if self._setup.rules.infrared_face and not is_by_infrared:
                reason += (
                    "; infrared_face needs an empty scene that has been infrared for two minutes"
                )
            face = replace(face, code="no-colour", reason=reason, is_by_infrared=is_by_infrared)
        elif self._network:
            face = replace(face, reason="live match", is_live=True)
        snapshot = encode(self._aligned) if self._setup.settings.takes_snapshots else None
        if self._is_checked and not self._needs_scene:
            face = replace(face, reason=f"{face.reason}; decided without a scene")
        return replace(face, snapshot=snapshot)

    def doubt_of_turn(self, is_same: Callable[[results.Face], bool]) -> Face | None:
        """Why the turn that was just shown does not count for the face that `is_same` knows."""
        proof = self._track.turn.proof
        assert proof
        if doubt := self._doubt:
            return doubt
        if is_same(self._setup.recognizer.match(Picture(proof.pixels), proof.face)):
            return None
        self._track.turn.start_over()
        return NOT_THE_SAME

    def add_to(self, evidence: Evidence) -> None:
        """Keep this look for learning, if it passes every check. That changes no verdict."""
        doubt = self._finding
        evidence.is_suspect |= doubt is not None and doubt.code == "spoof"
        if doubt is None and not self._lacks_colour:
            is_clear = not (self._is_colourless or self.result.has_covered_eyes)
            evidence.looks.append(ProvedLook(self._prepared.time, self.result, is_clear))

    @cached_property
    def result(self) -> results.Face:
        """The one search of the model that this look makes."""
        return self._setup.recognizer.match(Picture(self._prepared.pixels), self._track.face)

    def match(self) -> Face:
        """Who it is, with no other check."""
        match = self.result
        if match.reason == "unrecognisable":
            return Face(None, "unsteady", f"the face is {WHY}", match.score, nearest=match.nearest)
        if match.person is None:
            reason = f"stranger: {match.reason}"
            return Face(None, "unknown", reason, match.score, nearest=match.nearest)
        reason = "match, in the scene" if self._needs_scene else "match, with no spoof check"
        return Face(match.person, "face", reason, match.score, nearest=match.nearest)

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
    def _finding(self) -> Face | None:
        """What the scene or the network has against the face."""
        return self._doubt_of_scene() or (None if self._lacks_colour else self._doubt_of_network())

    @cached_property
    def _doubt(self) -> Face | None:
        """The finding, once the door has acted on it. A naming and a turn share it."""
        doubt, self._track.picture_shapes = self._finding, self._shapes
        if doubt and doubt.code == "spoof":
            self._monitor.scene.distrust()
            self._track.turn.start_over()  # or a screen could turn, and a cut-out take its place
        return doubt if doubt in (None, NO_SCENE) else self._bad_light() or doubt

    def _doubt_of_scene(self) -> Face | None:
        scene, prepared = self._monitor.scene, self._prepared
        moves_as_one = FINDINGS.get(self._motion or "apart")
        if not self._needs_scene:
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
        if not self._network:
            return None
        face = self._track.face
        others = [each.face for each in self._monitor.tracker.tracks if each is not self._track]
        context, least = IN_SCENE if self._needs_scene else ALONE
        is_live = self._network.liveness(self._prepared.pixels, face, others, context) >= least
        return None if is_live else SPOOF

    @cached_property
    def _lacks_colour(self) -> bool:
        """Then the network's verdict means nothing, for a person and a print alike."""
        return self._network is not None and self._is_colourless

    @cached_property
    def _is_colourless(self) -> bool:
        return self._prepared.is_colourless(self._track.face)

    def _bad_light(self) -> Face | None:
        """In such light the checks fail honest people too, so it takes the blame."""
        if flaws.is_dim(self._track.face, self._prepared):
            return flaws.TOO_DARK
        return flaws.NO_COLOUR if self._network and self._prepared.light == "infrared" else None
