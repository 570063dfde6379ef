"""How events enter the history."""

import pytest
from msgspec.structs import replace

from consoles import secret_on, traces, words_on
from facevote_access.keys import key_digest
from facevote_access.protocol import Logged
from facevote_console.history import intake
from in_process_door import InProcessDoor


@pytest.fixture
def vault(local, tmp_path):
    """A door that nobody may use, as it is not the first."""
    local.call("POST", "doors", {"name": "Front"})
    return InProcessDoor(local, tmp_path / "vault", "Vault")


@pytest.fixture
def ada(local):
    return local.add("Ada")


def digest(local, kind, text):
    return key_digest(kind, text, local.site.db.fact("salt"))


def give_pin(local, person, kind="pin"):
    return secret_on(
        local.owner().form(f"/people/{person}", f"/people/{person}/pin").save(kind=kind)
    )


def told(local):
    return [(x["event"], x["code"], x["person"]) for x in reversed(local.get("events"))]


def test_a_members_key_at_a_door_that_is_not_hers_is_named(local, vault, ada):
    pin = give_pin(local, ada)
    local.call("POST", f"people/{ada}/cards", {"number": "1234567"})
    for kind, text in (("pin", pin), ("card", "1234567"), ("pin", "0")):
        vault.saw("denied", vault.sync().present(**{kind: text}), key=digest(local, kind, text))
    assert told(local) == [*[("denied", "no-access", "Ada")] * 2, ("denied", "wrong-pin", None)]
    assert len(local.get("events", person=ada, door="Vault")) == 2
    assert traces(local.root, digest(local, "pin", "0").encode()) == []
    assert digest(local, "pin", pin) not in str(local.sql("SELECT * FROM events"))


def test_her_duress_pin_there_raises_the_alarm_once(local, vault, ada):
    give_pin(local, ada)
    key = digest(local, "pin", give_pin(local, ada, "duress"))
    refusal = Logged(0, local.time.now, "denied", "wrong-pin", "a wrong PIN", "", key=key)
    others = [replace(refusal, key=digest(local, "pin", "0")), replace(refusal, key=None)]
    assert intake.alarming(local.site, [refusal, *others]) == [refusal]
    for _ in range(2):
        vault.syncer.client.send("events", [refusal])
    assert told(local) == [("denied", "no-access", "Ada"), ("alarm", "duress", "Ada")]
    assert "Ada typed their duress PIN" in words_on(local.owner().page("/"))


def test_a_refusal_that_the_door_named_stays_with_that_person(local, vault, ada):
    give_pin(local, ada)
    key = digest(local, "pin", give_pin(local, ada, "duress"))
    vault.saw("denied", "wrong-pin", local.add("Ben"), key=key)
    assert told(local) == [("denied", "wrong-pin", "Ben"), ("alarm", "duress", "Ada")]


def test_an_unknown_kind_or_code_is_kept_and_shown(local, vault, ada):
    vault.saw("rang", "doorbell", ada, reason="<the bell>")
    vault.saw("denied", "no-wink", reason="")
    assert told(local) == [("rang", "doorbell", "Ada"), ("denied", "no-wink", None)]
    owner = local.owner()
    page = words_on(owner.page("/history?show=all"))
    assert all(words in page for words in ("Rang", "<the bell>", "No-wink"))
    assert "<option selected>no-wink" in owner.page("/history?show=denied&code=no-wink")
    assert "doorbell" in owner.page("/history.csv?show=all")


@pytest.mark.parametrize("in_one_call", [True, False])
def test_a_grant_that_is_taken_back_becomes_a_refusal_for_good(local, vault, ada, in_one_call):
    grant = Logged(1, local.time.now, "granted", "face", "", "", person="Ada", person_id=ada)
    sent = [grant, grant, replace(grant, event="denied", code="gpio"), grant]
    for events in [sent] if in_one_call else [[each] for each in sent]:
        intake.take(local.site, vault.id, events)
    assert told(local) == [("denied", "gpio", "Ada")]


def test_nothing_comes_in_of_someone_who_is_erased(local, vault, ada):
    local.call("PATCH", "settings", {"snapshots": True})
    local.call("DELETE", f"people/{ada}")
    vault.saw("granted", "face", ada)
    vault.saw("denied", "unknown", nearest="Ada", nearest_id=ada, score=0.4, snapshot=b"a face")
    (kept,) = local.get("events")
    assert (kept["nearest"], kept["score"], kept["has_snapshot"]) == (None, None, False)


def test_a_pass_is_used_only_at_its_own_door_and_takes_its_guests_face_away(local, vault):
    local.call("PATCH", "settings", {"snapshots": True})
    front = next(x["id"] for x in local.get("doors") if x["name"] == "Front")
    wanted = {"name": "Guest", "ends": "2030-01-08", "doors": [front], "once": True}
    guest = local.call("POST", "passes", wanted)["id"]
    events = [
        Logged(1, local.time.now, "denied", "unknown", "", "", snapshot=b"a face"),
        Logged(2, local.time.now, "granted", "pass", "", "", person="Guest", person_id=guest),
    ]
    for door, is_used in ((vault.id, False), (front, True)):
        intake.take(local.site, door, events)
        assert (local.get("passes")[0]["state"] == "used") == is_used
    assert not any(each["has_snapshot"] for each in local.get("events"))
