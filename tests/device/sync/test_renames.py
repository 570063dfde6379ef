"""A paired door's own rules follow people, and not their names."""

import json
import re
import shutil
from contextlib import closing
from datetime import UTC

import msgspec
import pytest

from consoles import ADA, BEN
from facevote_access.protocol import OwnRules
from facevote_access.redaction import name_hash
from facevote_access.revisions import own_policy
from facevote_device.state.folder import DoorState, Memory
from facevote_device.state.roster import Known, link
from in_process import InProcessConsole
from in_process_door import SETTINGS, InProcessDoor
from support import refusal, run

RULES = {
    '[access]\nrevoked = ["Bob"]': "revoked",
    "[people.Bob]\nexpires = 2029-01-01": "expired",
    '[groups.night]\nmembers = ["Bob"]\nhours = ["Sun"]': "outside-hours",
    None: "revoked",  # by the command
}
ONLY_BOB = '[access]\nhours = ["Sun"]\n[people.Bob]\nhours = ["always"]'


def write(door, rules):
    door.config.write_text(SETTINGS + rules)


def restrict(door, rule, name="Bob"):
    if rule:
        write(door, rule)
    else:
        run("revoke", name, "--config", door.config)


def swap(local, bob, ada):
    for id, name in ((bob, "Nobody"), (ada, "Bob"), (bob, "Ada")):
        local.change(id, name=name)


def reported(door):
    return own_policy(msgspec.msgpack.decode(door.syncer._site.own, type=OwnRules), UTC)


@pytest.mark.parametrize(("rule", "code"), RULES.items())
def test_a_rule_follows_bob_through_renames_and_spares_a_newcomer(local, door, member, rule, code):
    bob, pin = member("Bob")
    restrict(door.sync(), rule)
    for name in ("Robert", "Rob"):
        local.change(bob, name=name)
        assert door.sync().present(pin=pin) == code
    _, newcomers = member("Bob")
    door.restart().sync()
    assert [door.present(pin=pin), door.present(pin=newcomers)] == [code, "pin"]


@pytest.mark.parametrize("rule", RULES)
def test_two_people_with_faces_swap_names_and_no_rule(local, door, rule):
    bob, ada = local.add("Bob", BEN), local.add("Ada", ADA)
    restrict(door.sync(), rule)
    swap(local, bob, ada)
    assert [door.sync().admits(bob), door.admits(ada)] == [False, True]


@pytest.mark.parametrize(("rule", "code"), RULES.items())
def test_names_are_swapped_while_the_door_is_off(local, door, member, catch_up, rule, code):
    (bob, bobs), (ada, adas) = member("Bob"), member("Ada")
    restrict(door.sync(), rule)
    swap(local, bob, ada)
    catch_up()
    door.restart()
    assert [door.present(pin=bobs), door.present(pin=adas)] == [code, "pin"]


@pytest.mark.parametrize(("rule", "code"), RULES.items())
def test_a_state_that_knew_no_ids_is_tied_to_them_first(local, door, member, rule, code):
    (bob, bobs), (ada, adas) = member("Bob"), member("Ada")
    restrict(door.sync(), rule)
    folder = DoorState(door.config).folder
    memory = json.loads((folder / "memory.json").read_text())
    del memory["members"]
    (folder / "memory.json").write_text(json.dumps(memory))
    for file in folder.glob("revoked/*.*"):
        file.unlink()
    swap(local, bob, ada)
    door.restart().sync()
    assert [door.present(pin=bobs), door.present(pin=adas)] == [code, "pin"]


@pytest.mark.parametrize("rule", ['[access]\nrevoked = ["Robert"]', None])
def test_a_rename_and_a_newcomer_in_one_revision_stay_apart(local, door, member, rule):
    bob, bobs = member("Bob")
    door.sync()
    local.change(bob, name="Robert")
    _, newcomers = member("Bob")
    door.sync()
    restrict(door, rule, "Robert")
    assert [door.present(pin=bobs), door.present(pin=newcomers)] == ["revoked", "pin"]


def test_what_a_door_knew_of_photos_before_it_knew_ids_still_counts(local, door, member):
    _, pin = member("Robert")
    state = DoorState(door.config)
    roster = {name_hash("Bob"): Known(), name_hash("Robert"): Known()}
    link(roster, *roster)
    state.keep_memory(Memory(roster=roster))
    state.revoke("Bob")
    assert door.restart().sync().present(pin=pin) == "revoked"
    door.revoke("Robert", undo=True)
    assert door.present(pin=pin) == "pin"


def test_a_revocation_follows_a_renamed_person_to_another_site(local, door, member, tmp_path):
    bob, _ = member("Bob")
    door.sync().revoke("Bob")
    local.change(bob, name="Robert")
    door.sync()
    with closing(InProcessConsole(tmp_path / "other")) as other:
        robert, ada = other.add("Robert"), other.add("Ada")
        moved = InProcessDoor(other, tmp_path / "moved")
    old, new = DoorState(door.config).folder, DoorState(moved.config).folder
    shutil.copy(old / "memory.json", new)
    shutil.copytree(old / "revoked", new / "revoked")
    own = moved.restart().setup.rules.own
    assert [own.objection(id, None) for id in (robert, ada)] == ["revoked", None]


