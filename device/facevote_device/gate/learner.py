"""Turning what the camera saw, and the keys that were shown, into sightings for the console."""

import secrets
import threading
from collections.abc import Iterable

from msgspec.structs import replace

from facevote_access.credentials import Face, Key
from facevote_access.decide import Decision, whose
from facevote_access.events import Event
from facevote_access.sightings import ENROLMENT, Sighting
from facevote_access.signs import WITHIN
from facevote_device.entrance import Invitation, Seen
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.factors import GOING_IN
from facevote_device.gate.signboard import Signboard
from facevote_device.gate.vouching import Happening, Vouching
from facevote_device.state.sighting_queue import SightingQueue
from facevote_device.system.clock import Clock

ENROL_WITHIN = 20.0  # seconds from the key


class Learner:
    """The door's `Learning`. It never opens the door. Any thread may call it."""

    def __init__(
        self, rules: CurrentRules, signboard: Signboard, clock: Clock, queue: SightingQueue
    ) -> None:
        self._rules, self._signboard, self._clock, self._queue = rules, signboard, clock, queue
        self._vouching = Vouching()
        self._faces: dict[str, tuple[float, Sighting]] = {}  # by name, until the lock opens
        self._model = rules.setup.recognizer.id
        self._opened_by_key_at = float("-inf")
        self.invitation: Invitation | None = None
        self._guard = threading.RLock()

    @property
    def is_on(self) -> bool:
        return self._rules.in_force.learning.is_on and not self._clock.is_replay

    def takes_interest_in(self, person: str) -> bool:
        rules = self._rules.in_force
        is_refused = rules.objection(person, self._clock.known_time())
        is_useful = self.is_on or self._has_use_for_key(person)
        return is_useful and not (is_refused or rules.is_face_withheld(person))

    def saw_member(self, face: Face, seen: Seen | None) -> None:
        with self._guard:
            person = face.person or ""
            self._faces.pop(person, None)
            if seen and face.code == "face":
                self._faces[person] = self._clock.seconds(), self._sighting(person, "grant", seen)

    def saw_near_miss(self, person: str, seen: Seen | None, began: float) -> None:
        with self._guard:
            if seen:
                offer = self._sighting(person, "offer", seen)
                self._vouching.hold(offer, began, self._clock.seconds())
                self._vouching.keep_only(self._may_report)
            is_inside = self.invitation or self._opened_by_key_at > began - GOING_IN
        if self.takes_interest_in(person) and self._has_use_for_key(person) and not is_inside:
            self._signboard.show("key")

    def saw_other_face(self) -> None:
        with self._guard:
            self._note(None)
            self.invitation = None

    def saw_visit(self, resembles: str | None) -> None:
        with self._guard:
            self._note(resembles)

    def end_enrolment(self, invitation: Invitation, seen: Seen | None) -> None:
        with self._guard:
            if invitation is not self.invitation:
                return
            self.invitation = None
            if seen:
                sighting = self._sighting(invitation.person, ENROLMENT, seen)
                self._report(replace(sighting, cells=b"", key=invitation.key))

    def hear_key(self, key: Key, decision: Decision, has_opened: bool) -> None:
        """Take in a key that the gate has answered. A duress PIN gets the same signs as any."""
        rules, now = self._rules.in_force, self._clock.seconds()
        person = whose(rules, key)
        if key.kind == "pin" and person is None:
            return  # people mistype
        if key.is_way_out:  # its holder is inside, so a face outside just then is in doubt
            with self._guard:
                self._note(None, is_key=True)
                self.invitation = None
            return
        is_duress = key.digest in rules.keys.duress
        with self._guard:
            is_alone = has_opened and decision.event.code == key.kind
            self._note(None if is_duress else person, key.digest if is_alone else None, is_key=True)
            if has_opened:
                self._opened_by_key_at = now
            if self.invitation and self.invitation.person != person:
                self.invitation = None
            # Where a face is needed too, someone with no photo could never open the door.
            is_taken = has_opened or decision.wants == "face"
            if person and is_taken and rules.may_enrol(person, self._clock.known_time()):
                self.invitation = Invitation(person, key.digest, now + ENROL_WITHIN)

    def hear_duress(self, key: Key) -> None:
        """Take in a PIN that the gate refused unread."""
        if key.digest in self._rules.in_force.keys.duress:
            with self._guard:
                self._note(None, is_key=True)

    def hear_grant(self, grant: Event, shown: Iterable[object]) -> None:
        """The lock has opened. `shown` has the credentials that were waiting, and the last one."""
        duress = self._rules.in_force.keys.duress
        is_forced = any(isinstance(each, Key) and each.digest in duress for each in shown)
        with self._guard:
            held = self._faces.pop(grant.person or "", None)
            if held and "face" in grant.code.split("-") and not is_forced:
                seen_at, sighting = held
                self._vouching.hold_grant(sighting, seen_at, self._clock.seconds())
                self._vouching.keep_only(self._may_report)

    def tick(self) -> None:
        with self._guard:
            now = self._clock.seconds()
            for sighting, key in self._vouching.due(now):
                self._report(replace(sighting, kind="key", key=key) if key else sighting)
            self._faces = {name: x for name, x in self._faces.items() if now - x[0] <= WITHIN}
            if self.invitation and now > self.invitation.until:
                self.invitation = None

    def follow_rules(self) -> None:
        """Drop all that new rules or a new model no longer allow."""
        setup = self._rules.setup
        with self._guard:
            is_same_model, self._model = self._model == setup.recognizer.id, setup.recognizer.id

            def is_kept(sighting: Sighting) -> bool:
                return is_same_model and self._may_report(sighting)

            self._vouching.keep_only(is_kept)
            self._faces = {name: x for name, x in self._faces.items() if is_kept(x[1])}
            self._queue.revise(self._as_allowed)
            if self.invitation and not setup.rules.may_enrol(
                self.invitation.person, self._clock.known_time()
            ):
                self.invitation = None

    def _has_use_for_key(self, person: str) -> bool:
        rules = self._rules.in_force
        return rules.has_key(person) and "face" not in rules.needed(self._clock.known_time())

    def _note(self, person: str | None, key: str | None = None, is_key: bool = False) -> None:
        if self.is_on:
            id = self._rules.in_force.ids.get(person or "")
            self._vouching.note(Happening(self._clock.seconds(), id, key, is_key))

    def _sighting(self, person: str, kind: str, seen: Seen) -> Sighting:
        id, time = self._rules.in_force.ids.get(person, ""), self._clock.calendar()
        return Sighting(
            secrets.token_hex(16), time, id, kind, seen.cells, seen.score, picture=seen.picture
        )

    def _report(self, sighting: Sighting) -> None:
        if allowed := self._as_allowed(sighting):
            self._queue.add(allowed)

    def _as_allowed(self, sighting: Sighting) -> Sighting | None:
        if not self._may_report(sighting):
            return None
        has_picture = sighting.kind == ENROLMENT or self._rules.in_force.learning.keeps_pictures
        return sighting if has_picture else replace(sighting, picture=None)

    def _may_report(self, sighting: Sighting) -> bool:
        setup, id, key = self._rules.setup, sighting.person, sighting.key
        rules, name = setup.rules, setup.rules.names.get(id)
        if self._clock.is_replay or not name or rules.is_shut_out(name):
            return False
        if key and (rules.keys.people.get(key) != id or key in rules.keys.duress):
            return False
        if sighting.kind == ENROLMENT:
            return id in rules.learning.enrolling
        is_allowed = rules.learning.is_on and id not in rules.learning.declined
        return is_allowed and bool(sighting.cells and setup.recognizer.enrolled(name))
