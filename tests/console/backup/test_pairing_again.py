"""A device that is paired after a restore says what it remembers before it is told anything."""

from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from consoles import words_on
from facevote_console.backup import reconciling
from facevote_device.cli.pair_command import pair
from facevote_device.state.folder import REVISION, DoorState
from facevote_device.sync import pairing
from facevote_device.sync.console_client import LinkError
from facevote_device.sync.former_revision import FORMER_REVISION
from in_process import InProcessConsole
from in_process_door import InProcessClient, InProcessDoor
from restores import back_up, held, restore

TAKEN_AWAY = [("erased", ""), ("person-ends", "Bobby")]


@pytest.fixture
def lost(local, front, member, tmp_path):
    """A site that is lost. Only `new`, which replaced `front` after the backup, knows more."""
    ada, bobby, vera = member("Ada"), member("Bobby"), member("Vera")
    front.sync()
    backup = back_up(local)
    new = InProcessDoor(local, tmp_path / "new", id=front.id)
    local.call("DELETE", f"people/{vera}")
    local.change(bobby, ends="2030-01-01")
    new.sync()
    restore(local, backup, "the door")
    return SimpleNamespace(new=new, people=(ada, bobby, vera))


def admitted(door, people):
    return [door.sync().admits(id) for id in people]


def test_a_device_that_the_backup_lacks_is_told_what_to_do_and_loses_nothing(local, front, lost):
    with pytest.raises(LinkError, match=r"does not know this door.*make a new code"):
        lost.new._poll({})
    assert admitted(lost.new.pair(id=front.id), lost.people) == [True, False, False]
    assert held(local) == TAKEN_AWAY
    assert "not be checked" not in local.owner().page("/restore")
    assert DoorState(lost.new.config).read(FORMER_REVISION) is None


def test_the_pages_say_that_such_a_device_must_be_paired_again(local, front, lost):
    def pages_that_say_so():
        owner, pages = local.owner(), ("/", f"/doors/{front.id}", "/restore")
        return [page for page in pages if "must be paired again" in words_on(owner.page(page))]

    assert len(pages_that_say_so()) == 3
    restore(local, back_up(local, "again.zip"))  # the replaced site knew no better
    assert len(pages_that_say_so()) == 3
    lost.new.pair(id=front.id).sync()
    local.time.advance(minutes=10)  # it is now merely offline
    assert pages_that_say_so() == ["/restore"]
    local.owner().form("/restore", "/restore/checked").save()
    assert pages_that_say_so() == []
    restore(local, back_up(local, "later.zip"))
    assert pages_that_say_so() == []


def test_the_pair_command_hands_over_the_memory(local, front, lost, monkeypatch):
    class Client(InProcessClient):
        def open(self, call, message):
            local.train()
            return super().open(call, message)

    monkeypatch.setattr(pairing, "ConsoleClient", lambda paired: Client(paired, lost.new))
    into = ["--into", str(lost.new.folder)]
    refusal = str(CliRunner().invoke(pair, into).exception)
    assert "make a new code" in refusal and "The pairing stands" not in refusal
    code = local.call("POST", f"doors/{front.id}/code")["code"]
    assert "up to date" in CliRunner().invoke(pair, [local.url, code, *into]).output
    assert [lost.new.restart().admits(id) for id in lost.people] == [True, False, False]


@pytest.mark.parametrize("is_checked", [False, True])
def test_it_counts_though_the_former_device_called_first(local, front, lost, is_checked):
    front.sync()
    if is_checked:
        local.owner().form("/restore", "/restore/checked").save()
    assert admitted(lost.new.pair(id=front.id), lost.people) == [True, False, False]


def test_a_pairing_that_is_cut_short_loses_nothing(local, front, lost):
    lost.new.pair(id=front.id).is_cut_off = True
    lost.new.sync().is_cut_off = False
    assert DoorState(lost.new.config).read(REVISION) is None
    assert reconciling.unheard_doors(local.site) == ["Front door"]
    assert admitted(lost.new.pair(id=front.id), lost.people) == [True, False, False]


def test_the_doors_own_settings_are_held_back_too(local, front, tmp_path):
    backup = back_up(local)
    new = InProcessDoor(local, tmp_path / "new", id=front.id)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    new.sync()
    restore(local, backup, "the door")
    assert new.pair(id=front.id).sync().state["locked_down"]


def test_a_door_that_is_added_again_speaks_only_of_the_site(local, front, member, group, tmp_path):
    staff = group()
    ada, ben, vera = (member(name, groups=[staff]) for name in ("Ada", "Ben", "Vera"))
    people = ada, ben, vera, member("Carl")
    backup = back_up(local)
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    group(id=staff, doors=[front.id, back.id])
    local.call("DELETE", f"people/{vera}")
    local.change(ben, revoked=True)
    back.sync()
    restore(local, backup, "the door")

    back.pair("Back door")
    group(id=staff, doors=[front.id, back.id])
    group("Members", id=1, doors=[front.id, back.id])
    assert admitted(back, people) == [True, False, False, True]
    assert held(local) == [("erased", ""), ("revoked", "Ben")]


@pytest.mark.parametrize("memory", ["none", "another site's"])
def test_a_door_with_no_memory_of_this_site_stays_a_warning(local, front, lost, tmp_path, memory):
    if memory == "none":
        device = InProcessDoor(local, tmp_path / "fresh", id=front.id)
    else:
        elsewhere = InProcessConsole(tmp_path / "elsewhere")
        device = InProcessDoor(elsewhere, tmp_path / "moved")
        elsewhere.close()
        device.console, device._http = local, front._http
        device.pair(id=front.id)._poll({})
        assert not device.syncer._must_resend
    assert device.sync().admits(lost.people[0]) and held(local) == []
    owner = local.owner()
    assert "Could not be checked: Front door" in words_on(owner.page("/restore"))
    assert "not be checked" not in owner.form("/restore", "/restore/checked").save()


def test_the_former_devices_call_does_not_excuse_one_that_has_forgotten(local, front, lost):
    front.sync()
    DoorState(lost.new.config).remove(REVISION)  # as the first version's `pair` does
    lost.new.pair(id=front.id).sync()
    assert reconciling.unchecked_doors(local.site) == ["Front door"]


def test_a_device_that_was_told_it_is_replaced_takes_nothing_away(local, front, lost):
    lost.new.pair(id=front.id).sync()
    assert not front.sync().admits(lost.people[0])
    assert admitted(front.pair(id=front.id), lost.people) == [True, False, False]
    assert held(local) == TAKEN_AWAY


def test_a_device_can_move_to_another_door_once_the_restore_is_checked(
    local, front, member, tmp_path
):
    ada, back = member("Ada"), InProcessDoor(local, tmp_path / "back", "Back door")
    front.sync()
    restore(local, back_up(local), "the door")
    front.sync()
    back.sync()
    local.owner().form("/restore", "/restore/checked").save()
    assert back.pair(id=front.id).sync().admits(ada)
    assert held(local) == []