def test_a_newcomer_gains_nothing_by_an_old_name(local, door, member):
    bob, bobs = member("Bob")
    write(door.sync(), ONLY_BOB)
    local.change(bob, name="Robert")
    door.sync()
    _, newcomers = member("Bob")
    assert [door.sync().present(pin=bobs), door.present(pin=newcomers)] == ["pin", "outside-hours"]
    local.call("DELETE", f"people/{bob}")
    assert door.sync().present(pin=newcomers) == "outside-hours"
    assert "whom the console does not give" in run("check", "--config", door.config).stdout


def test_an_edit_that_may_mean_either_limits_both_until_each_is_named(local, door, member):
    bob, bobs = member("Bob")
    write(door.sync(), "[people.Bob]\nexpires = 2029-01-01")
    local.change(bob, name="Robert")
    door.sync()
    assert '"Bob" in the settings is now called "Robert"' in (
        run("check", "--config", door.config).stdout
    )
    _, newcomers = member("Bob")
    write(door.sync(), "[people.Bob]\nexpires = 2029-06-01")
    assert [door.present(pin=bobs), door.present(pin=newcomers)] == ["expired"] * 2
    assert 'may mean "Bob" or "Robert"' in run("check", "--config", door.config).stdout
    write(door, "[people.Robert]\nexpires = 2029-06-01\n[people.Bob]\nexpires = 2031-01-01")
    assert [door.present(pin=bobs), door.present(pin=newcomers)] == ["expired", "pin"]


def test_a_name_that_is_left_for_the_newcomer_refuses_them(local, door, member):
    bob, bobs = member("Bob")
    write(door.sync(), '[access]\nrevoked = ["Bob"]')
    local.change(bob, name="Robert")
    _, newcomers = member("Bob")
    write(door.sync(), '[access]\nrevoked = ["Robert", "Bob"]')
    assert [door.present(pin=bobs), door.present(pin=newcomers)] == ["revoked"] * 2


@pytest.mark.parametrize(("rule", "code"), RULES.items())
def test_someone_who_is_erased_and_added_again_is_still_refused(local, door, member, rule, code):
    bob, _ = member("Bob")
    restrict(door.sync(), rule)
    local.call("DELETE", f"people/{bob}")
    files = [each for each in DoorState(door.sync().config).folder.rglob("*") if each.is_file()]
    assert not [each for each in files if re.search(rb"\bBob\b", each.read_bytes())]
    again, pin = member("Bob")
    assert door.sync().present(pin=pin) == code
    local.change(again, name="Robert")
    assert door.sync().present(pin=pin) == code


def test_a_revocation_outlasts_a_spell_away_from_this_door(local, door, member):
    bob, pin = member("Bob")
    door.sync().revoke("Bob")
    groups = local.get(f"people/{bob}")["groups"]
    local.change(bob, groups=[], name="Robert")
    assert reported(door.sync()).objection(bob, None) == "revoked"
    local.change(bob, groups=groups)
    assert door.sync().present(pin=pin) == "revoked"


def test_each_of_two_bobs_is_revoked_and_undone_alone(local, door, member):
    bob, bobs = member("Bob")
    door.sync().revoke("Bob")
    local.change(bob, name="Robert")
    _, newcomers = member("Bob")
    door.sync()
    assert 'now called "Robert"' in refusal("revoke", "Bob", "--undo", "--config", door.config)
    assert "Robert: never: revoked by" in run("check", "--config", door.config).stdout
    door.revoke("bob")
    assert "decide on Robert again" in door.revoke("Robert", undo=True)
    assert [door.present(pin=bobs), door.present(pin=newcomers)] == ["pin", "revoked"]
    door.revoke("Bob", undo=True)
    assert door.present(pin=newcomers) == "pin"
    assert not list(DoorState(door.config).revoked_folder.iterdir())


def test_a_former_name_finds_its_last_holder(local, door, member):
    bob, pin = member("Bob")
    door.sync()
    local.change(bob, name="Robert")
    assert door.sync().revoke("Bob").startswith("Robert is refused")
    assert door.present(pin=pin) == "revoked"
    door.revoke("Bob", undo=True)
    assert door.present(pin=pin) == "pin"


def test_rules_in_doubt_report_no_fewer_limits(local, door, member):
    (bob, _), (ada, _) = member("Bob"), member("Ada")
    write(door.sync(), "[people.Bob]\nexpires = 2029-01-01")
    door.sync()
    write(door, "[people.Bob]\nexpirs = 2029-01-01")
    local.change(bob, name="Robert")
    door.restart().revoke("Ada")
    own = reported(door.sync())
    assert [own.objection(id, local.time.now) for id in (bob, ada)] == ["expired", "revoked"]
    assert door.setup.rules.doubt and door.setup.rules.own.limits_anyone
