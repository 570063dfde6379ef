"""The Access page and the API say what the door would say."""

import pytest
from bs4 import BeautifulSoup

from consoles import ADA
from in_process_door import SETTINGS, InProcessDoor

NO_READER = SETTINGS.partition("[readers.both]")[0]


@pytest.fixture
def bob(local):
    id = local.add("Bob")
    local.call("POST", f"people/{id}/pin", {})
    return id


def ask(console, door, person):
    """Return the API's answer and the page's words, once both are seen to agree with the door."""
    admits = door.sync().admits(person)
    (answer,) = console.get(f"people/{person}/access")
    page = BeautifulSoup(console.owner().page("/access?person=bob"), "html.parser")
    pill = page.select_one("li .pill")
    assert answer["allowed"] == (pill.text == "Yes") == admits
    return answer, " ".join(pill.parent.text.split())


def test_a_pin_at_a_door_with_no_keypad(local, bob, tmp_path):
    answer, words = ask(local, InProcessDoor(local, tmp_path / "front", settings=NO_READER), bob)
    assert (answer["code"], answer["unread"]) == ("no-credential", ["pin"])
    assert "It has no keypad." in words


def test_two_factor_hours(local, bob, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    assert ask(local, door, bob)[0]["allowed"]
    local.call("PATCH", f"doors/{door.id}", {"modes": {"card_and_pin": ["Mon 11:00-13:00"]}})
    answer, words = ask(local, door, bob)
    assert (answer["allowed"], answer["lacks"]) == (False, ["card"])
    assert "They have no card." in words
    assert local.get(f"people/{bob}/access", at="2030-01-07T14:00")[0]["allowed"]
    local.call("POST", f"people/{bob}/cards", {"number": "12345678"})
    assert ask(local, door, bob)[0]["allowed"]


def test_a_doors_own_refusal(local, bob, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    door.config.write_text(f'{SETTINGS}[access]\nrevoked = ["Bob"]\n')
    answer, words = ask(local, door, bob)
    assert answer["code"] == "revoked" and "the door's own limits" in words


def test_an_answer_says_when_the_door_lacks_the_rules_that_it_rests_on(local, bob, tmp_path):
    InProcessDoor(local, tmp_path / "front")
    local.change(bob, revoked=True)
    (answer,) = local.get(f"people/{bob}/access")
    assert (answer["code"], answer["has_rules"]) == ("revoked", False)
    assert "may answer otherwise" in local.owner().page("/access?person=Bob")


def test_a_face_at_a_door_that_is_not_theirs(local, tmp_path):
    bob = local.add("Bob", ADA)
    InProcessDoor(local, tmp_path / "front")
    vault = InProcessDoor(local, tmp_path / "vault", "Vault")
    assert not vault.admits(bob)
    assert [each["code"] for each in local.get(f"people/{bob}/access")] == [None, "no-access"]
    local.call("PATCH", f"doors/{vault.id}", {"locked_down": True})
    assert local.get(f"people/{bob}/access")[1]["code"] == "locked-down"
