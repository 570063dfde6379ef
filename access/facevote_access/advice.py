"""What to change about a camera's view. The console and `facevote aim` say the same."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from facevote_access.signs import TURN_INSTRUCTION
from facevote_access.view import FEWEST_FPS, TURN_FPS, View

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


class DoorChecks(NamedTuple):
    """The settings of a door that the advice depends on."""

    checks_pictures: bool
    needs_turn: bool
    infrared_face: bool
    has_lock: bool = False
    sets_near: bool = False


class Ways(NamedTuple):
    """How the reader does these things."""

    adopt: str = "run `facevote aim --adopt`"
    change_zone: str = "Change recognition.zone."
    allow_infrared: str = "set infrared_face under [modes]"


AT_A_TERMINAL = Ways()


def advise(view: View, checks: DoorChecks, ways: Ways = AT_A_TERMINAL) -> Iterator[Check]:
    if view.fault:
        yield Check("picture", "fail", "it is from before the fault, so nothing in it is judged")
        return
    yield from (
        _aim(view, checks, ways),
        _light(view, checks, ways),
        _scene(view, checks, ways),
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


def missing_proofs(checks: DoorChecks) -> Iterator[Check]:
    """Say what passes for a member because of the settings, and what they set in vain."""
    opens = "opens this door" if checks.has_lock else "passes for a member"
    if not checks.checks_pictures:
        detail = f"require_spoof_check is false, so a cut-out print {opens}, as does any photo"
        yield Check("turn", "warn", detail, "Take that out, and use the deep profile.")
    elif not checks.needs_turn:
        detail = f"require_turn is false, so a cut-out print {opens}"
        yield Check("turn", "warn", detail, "Take that out, and put up `facevote sign`.")
    if checks.infrared_face and not checks.needs_turn:
        detail = "infrared_face has no effect, since this door asks for no turn"
        yield Check("infrared", "warn", detail, "It needs require_spoof_check and require_turn.")


def _aim(view: View, checks: DoorChecks, ways: Ways) -> Check:
    if not view.faces:
        return Check("aim", "warn", "no face in view", "Stand at the door during this check.")
    face = view.faces[0]
    detail = f"the face is {face.size:.0f} pixels, and {view.needed:.0f} are needed"
    if face.size < view.needed:
        fix = "lower recognition.near" if checks.sets_near else "ask it for more pixels"
        return Check("aim", "warn", detail, f"Move the camera closer, or {fix}.")
    if not face.is_at_door:
        return Check("aim", "warn", "the face is outside the zone", ways.change_zone)
    return Check("aim", "ok", detail)


def _light(view: View, checks: DoorChecks, ways: Ways) -> Check:
    fix = "Light the visitor's face, or connect a [lamp]."
    if view.light == "dusk" or any(face.is_dim for face in view.faces[:1]):
        return Check("light", "warn", "it is dim, so members may be refused", fix)
    if view.light == "infrared" and checks.checks_pictures:
        untested = "No real attack under infrared has been tested."
        if checks.needs_turn and checks.infrared_face:
            detail = "infrared, so a face counts by the scene and the turn alone"
            return Check("light", "ok", detail, untested)
        if checks.needs_turn:
            fix += f" Or {ways.allow_infrared}. {untested}"
        return Check("light", "warn", "there is no colour, which the spoof check needs", fix)
    return Check("light", "ok", "bright enough")


def _scene(view: View, checks: DoorChecks, ways: Ways) -> Check:
    bad: Literal["warn", "fail"] = "fail" if checks.has_lock else "warn"
    if not checks.checks_pictures:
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
        if checks.needs_turn:
            detail = "a plain wall, so a face counts only if it walks in; a pattern is safer"
            return Check("scene", "warn", detail, fix)
        return Check("scene", bad, "a plain wall, before which no face opens the door", fix)
    if view.scene == "not learnt":
        return Check("scene", "ok", "it has texture; the door learns it once nobody is in view")
    return Check("scene", "ok", "adopted as the door's" if view.is_adopted else "the door knows it")
