"""What a door shows its visitor."""

from dataclasses import dataclass, field
from importlib.resources import files
from typing import Literal

# The last five say what is wanted next. "key" is a PIN or a card: it never says which of them
# someone has, since it may be shown to a stranger who resembles them.
Sign = Literal["granted", "refused", "rang", "turn", "pin", "card", "key", "face"]

TURN_INSTRUCTION = "Look at the camera, then turn your head a little to one side and back."
KEY_INSTRUCTION = "Use your PIN or your card."
PULSES: dict[Sign, int] = {"pin": 2, "card": 3, "face": 4, "key": 5}  # blinks, and beeps
PULSE, ROUND = 0.12, 1.8  # seconds
REFUSAL_PULSE, TURN_BLINK = 0.3, 0.8  # seconds
RING_BLINK = 0.4  # seconds; a ring is two such blinks
WITHIN = 15.0  # seconds between two factors; time to type ten digits


@dataclass(frozen=True)
class Shown:
    """One showing of a sign. It stays equal to itself as it ages."""

    sign: Sign
    since: float
    age: float = field(default=0.0, compare=False)

    @property
    def seconds_left(self) -> float:
        """The sign for a turn has no such end: it lasts until it is withdrawn."""
        lasts = {"granted": 3.0, "refused": 1.5, "rang": 4 * RING_BLINK}
        return lasts.get(self.sign, WITHIN) - self.age


def choose(answer: Shown | None, turn: Shown | None, now: float) -> Shown | None:
    """Pick the sign for the lights: the latest answer while it lasts, and then a wanted turn.

    A turn is how a face is given, so it stands in for the sign that asks for a face. It also
    wins over an earlier request for a key, which the next visitor must not have to wait out.
    """
    if answer:
        answer = Shown(answer.sign, answer.since, now - answer.since)
        if answer.seconds_left <= 0:
            answer = None
    if turn and answer and answer.sign == "key" and answer.since < turn.since:
        answer = None
    if turn and (answer is None or answer.sign == "face"):
        return Shown(turn.sign, turn.since, now - turn.since)
    return answer


def is_lit(shown: Shown | None, is_unlocked: bool) -> bool:
    """Say whether the indicator is on. It is steady while the door is unlocked."""
    if shown is None:
        return is_unlocked
    if shown.sign == "refused":
        return is_unlocked or shown.age < REFUSAL_PULSE
    if shown.sign == "rang":
        return is_unlocked != (shown.age % (2 * RING_BLINK) < RING_BLINK)
    if shown.sign == "turn":
        return is_unlocked or shown.age % (2 * TURN_BLINK) < TURN_BLINK
    # A second factor is so many blinks, a rest, and again. On a lit indicator they are dark.
    step = int(shown.age % ROUND / PULSE)
    is_blink = step % 2 == 0 and step < 2 * PULSES.get(shown.sign, 0)
    return is_unlocked != is_blink


def sign_svg() -> str:
    """Return the printed sign that asks for a turn. It fits both A4 and Letter."""
    return (files(__package__) / "sign.svg").read_text("utf-8")
