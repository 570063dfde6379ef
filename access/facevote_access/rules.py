"""All that one door obeys: its own policy, its console's, and what it is able to check."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from facevote_access.events import Code
from facevote_access.policy import Factor, Keyring, LearningRules, Policy


@dataclass(frozen=True)
class Rules:
    own: Policy = field(default_factory=Policy)
    site: Policy | None = None  # if the door has a console
    names: Mapping[str, str] = field(default_factory=dict)  # of the door's members, by id
    revision: str = ""  # the digest of the one that `site` came from
    reads: Collection[str] = ()  # "pin" with a keypad, and "card" with a card reader
    needs_live_face: bool = True
    needs_turn: bool = False
    remote_unlock: bool = False
    console_unlock: bool = False
    doubt: str | None = None  # why the rules are not known
    is_unpaired: bool = False  # it had a console, which has let it go or gives it to nobody

    @property
    def policies(self) -> tuple[Policy, ...]:
        return (self.site, self.own) if self.site else (self.own,)

    @cached_property
    def ids(self) -> dict[str, str]:
        """The members' ids, by name."""
        return {name: id for id, name in self.names.items()}

    @property
    def keys(self) -> Keyring:
        """A console's keys take the place of the door's own."""
        return (self.site or self.own).keys

    @property
    def learning(self) -> LearningRules:
        return self.site.learning if self.site else LearningRules()

    @property
    def is_locked_down(self) -> bool:
        return any(policy.is_locked_down for policy in self.policies)

    @property
    def is_way_out(self) -> bool:
        return any(policy.is_way_out for policy in self.policies)

    @property
    def infrared_with_pin(self) -> bool:
        return "pin" in self.reads and all(policy.infrared_with_pin for policy in self.policies)

    @property
    def infrared_face(self) -> bool:
        """The door's own settings decide if they speak of it, and else its console."""
        is_allowed = self.own.infrared_face
        if is_allowed is None and self.site:
            is_allowed = self.site.infrared_face
        return self.needs_turn and bool(is_allowed)

    def objection(self, name: str, now: datetime | None) -> Code | None:
        """Return why this member may not come in. A refusal from either policy wins."""
        if self.doubt is not None:
            return "rules-in-doubt"
        if name not in self.ids:
            return "locked-down" if self.is_locked_down else "no-access"
        for policy in self.policies:
            if code := policy.objection(self.ids[name], now):
                return code
        return None

    def is_face_withheld(self, name: str | None) -> bool:
        """Say whether a face that passes as this member counts for nothing. Their keys still do."""
        return any(self.ids.get(name or "") in policy.withheld_faces for policy in self.policies)

    def is_shut_out(self, name: str) -> bool:
        """Say whether this member's face is refused at every hour, as when they are revoked."""
        options = (policy.terms_of(self.ids.get(name, "")) for policy in self.policies)
        is_refused = any(all(terms.refusal for terms in each) for each in options)
        return is_refused or self.is_face_withheld(name)

    def has_key(self, name: str) -> bool:
        """Say whether this member has a PIN or a card that the door's readers take."""
        holders = {"pin": self.keys.pins, "card": self.keys.card_holders}
        return any(self.ids.get(name) in holders[kind] for kind in self.reads)

    def may_enrol(self, name: str, now: datetime | None) -> bool:
        """Say whether the door should take this member's picture once they have shown a key."""
        until = self.learning.enrolling.get(self.ids.get(name, ""))
        is_invited = until is not None and now is not None and now < until
        return is_invited and not (self.objection(name, now) or self.is_face_withheld(name))

    def needed(self, now: datetime | None) -> frozenset[Factor]:
        """Return the factors that must all be shown. It is empty if any one will do."""
        return frozenset(factor for policy in self.policies for factor in policy.needed(now))
