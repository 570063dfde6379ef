"""A receipt says what was erased, names nobody, and claims only what doors have confirmed."""

import pytest

from consoles import ADA, traces, words_on
from facevote_access.protocol import Logged
from facevote_console.errors import NotFound
from facevote_console.jobs import Jobs
from facevote_console.privacy import erasing, receipts
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from restores import back_up, restore


def erase(console, person):
    response = console.api.delete(f"people/{person}")
    assert (response.status_code, response.content) == (204, b"")
    return response.headers["facevote-receipt"]


def states(console, number):
    return {door["name"]: door["state"] for door in console.get(f"receipts/{number}")["doors"]}


def test_it_counts_what_went_and_shows_the_name_only_once(local, owner, front):
    back_up(local, "before.zip")
    local.time.advance(days=1)
    id = local.add("Quillfeather", ADA, [6, 7])
    local.call("POST", f"people/{id}/pin", {})
    front.sync().saw("granted", "pin", id)
    back_up(local)
    assert "Quillfeather" in owner.form(f"/people/{id}", f"/people/{id}/erase").save()

    (receipt,) = local.get("receipts")
    assert receipt["erased"] == {
        "people": 1,
        "photos": 2,
        "snapshots": 0,
        "visits": 1,
        "keys": 1,
        "sightings": 0,
    }
    assert (receipt["actor"], receipt["backups"], receipt["person_id"]) == ("Olga", 1, None)
    number = receipt["number"]
    assert owner.get(f"/receipts?number=+{number.lower()}").headers["location"].endswith(number)
    for path in ("/receipts", f"/receipts/{number}", f"/receipts/{number}/file"):
        assert number in owner.page(path)
        assert "uillfeather" not in owner.page(path)
    assert traces(local.root, b"uillfeather") == []
    assert owner.get("/receipts?number=7").status_code == 404


def test_a_door_confirms_only_with_the_rules_and_a_new_model(local, ada, front, tmp_path):
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    number = erase(local, ada)
    for _ in range(2):  # it takes the rules, and erases its log
        front._poll({})
        front.syncer.erase(front.log, front.syncer.digest)
    front._poll({})
    assert front.state["has_rules"]
    assert states(local, number) == {"Front door": "waiting", "Back door": "waiting"}
    front.sync()
    Jobs(local.site).note_confirmations()
    local.add("Carl")  # a later change that it lacks takes nothing back
    local.restart()
    assert states(local, number) == {"Front door": "confirmed", "Back door": "waiting"}
    InProcessDoor(local, tmp_path / "new", id=back.id).sync()
    assert states(local, number) == {"Front door": "confirmed", "Back door": "replaced"}


def test_a_withdrawals_receipt_loses_its_person_when_they_are_erased(local, owner, ada, front):
    number = local.call("DELETE", f"people/{ada}/face")["receipt"]["number"]
    assert "Ada" in words_on(owner.page(f"/receipts/{number}"))
    front.sync()
    (door,) = local.get(f"receipts/{number}")["doors"]
    assert (door["state"], door["keeps_snapshots"]) == ("confirmed", False)
    erase(local, ada)
    assert "Ada" not in words_on(owner.page(f"/receipts/{number}"))


@pytest.mark.slow
def test_a_receipt_outlives_a_restore(local, ada, front):
    backup = back_up(local)
    number = erase(local, ada)
    restore(local, backup)
    assert states(local, number) == {"Front door": "waiting"}
    front.sync()
    assert states(local, number) == {"Front door": "confirmed"}


def test_many_are_erased_with_one_receipt(local, front):
    names = ["Quill O'Feather", "Marrowbone", "Thistledown"]
    *leaving, _ = [local.add(name) for name in names]
    events = [("granted", "face", "", name) for name in names]
    events += [
        ("fault", "rules-in-doubt", f"is {x} known?", None) for x in ("quill_o'feather", "X")
    ]
    for row, (kind, code, reason, name) in enumerate(events, 1):
        logged = Logged(row, local.time.now, kind, code, reason, "", person=name)
        front.syncer.client.send("events", [logged])
    number = erasing.erase_many(local.site, TERMINAL, [*leaving, *leaving, "gone"])
    assert receipts.get(local.site, number).erased.people == 2
    assert traces(local.root, b"eather", b"arrowbone") == []
    assert {"Thistledown", None} == {event["person"] for event in local.get("events")}
    assert "is X known?" in {event["reason"] for event in local.get("events")}
    with pytest.raises(NotFound):
        erasing.erase_many(local.site, TERMINAL, leaving)
    assert receipts.count(local.site) == 1
