"""All that a camera, a reader or an integration may ask of its door."""

from typing import NamedTuple, Protocol

from facevote_access.credentials import Credential, Face, Remote
from facevote_access.events import Code, Event
from facevote_access.keys import KeyKind
from facevote_access.open_messages import OpenState
from facevote_access.signs import Shown


class Entrance(Protocol):
    def present(self, credential: Credential) -> bool:
        """Ask to come in, and say whether the door unlocked. It may wait for the log."""

    def would_count(self, credential: Credential) -> bool:
        """Say whether it would unlock the door now, or be one of two factors. Nothing is done."""

    def offer(
        self, kind: KeyKind, text: str, bits: int | None = None, is_way_out: bool = False
    ) -> None:
        """Present what was typed or read. `bits` is a card's length, if its reader tells that."""

    def refuse_pin(self, text: str, refusal: Event) -> None:
        """Refuse a PIN, whoever's it is. It is no guess, but a duress PIN raises its alarm."""

    def ask_for_turn(self, is_wanted: bool) -> None:
        """Begin or stop telling the visitor to turn their head. It never waits."""

    def is_asking_for_turn(self) -> bool:
        """Say whether the visitor is being told to turn their head."""

    def sign(self) -> Shown | None:
        """Return what a light at the door should show just now."""

    def conditions(self) -> frozenset[Code]:
        """Return the faults, alarms and lock-down that stand."""

    def is_unlocked(self) -> bool:
        """Say whether the lock was opened, and has not confirmed since that it is locked."""

    def is_open(self) -> bool | None:
        """Say whether the door stands open. It is None if no contact says."""

    def relock(self) -> None:
        """End an unlock early."""

    def hold(self, command: Remote, minutes: float, age: float = 0) -> bool:
        """Stand open for so long, and say whether the door does. It may wait for the log.

        The command is `age` seconds old, and is ignored if anything has ended holds since then.
        """

    def lock_now(self, reason: str) -> None:
        """Lock at once, and end a hold and this period of open hours. It is never refused."""

    def open_state(self) -> OpenState:
        """Say whether the door stands open, why, and until when. It never waits."""

    def ring(self, code: Code) -> None:
        """Ring the doorbell, unless it has only just rung. It opens nothing, and never waits."""

    def report(self, event: Event) -> None:
        """Log and announce an event. It never waits."""


class Seen(NamedTuple):
    """A lone face in colour, over the looks of one visit that passed every proof."""

    cells: bytes  # their mean code; it is empty if the model gives none
    score: float  # the lowest
    picture: bytes | None  # the aligned face, as a JPEG


class Invitation(NamedTuple):
    """Someone who may enrol at the door has just shown their key."""

    person: str
    key: str  # its digest
    until: float


class Learning(Protocol):
    """What the camera tells the door of faces that it may learn. None of it opens the door."""

    invitation: Invitation | None

    @property
    def is_on(self) -> bool:
        """Say whether the door reports faces to a console."""

    def takes_interest_in(self, person: str) -> bool:
        """Say whether anything could come of a face that is like this member's."""

    def saw_member(self, face: Face, seen: Seen | None) -> None:
        """Hold what was seen of a face that is about to be presented, in case the lock opens."""

    def saw_near_miss(self, person: str, seen: Seen | None, began: float) -> None:
        """Ask for a key, if that can help. What was `seen` waits for the key to vouch for it."""

    def saw_other_face(self) -> None:
        """Take note that two faces are at the door."""

    def saw_visit(self, resembles: str | None) -> None:
        """Take note of a visit, which spoils the near miss of anyone but whom it `resembles`."""

    def end_enrolment(self, invitation: Invitation, seen: Seen | None) -> None:
        """Report the face that was `seen`, or give up."""

    def tick(self) -> None:
        """Settle whatever has waited long enough."""
