"""A live door under rules such as a console sends. The test sets them, and reads its sightings."""

from dataclasses import replace
from datetime import timedelta

from doors import SteppedDoor
from facevote_access.keys import key_digest
from facevote_access.protocol import Member, Permit, Revision
from facevote_access.revisions import site_policy

PIN, DURESS, CARD, OTHERS_PIN, NEWCOMERS_PIN = (
    "40719583",
    "86203947",
    "1212",
    "59172046",
    "31750928",
)
NEWCOMERS_DURESS = "72948105"


def digest(text, kind="pin"):
    return key_digest(kind, text, b"")


class LearningDoor(SteppedDoor):
    """`member` has the id "m". "o" has only a PIN, and "n" has only PINs and may enrol."""

    def __init__(self, model, config, member, **rules):
        super().__init__(model, config)
        self.member, self.gate, self.signs = member, self.core.gate, []
        self.obey(**rules)

    def obey(self, member=(), reads=("pin", "card"), recognizer=None, **revised):
        """Put rules in force. `member` changes that member's fields, and None erases them."""
        keys = {"pin": digest(PIN), "duress": digest(DURESS), "cards": (digest(CARD, "card"),)}
        members = [
            Member("o", "Other", (1,), pin=digest(OTHERS_PIN)),
            Member("n", "New", (1,), pin=digest(NEWCOMERS_PIN), duress=digest(NEWCOMERS_DURESS)),
        ]
        if member is not None:
            members.append(Member("m", self.member, (1,), **keys | dict(member)))
        usual = {"learns": True, "enrolling": {"n": self.clock.calendar() + timedelta(days=1)}}
        permits = {1: Permit(("always",))}
        revision = Revision("site", "UTC", permits, members, [], [], [], None, **usual | revised)
        setup, names = self.core.rules.setup, {each.id: each.name for each in members}
        rules = replace(setup.rules, site=site_policy(revision), names=names, reads=reads)
        recognizer = recognizer or setup.recognizer
        self.core.rules._updates.put(replace(setup, recognizer=recognizer, rules=rules))
        self.show([None], 0)

    def show(self, frames, interval=0.1):
        """It also notes each new sign."""
        for frame in frames:
            super().show([frame], interval)
            if (shown := self.gate.sign()) and shown != getattr(self, "_shown", None):
                self._shown = shown
                self.signs.append(shown.sign)

    def type(self, pin):
        self.gate.offer("pin", pin)
        self.show([None], 0)

    def wait(self, seconds):
        self.show([None], seconds)

    def sightings(self):
        """Return them once every near miss has had its time."""
        self.wait(2)
        self.wait(16)
        return self.gate.sightings.waiting()

    def kinds(self):
        return [each.kind for each in self.sightings()]
