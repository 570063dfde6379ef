"""Pairings outlive a restore, and a door that calls late undoes nothing that was done since."""

import msgspec
import pytest

from facevote_console.backup import reconciling
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import doors, own_rules
from facevote_console.site.core import TERMINAL
from in_process_door import SETTINGS, InProcessDoor
from restores import accept, back_up, held, restore


def test_a_door_that_was_paired_after_the_backup_stays(local, front, member, group, tmp_path):
    ada, ben, carl = member("Ada"), member("Ben", groups=[]), member("Carl", groups=[])
    backup = back_up(local)
    doors.rename(local.site, TERMINAL, front.id, "Old front door")
    new = InProcessDoor(local, tmp_path / "new", "Front door")
    group("Members", id=1, doors=[front.id, new.id])
    local.change(ben, groups=[group("Made since", doors=[front.id, new.id])])
    new.sync()
    restore(local, backup)

    assert held(local) == [("pairing", "Front door (2)")]
    assert [new.sync().admits(id) for id in (ada, ben, carl)] == [True, True, False]
    assert [front.sync().admits(id) for id in (ada, ben, carl)] == [True, False, False]
    local.call("DELETE", f"people/{ada}")
    assert ada in new.sync().syncer._site.latest.revision.erased
    assert new.state["in_sync"]


def test_an_unpaired_door_stays_unpaired(local, front, member):
    ada = member("Ada")
    front.sync()
    backup = back_up(local)
    local.call("DELETE", f"doors/{front.id}")
    restore(local, backup)
    assert accept(local).done == 0
    assert (front.sync().state["state"], front.admits(ada)) == ("unpaired", False)


def test_a_replaced_device_stays_replaced_and_its_limits_hold(local, member, tmp_path):
    ada, ben = member("Ada"), member("Ben")
    old = InProcessDoor(local, tmp_path / "old")
    backup = back_up(local)
    old.config.write_text(SETTINGS + '[access]\nrevoked = ["Ada"]\n')
    assert not old.sync().sync().admits(ada)
    new = InProcessDoor(local, tmp_path / "new", id=old.id)
    restore(local, backup)

    assert [new.sync().admits(id) for id in (ada, ben)] == [False, True]
    assert not old.sync().admits(ben)
    assert held(local) == [("inherited-limits", "Front door"), ("pairing", "Front door")]
    assert not local.get(f"people/{ada}")["revoked"]


def test_a_doors_inherited_limits_spread_to_no_other_and_can_be_lifted(local, member, tmp_path):
    ada, ben = member("Ada"), member("Ben")
    limits = '[access]\nrevoked = ["Ada"]\n[people.Ben]\nhours = ["Tue 08:00-09:00"]\n'
    old = InProcessDoor(local, tmp_path / "old", settings=SETTINGS + limits).sync()
    new = InProcessDoor(local, tmp_path / "new", id=old.id)
    backup = back_up(local)
    member("Any change")
    assert not new.sync().admits(ada) and not new.admits(ben)
    restore(local, backup, "the door")
    own_rules.lift(local.site, TERMINAL, new.id, own_rules.listings(local.site, new.id)[1].digest)
    assert new.sync().admits(ada) and new.admits(ben)
    assert held(local) == []


def test_a_memory_from_before_the_backup_changes_nothing(local, front, member):
    ada = member("Ada")
    local.change(ada, revoked=True)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    front.sync()
    local.change(ada, revoked=False)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": False})
    ben = member("Ben")
    restore(local, back_up(local), "the door")
    assert front.sync().admits(ada) and front.admits(ben)
    assert held(local) == []
    assert reconciling.unchecked_doors(local.site) == []


def test_a_late_door_undoes_nothing_that_was_done_after_the_restore(local, front, member, group):
    path, staff = f"doors/{front.id}", group()
    ada, ben, carl = member("Ada"), member("Ben"), member("Carl", groups=[])
    dan, eve = member("Dan", groups=[staff]), member("Eve")
    backup = back_up(local)
    for id in (ada, eve):
        local.change(id, revoked=True)
    local.change(ben, ends="2030-01-01")
    group(id=staff, hours=["Tue 08:00-09:00"], ends="2030-09-01")
    modes = {"face_and_pin": ["Sat 08:00-09:00"], "face_and_card": ["always"]}
    local.call("PATCH", path, {"locked_down": True, "modes": modes})
    front.sync()
    restore(local, backup, "the door")

    for is_on in (True, False):
        local.change(ada, revoked=is_on)
        local.call("PATCH", path, {"locked_down": is_on})
        local.call("PATCH", path, {"modes": {"face_and_card": ["always"] if is_on else []}})
    local.call("PATCH", path, {"modes": {"face_and_pin": ["Sun 08:00-09:00"]}})
    local.change(ben, ends="2031-01-01")
    local.change(carl, groups=[1])
    group(id=staff, hours=["Mon 08:00-18:00"])
    fay = member("Fay")
    front.sync()

    assert [x for x in (ada, ben, carl, dan, eve, fay) if not front.admits(x)] == [eve]
    assert front.state["modes"] == {"face_and_pin": ["Sat-Sun 08:00-09:00"]}
    assert held(local) == [("group-ends", ""), ("mode", "Front door"), ("revoked", "Eve")]


def test_a_second_door_does_not_undo_what_was_accepted(local, front, member, group, tmp_path):
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    group("Members", id=1, doors=[front.id, back.id], rests_on_holidays=True)
    ada, ben = member("Ada"), member("Ben")
    backup = back_up(local)
    local.change(ada, revoked=True)
    local.call("POST", f"people/{ada}/pin", {})
    local.call("POST", "holidays", {"day": "2030-01-07", "name": "Today"})
    local.change(ben, ends="2030-05-01")
    front.sync()
    local.change(ben, ends="2030-04-01")
    back.sync()
    restore(local, backup, "the door")
    front.sync()
    assert accept(local, "revoked", "key", "holiday").done == 3

    assert back.sync().present(pin=member.pins[ada]) == "pin"
    assert held(local) == [("person-ends", "Ben")]
    assert local.get(f"people/{ben}")["ends"] == "2030-04-01"
    accept(local)
    assert local.get(f"people/{ben}")["ends"] is None


def test_an_unheard_door_takes_a_lock_down_and_a_revocation_in_its_first_call(local, front, member):
    ada = member("Ada")
    backup = back_up(local)
    member("Any change")
    front.sync()
    restore(local, backup, "the door")
    assert reconciling.unheard_doors(local.site) == ["Front door"]
    local.change(ada, revoked=True)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    front._poll({})
    revision = front.syncer._site.latest.revision
    assert revision.is_locked_down and [x.is_revoked for x in revision.members] == [True]


@pytest.mark.parametrize(
    "damage", [b"", b"\xc1 no revision", {"timezone": "No/Where"}, {"site": "x"}]
)
def test_a_memory_that_cannot_be_used_holds_up_nothing(local, front, member, damage):
    ada = member("Ada")
    memory = msgspec.msgpack.decode(front.syncer._site.latest.data)
    restore(local, back_up(local), "the door")
    memory = damage if isinstance(damage, bytes) else msgspec.msgpack.encode(memory | damage)
    reconciling.reconcile(local.site, local.site.row(DOORS, front.id), memory)
    assert reconciling.unheard_doors(local.site) == []
    assert reconciling.unchecked_doors(local.site) == ["Front door"]
    assert front.sync().admits(ada)
