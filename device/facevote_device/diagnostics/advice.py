"""Showing a camera's view to its owner, with what to change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

from facevote.media.pictures import Array, encode, read_picture
from facevote_access.signs import TURN_INSTRUCTION
from facevote_device.settings.schema import FEWEST_FPS, TURN_FPS, Settings
from facevote_device.system.owner import hand_back
from facevote_device.vision.view import View
from facevote_models.private import write_private

NEAR, FAR, GUIDE, ZONE = (80, 220, 60), (40, 60, 240), (255, 255, 255), (0, 210, 255)
MISSES_TURNS = f"under {TURN_FPS} fps the door often misses a turn of the head"
QUICKEN = (
    "Raise camera.fps or the stream's own rate, add light, or ask for fewer pixels. "
    "Until then, give people a PIN or a card."
)


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str | None = None

    def lines(self) -> list[str]:
        return [
            f"{self.status:5}{self.name:9}{self.detail}",
            *([f"{'':14}{self.fix}"] if self.fix else []),
        ]


class Ways(NamedTuple):
    """How the reader does these things."""

    adopt: str = "run `facevote aim --adopt`"
    change_zone: str = "Change recognition.zone."
    allow_infrared: str = "set infrared_face under [modes]"


AT_A_TERMINAL = Ways()


def advise(view: View, settings: Settings, ways: Ways = AT_A_TERMINAL) -> Iterator[Check]:
    yield from (
        _aim(view, settings, ways),
        _light(view, settings, ways),
        _scene(view, settings, ways),
    )


def advise_on_turn(view: View, needs_turn: bool) -> Iterator[Check]:
    """Say how far someone who tries the turn has got, and whether the camera can follow one."""
    turn = shown_turn(view)
    if not needs_turn:
        tried = "" if turn is None else f"; the face showed {turn_in_words(turn, needs_turn)}"
        yield Check("turn", "ok", f"this door asks for none{tried}")
    elif turn is None:
        yield Check("turn", "warn", "none was measured", "Stand at the door, in good light.")
    elif turn < 1:
        yield Check("turn", "warn", turn_in_words(turn, needs_turn), TURN_INSTRUCTION)
    else:
        yield Check("turn", "ok", "that was enough")
    if view.fps is not None:
        rate = f"{view.fps:.1f} frames a second"
        if view.fps >= FEWEST_FPS:
            yield Check("rate", "ok", rate)
        elif needs_turn:
            yield Check("rate", "warn", f"{rate}; {MISSES_TURNS}", QUICKEN)
        else:
            yield Check("rate", "ok", f"{rate}; a turn would need {TURN_FPS}")


def turn_in_words(share: float, needs_turn: bool) -> str:
    whole = "what is needed" if needs_turn else "a turn that would count"
    return f"{int(100 * min(share, 1))}% of {whole}"


def shown_turn(view: View) -> float | None:
    """Return the best share of a turn that any face in the view has shown."""
    return max((face.turn for face in view.faces if face.turn is not None), default=None)


def missing_proofs(settings: Settings) -> Iterator[Check]:
    """Say what passes for a member because of the settings, and what they set in vain."""
    recognition = settings.recognition
    opens = "opens this door" if settings.lock else "passes for a member"
    if not recognition.require_spoof_check:
        detail = f"require_spoof_check is false, so a cut-out print {opens}, as does any photo"
        yield Check("turn", "warn", detail, "Take that out, and use the deep profile.")
    elif not recognition.require_turn:
        detail = f"require_turn is false, so a cut-out print {opens}"
        yield Check("turn", "warn", detail, "Take that out, and put up `facevote sign`.")
    if settings.modes.infrared_face and not recognition.needs_turn:
        detail = "infrared_face has no effect, since this door asks for no turn"
        yield Check("infrared", "warn", detail, "It needs require_spoof_check and require_turn.")


def _aim(view: View, settings: Settings, ways: Ways) -> Check:
    if not view.faces:
        return Check("aim", "warn", "no face in view", "Stand at the door during this check.")
    face = view.faces[0]
    detail = f"the face is {face.size:.0f} pixels, and {view.needed:.0f} are needed"
    if face.size < view.needed:
        fix = "lower recognition.near" if settings.recognition.near else "ask it for more pixels"
        return Check("aim", "warn", detail, f"Move the camera closer, or {fix}.")
    if not face.is_at_door:
        return Check("aim", "warn", "the face is outside the zone", ways.change_zone)
    return Check("aim", "ok", detail)


def _light(view: View, settings: Settings, ways: Ways) -> Check:
    fix = "Light the visitor's face, or connect a [lamp]."
    if view.light == "dusk" or any(face.is_dim for face in view.faces[:1]):
        return Check("light", "warn", "it is dim, so members may be refused", fix)
    if view.light == "infrared" and settings.recognition.require_spoof_check:
        untested = "No real attack under infrared has been tested."
        if settings.recognition.needs_turn and settings.modes.infrared_face:
            detail = "infrared, so a face counts by the scene and the turn alone"
            return Check("light", "ok", detail, untested)
        if settings.recognition.needs_turn:
            fix += f" Or {ways.allow_infrared}. {untested}"
        return Check("light", "warn", "there is no colour, which the spoof check needs", fix)
    return Check("light", "ok", "bright enough")


def _scene(view: View, settings: Settings, ways: Ways) -> Check:
    bad: Literal["warn", "fail"] = "fail" if settings.lock else "warn"
    if not settings.recognition.require_spoof_check:
        return Check(
            "scene", "warn", "not checked: a photo opens the door", "Set require_spoof_check."
        )
    if view.scene == "unknown":
        fix = f"Uncover the lens. If the camera was moved, {ways.adopt}."
        return Check("scene", bad, "this is not the view that the door knows", fix)
    if view.is_plain:
        fix = (
            "Put something with a pattern at head height behind the visitor, or turn the camera to "
            f"a door frame or a shelf. Then {ways.adopt}."
        )
        if settings.recognition.needs_turn:
            detail = "a plain wall, so a face counts only if it walks in; a pattern is safer"
            return Check("scene", "warn", detail, fix)
        return Check("scene", bad, "a plain wall, before which no face opens the door", fix)
    if view.scene == "not learnt":
        return Check("scene", "ok", "it has texture; the door learns it once nobody is in view")
    return Check("scene", "ok", "adopted as the door's" if view.is_adopted else "the door knows it")


def draw(view: View, settings: Settings, path: Path) -> None:
    """Saves the view, with the zone, the least size of a face, and the faces."""
    picture = read_picture(view.picture).pixels
    if zone := settings.recognition.zone:
        left, top, right, bottom = (
            (np.multiply(zone, picture.shape[1::-1] * 2)).astype(int).tolist()
        )
        inside = picture[top:bottom, left:right].copy()
        picture //= 2
        picture[top:bottom, left:right] = inside
        _box(picture, [left, top, right - left, bottom - top], "zone", ZONE)
    _box(picture, [8, 8, int(view.needed), int(view.needed)], f"least: {view.needed:.0f} px", GUIDE)
    for face in view.faces:
        colour = NEAR if face.is_at_door and face.size >= view.needed else FAR
        _box(picture, face.box, f"{face.size:.0f} px", colour)
        for eye in face.eyes:
            cv2.drawMarker(picture, eye, colour, cv2.MARKER_CROSS, 12, 2)
    write_private(path, encode(picture, ".png" if path.suffix.lower() == ".png" else ".jpg"))
    hand_back(path)


def _box(picture: Array, box: list[int], label: str, colour: tuple[int, ...]) -> None:
    x, y, width, height = box
    cv2.rectangle(picture, (x, y), (x + width, y + height), colour, 2)
    scale = max(0.55, picture.shape[1] / 1800)
    corner = x + 4, min(y + height + int(33 * scale), len(picture) - 8)
    for shade, thickness in (((0, 0, 0), 4), (colour, 1 + (scale > 0.9))):
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(picture, label, corner, font, scale, shade, thickness, cv2.LINE_AA)
