"""From the text of the settings to a decision."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from facevote_access.credentials import Face, Remote
from facevote_access.decide import decide
from facevote_access.rules import Rules
from facevote_device.rules.rulebook import Rulebook
from facevote_models.schema import Identity

TRAINED = datetime(2027, 1, 1, tzinfo=UTC)
PEOPLE = ["Ada", "Bob", "Carol", "Dan", "Eve", "Fay", "Gus", "Hal", "Ida", "Jo", "Zoë"]


@pytest.fixture
def refusal(tmp_path):
    def refusal(text, person, utc):
        (config := tmp_path / "door.toml").write_text(text)
        identities = [Identity(name, ["1.jpg"], [name]) for name in PEOPLE]
        metadata = SimpleNamespace(created=TRAINED, identities=identities, site=None)
        rules = Rulebook(config).read(SimpleNamespace(people=PEOPLE, metadata=metadata)).rules
        now = utc and datetime.fromisoformat(utc).replace(tzinfo=UTC)
        unlocks, event, *_ = decide(rules, Face(person, "face", "match", is_solid=True), now)
        assert unlocks == (event.kind == "granted") and event.person == person
        return None if unlocks else event.reason

    return refusal


RULES = """
[access]
timezone = "Europe/Berlin"
revoked = ["bob"]
absent = ["Carol"]
[groups.night]
members = ["Dan", "Eve", "Fay"]
hours = ["Fri-Sat 22:00-02:30"]
[groups.day]
members = ["Eve"]
hours = ["Mon,Wednesday 8:00-18:00"]
expires = 2030-06-30
[people.Fay]
hours = []
[people."Zoe\u0308"]
expires = 2030-01-31
[groups.guests]
members = ["Gus", "Dan"]
starts = 2030-01-02
[people.Hal]
starts = 2030-01-07T09:30:00
expires = "2030-01-07 17:00"
[people.Ida]
starts = 0001-01-01
expires = 9999-12-31
[people.Jo]
expires = 2030-01-07T12:00:00-05:00
"""


@pytest.mark.parametrize(
    ("person", "utc", "reason"),
    [
        ("Ada", "2030-01-07T03:00", None),
        ("Ada", None, None),
        ("Bob", "2030-01-07T12:00", "revoked"),
        ("Carol", None, "revoked"),
        ("Dan", None, "clock not set"),
        ("Zoë", None, "clock not set"),
        ("Dan", "2030-01-04T20:59", "outside hours"),  # a Friday
        ("Dan", "2030-01-04T21:00", None),
        ("Dan", "2030-01-04T00:30", "outside hours"),  # Thursday's night
        ("Dan", "2030-01-06T01:29", None),  # Saturday's night
        ("Dan", "2030-01-06T01:30", "outside hours"),
        ("Dan", "2030-07-05T20:00", None),  # summer time
        ("Dan", "2030-03-31T00:59", None),  # 01:59, and a minute later it is 03:00
        ("Dan", "2030-03-31T01:00", "outside hours"),
        ("Dan", "2030-10-27T00:15", None),  # 02:15 comes twice
        ("Dan", "2030-10-27T01:15", None),
        ("Eve", "2030-01-07T07:00", None),
        ("Eve", "2030-01-07T20:00", "outside hours"),
        ("Eve", "2030-07-05T20:00", "expired"),  # though her other group has no end
        ("Gus", "2030-01-01T22:59", "not started"),
        ("Gus", "2030-01-01T23:00", None),  # his group has no hours, so the door's apply
        ("Gus", None, "clock not set"),
        ("Dan", "2029-12-28T21:00", "not started"),
        ("Hal", "2030-01-07T08:29", "not started"),
        ("Hal", "2030-01-07T08:30", None),
        ("Hal", "2030-01-07T15:59", None),
        ("Hal", "2030-01-07T16:00", "expired"),
        ("Ida", "2030-01-07T16:00", None),
        ("Jo", "2030-01-07T16:59", None),
        ("Jo", "2030-01-07T17:00", "expired"),
        ("Nobody", "2030-01-07T12:00", "they have no access to this door"),
        ("Fay", "2030-01-04T22:00", "outside hours"),
        ("Zoë", "2030-01-31T22:59", None),
        ("Zoë", "2030-01-31T23:00", "expired"),
    ],
)
def test_hours_expiry_and_revocation(refusal, person, utc, reason):
    assert refusal(RULES, person, utc) == reason


def test_a_group_with_no_hours_does_not_lift_the_doors_own(refusal):
    text = '[access]\nhours = []\n[groups.all]\nmembers = ["Ada"]'
    assert refusal(text, "Ada", "2030-01-07T12:00") == "outside hours"


def test_in_doubt_only_the_owners_remote_unlock_works():
    rules = Rules(needs_live_face=False, remote_unlock=True, doubt="a typo")
    assert decide(rules, Face("Ada", "face", ""), TRAINED).event.code == "rules-in-doubt"
    assert decide(rules, Remote(""), TRAINED).unlocks
    assert decide(rules, Remote(""), None).event.code == "clock-not-set"
    assert decide(Rules(), Remote(""), TRAINED).event.code == "remote-off"
