"""No page says that a door has what it has not confirmed."""

import msgspec
import pytest

from consoles import traces, words_on
from facevote_access.protocol import Poll, Status
from facevote_console.db.tables.access import MEMBERSHIPS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.doors import confirmed
from in_process_door import InProcessDoor


def names(doors):
    return [door.name for door in doors]


def make_pass(local, name="Gus"):
    return local.call("POST", "passes", {"name": name, "ends": "2030-01-09"})


def test_a_cut_off_door_still_admits_someone_who_lost_his_groups_and_was_revoked(
    local, front, member, attention, cut_off, owner
):
    (bob, pin), (ada, _) = member("Bob"), member("Ada")
    cut_off(front.sync())
    local.change(bob, groups=[])
    local.change(bob, revoked=True)
    assert front.sync().present(pin=pin) == "pin"
    assert names(confirmed.still_admitting(local.site, bob)) == ["Front door"]
    assert confirmed.still_admitting(local.site, ada) == []
    assert "It may still let in Bob when it should not." in attention("urgent")
    assert "Ada" not in attention() and " you " not in attention()
    assert "It may still let in Bob" in words_on(owner.page(f"/doors/{front.id}"))

    front.is_cut_off = False
    assert front.sync().present(pin=pin) == "wrong-pin"
    assert confirmed.still_admitting(local.site, bob) == [] and "Bob" not in attention()


def test_a_withdrawn_pass_and_a_replaced_pin_are_named(local, front, member, attention, cut_off):
    (ada, _), given = member("Ada"), make_pass(local)
    cut_off(front.sync())
    local.call("DELETE", f"passes/{given['id']}")
    local.call("POST", f"people/{ada}/pin", {})
    assert names(confirmed.still_accepting(local.site, given["id"])) == ["Front door"]
    assert names(confirmed.still_admitting(local.site, ada)) == ["Front door"]
    assert "PIN or card of Ada. It may also take the pass of Gus." in attention("urgent")
    assert "refuse a new PIN or card of Ada" in attention("warning")
    local.time.advance(days=3)
    assert confirmed.still_accepting(local.site, given["id"]) == []


def test_a_change_that_is_undone_or_is_for_another_door_is_not_missed(
    local, front, member, attention, cut_off, tmp_path
):
    bob, _ = member("Bob")
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    cut_off(front.sync())
    local.change(bob, revoked=True)
    local.change(bob, revoked=False, name="Robert")
    local.call("PATCH", f"doors/{back.id}", {"locked_down": True})
    back.sync()
    assert not front.state["has_rules"] and "not confirmed" not in attention()


def test_a_lock_down_and_its_lift_while_a_door_is_off(
    local, front, member, attention, card, cut_off
):
    local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    assert "has not confirmed the lock-down" in card(front)[1]
    assert "open despite the lock-down" in attention("urgent")
    cut_off(front.sync())
    member("Ada")
    assert "Offline, and locked down" in card(front)[1] and "not confirmed" not in card(front)[1]
    assert "It may still refuse Ada." in attention("warning") and not attention("urgent")
    local.call("PATCH", f"doors/{front.id}", {"locked_down": False})
    assert "has not confirmed that the lock-down is lifted" in card(front)[1]
    assert "It may still be locked down" in attention("warning")


def test_a_revision_that_arrived_and_was_never_confirmed_counts(local, front, member, cut_off):
    bob, pin = member("Bob", groups=[])
    status = front.sync()._status({})
    local.change(bob, groups=[1])
    front.syncer.poll(status, hold=False)
    cut_off(front)
    local.change(bob, groups=[])
    local.restart()
    assert front.present(pin=pin) == "pin" and not front.state["has_rules"]
    assert names(confirmed.still_admitting(local.site, bob)) == ["Front door"]


@pytest.mark.parametrize("restarts_first", [True, False])
def test_what_a_door_lacks_outlives_a_restart_and_holds_no_names(
    local, front, member, attention, cut_off, restarts_first
):
    (bob, _), (ada, _), given = member("Bob"), member("Quillfeather"), make_pass(local, "Gusset")
    cut_off(front.sync())
    if restarts_first:
        local.restart()
        local.time.advance(seconds=10)
    local.change(bob, revoked=True)
    local.restart()
    assert "let in Bob" in attention("urgent") and "Quillfeather" not in attention()
    ((stored,),) = local.sql("SELECT data FROM held_revisions")
    assert given["id"].encode() in stored and b"Gusset" not in stored
    local.call("DELETE", f"people/{ada}")
    assert traces(local.root, b"Quillfeather") == []
    assert "let in, and hold the data of, 1 erased person" in attention("urgent")

    front.is_cut_off = False
    front.sync()
    assert local.sql("SELECT * FROM held_revisions") == [] and not attention("urgent")


def test_nothing_is_stored_for_a_door_that_keeps_up(local, front, member, owner):
    for name in ("Ada", "Bob", "Cy"):
        local.time.advance(seconds=3)
        member(name)
        owner.page("/")
        assert local.sql("SELECT * FROM held_revisions") == []
        front.sync()


def test_of_a_revision_that_is_unknown_nothing_is_claimed(local, front, member, attention):
    bob, _ = member("Bob")
    front.sync()
    local.change(bob, revoked=True)
    local.restart()
    assert "which rules it goes by is not known" in attention() and "Bob" not in attention()
    assert names(confirmed.still_admitting(local.site, bob)) == ["Front door"]


def test_unknown_fields_codes_and_modes_fail_no_poll(local, front, member, attention):
    bob, pin = member("Bob")
    status = msgspec.to_builtins(Status("live", "9.0", local.clock.stamp()))
    status |= {"troubles": [["lens-iced", "the lens is iced over"]], "humidity": 80}
    status |= {"reads": ["pin", "iris"], "enforces": [*status["enforces"], "two-people"]}
    poll = msgspec.structs.asdict(Poll(status, "", b"nonce", may_hold=False)) | {"later": [1]}
    secret = front.syncer.client.pairing.secret
    local.change(bob, revoked=True)
    for own in ({"modes": {"iris_and_pin": ["?"]}, "more": 1}, {"timezone": "Mars/Olympus"}, 7):
        answer = front.post("wait", poll | {"own": msgspec.msgpack.encode(own)}, secret)
        assert answer.status_code == 200 and msgspec.msgpack.decode(answer.content)["revision"]
    assert "the lens is iced over" in attention("urgent")
    asleep = poll | {"status": status | {"mode": "asleep"}}
    assert front.post("wait", asleep, secret).status_code == 200
    front.saw("winked", "left-eye")
    assert [each["code"] for each in local.get("events")] == ["left-eye"]
    assert front.sync(troubles=(("lens-iced", ""),)).present(pin=pin) == "revoked"


def test_a_change_to_many_people_names_a_few_and_counts_the_rest(local, front, attention, cut_off):
    with local.site.db.write():
        for number in range(120):
            local.site.db.insert(PEOPLE, id=f"{number}", name=f"P{number}", key=number, created=0)
            local.site.db.insert(MEMBERSHIPS, person=f"{number}", grp=1)
        local.site.advance()
    cut_off(front.sync())
    local.call("PUT", "groups/1", {"name": "Members", "doors": [front.id], "hours": ["Mon"]})
    assert "let in P0, P1, P10, P100, P101 and 115 more when" in attention("urgent")
