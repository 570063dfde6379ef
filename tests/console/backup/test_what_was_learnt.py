"""A restore keeps what doors have learnt only where the site that it replaces still has it."""

import zipfile
from contextlib import closing

import pytest

from consoles import ADA, BEN, photo
from facevote_console.backup import set_aside
from facevote_console.people import keys, learnt
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL, Site
from learnt_rows import kept, key_of, sight
from restores import WITNESSES, back_up, held, restore
from visitors import let_in_as


@pytest.mark.parametrize("witness", WITNESSES)
def test_nothing_that_was_dropped_or_allowed_comes_back(local, front, witness):
    site, ada, ben = local.site, local.add("Ada", ADA, [1]), local.add("Ben", BEN, [1])
    keys.give_pin(site, TERMINAL, ada, is_duress=False)
    dropped = sight(local, ada, front.id, key_of(local, ada)["digest"])
    sight(local, ben, front.id)
    local.sql(f"INSERT INTO door_enrolments (person, ends) VALUES ('{ada}', 4e9)")
    backup = back_up(local)
    with zipfile.ZipFile(backup) as archive:
        assert not any(dropped.encode() in archive.read(name) for name in archive.namelist())
    keys.give_pin(site, TERMINAL, ada, is_duress=False)
    learnt.forget(site, TERMINAL, ben)
    sight(local, ada, front.id, key_of(local, ada)["digest"])  # the backup lacks this PIN
    later = sight(local, ben, front.id)
    front.sync()
    restore(local, backup, witness)
    front.sync()
    assert kept(local) == ({later} if witness == "the replaced site" else set())
    assert local.sql("SELECT * FROM door_enrolments") == []


def test_sightings_that_were_judged_by_other_photos_are_not_kept(local, front):
    ada = local.add("Ada", ADA, [1, 2])
    backup = back_up(local)
    local.call("POST", f"people/{ada}/photos", files={"file": ("3.png", photo(ADA, 3))})
    sight(local, ada, front.id)
    restore(local, backup)
    assert kept(local) == set()


@pytest.mark.parametrize("witness", WITNESSES)
def test_learning_stays_off_for_a_person_and_for_the_site(local, front, witness):
    ada = local.add("Ada")
    preferences.change(local.site, TERMINAL, profile="deep")
    backup = back_up(local)
    learnt.set_learns(local.site, TERMINAL, ada, False)
    preferences.change(local.site, TERMINAL, learns=False)
    front._poll({})
    restore(local, backup, witness)
    for _ in range(2):
        front._poll({})
    assert held(local) == [("person-learns", "Ada"), ("site-learns", "")]
    assert local.sql("SELECT learns FROM people") == [(0,)]
    assert local.site.preferences.learns is False


@pytest.mark.parametrize("witness", WITNESSES)
def test_a_face_that_was_withheld_costs_nobody_their_keys(local, front, witness):
    ada = local.add("Ada", ADA, [1, 2])
    pin = keys.give_pin(local.site, TERMINAL, ada, is_duress=False)
    sight(local, ada, front.id)
    front.sync()
    backup = back_up(local)
    learnt.forget(local.site, TERMINAL, ada)
    front._poll({})
    restore(local, backup, witness)
    assert front.sync().present(pin=pin) == "pin"
    if witness == "the door":  # it cannot say whether a photo was the reason
        assert (held(local), let_in_as(front, ADA)) == ([("photo", "Ada")] * 2, None)
    else:
        assert held(local) == []


def test_a_backup_from_before_learning_leaves_the_choice_to_an_owner(local):
    assert local.get("settings")["learns"] is True
    local.sql("UPDATE facts SET value = json_remove(value, '$.learns') WHERE name = 'preferences'")
    backup = back_up(local)
    preferences.change(local.site, TERMINAL, learns=True)
    restore(local, backup)
    assert local.get("settings")["learns"] is None


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_site_that_is_set_aside_holds_nothing_learnt(local, front, monkeypatch, is_killed):
    ada = local.add("Ada", ADA, [1])
    front.sync()
    backup, ((model,),) = back_up(local), local.sql("SELECT model FROM doors")
    learnt = sight(local, ada, front.id)
    skipped = "drop_learning" if is_killed else "follow_erasures"
    with monkeypatch.context() as patch:
        patch.setattr(set_aside, skipped, lambda *_: None)
        aside = restore(local, backup).aside
    if is_killed:
        set_aside.follow_erasures(local.site)
    assert kept(local) == {learnt}
    files = [path for path in aside.rglob("*") if path.is_file()]
    assert not any(learnt.encode() in x.read_bytes() or x.stem == model for x in files)
    with closing(Site(aside)) as copy:
        assert not copy.is_trained
