"""One look at one face in one frame: is it in the scene, is it live, and who is it?"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from facevote import results
from facevote.faces.clarity import WHY
from facevote.media.pictures import Array, Picture, encode
from facevote_access.credentials import Face
from facevote_device.rules.rulebook import Setup
from facevote_device.vision import flaws
from facevote_device.vision.evidence import Evidence, ProvedLook
from facevote_device.vision.picture_checks import PictureChecks
from facevote_device.vision.tracking import Track
from facevote_device.vision.view_monitor import ViewMonitor

NOT_THE_SAME = Face(None, "unsteady", "the face that turned is not clearly the one that was named")


class Look:
    def __init__(self, setup: Setup, monitor: ViewMonitor, track: Track, aligned: Array) -> None:
        assert monitor.prepared
        self._setup, self._monitor, self._prepared = setup, monitor, monitor.prepared
        self._track, self._aligned = track, aligned
        self._checks = PictureChecks(setup, monitor, track)

    @cached_property
    def hindrance(self) -> Face | None:
        """Why this frame should cost the visit none of its looks."""
        face, prepared, monitor = self._track.face, self._prepared, self._monitor
        if flaw := flaws.hindrance(face, self._aligned, prepared, monitor.tracker.needed(prepared)):
            return flaw
        if monitor.lamp.is_warming(prepared.time) and self._checks.bad_light():
            return flaws.TOO_DARK
        return self._checks.check_motion()

    def judge(self, failed: Face | None) -> Face:
        """It names a person only if that very face passed every check, and matched.

        `failed` is the visit's last look that did not. What stopped that one is tried first.
        """
        match = self.match() if failed is None or failed.code == "unknown" else None
        is_still_unknown = failed is not None and match is not None and match.person is None
        doubt = None if is_still_unknown else self._checks.doubt
        face = match or doubt or self.match()
        if doubt:
            face = replace(doubt, score=face.score, nearest=face.nearest)
        elif face.person is None:
            if flaw := flaws.excuse(self._track.face, self._aligned, self._prepared):
                face = replace(face, code=flaw.code, reason=f"{face.reason}; {flaw.reason}")
        elif self._checks.lacks_colour:
            is_night = self._checks.needs_scene and self._monitor.was_infrared
            is_by_infrared = is_night and self._prepared.light == "infrared"
            reason = flaws.NO_COLOUR.reason
            if self._setup.rules.infrared_face and not is_by_infrared:
                reason += (
                    "; infrared_face needs an empty scene that has been infrared for two minutes"
                )
            face = replace(face, code="no-colour", reason=reason, is_by_infrared=is_by_infrared)
        elif self._checks.network:
            face = replace(face, reason="live match", is_live=True)
        snapshot = encode(self._aligned) if self._setup.settings.takes_snapshots else None
        if self._checks.is_checked and not self._checks.needs_scene:
            face = replace(face, reason=f"{face.reason}; decided without a scene")
        return replace(face, snapshot=snapshot)

    def doubt_of_turn(self, is_same: Callable[[results.Face], bool]) -> Face | None:
        """Why the turn that was just shown does not count for the face that `is_same` knows."""
        proof = self._track.turn.proof
        assert proof
        if doubt := self._checks.doubt:
            return doubt
        if is_same(self._setup.recognizer.match(Picture(proof.pixels), proof.face)):
            return None
        self._track.turn.start_over()
        return NOT_THE_SAME

    def add_to(self, evidence: Evidence) -> None:
        """Keep this look for learning, if it passes every check. That changes no verdict."""
        doubt = self._checks.finding
        evidence.is_suspect |= doubt is not None and doubt.code == "spoof"
        if doubt is None and not self._checks.lacks_colour:
            is_clear = not (self._checks.is_colourless or self.result.has_covered_eyes)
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
        reason = "match, in the scene" if self._checks.needs_scene else "match, with no spoof check"
        return Face(match.person, "face", reason, match.score, nearest=match.nearest)
