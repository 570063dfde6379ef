"""The page that lists what was held back."""

import sqlite3
from contextlib import closing
from importlib.resources import files

import pytest

from consoles import ADA, words_on
from facevote_console.backup import backups, held_back
from facevote_console.errors import Forbidden
from facevote_console.people import people
from facevote_console.site.core import TERMINAL, Actor, Site
from restores import accept, back_up, held, restore

FIRST_SCHEMA = files("facevote_console.db.migrations") / "versions/v1_first_site.sql"


@pytest.fixture
def revoked(local, front, member):
    """Three people who were revoked after the backup, at a site that has been restored."""
    ids = [member(name) for name in ("Ada", "<b>Ben</b>", "Carl")]
    backup = back_up(local)
    for id in ids:
        local.change(id, revoked=True)
    restore(local, backup)
    return ids


def test_an_owner_accepts_a_part_and_then_the_whole(local, front, revoked):
    owner = local.owner()
    page = owner.page("/restore")
    assert "&lt;b&gt;Ben" in page and "Not heard since the restore: Front door" in words_on(page)
    rows = {each.name: each.id for each in held_back.listed(local.site)}
    form = owner.form("/restore", "/restore/accept")
    assert form.send().status_code == 400
    form.save(ids=[rows["Ada"]])
    assert [front.sync().admits(id) for id in revoked] == [True, False, False]
    change = local.get("changes")[0]
    assert (change["actor"], change["what"]) == ("Olga", "accepted part of the backup for Ada")
    assert change["detail"] == "Access: not revoked (was: revoked)"

    assert "Nothing is held back" in owner.form("/restore", "/restore/accept-all").save()
    assert [front.sync().admits(id) for id in revoked] == [True] * 3


def test_accepting_overwrites_nothing_that_was_changed_since(local, front, revoked):
    whole = local.owner().form("/restore", "/restore/accept-all")
    local.change(revoked[0], revoked=False)
    local.change(revoked[0], revoked=True)
    assert "1 thing stays as it is, because a change made after" in words_on(whole.save())
    assert [front.sync().admits(id) for id in revoked] == [False, True, True]


def test_an_old_pin_does_not_take_the_place_of_one_that_was_made_since(local, front, member):
    ada = member("Ada")
    backup = back_up(local)
    local.call("POST", f"people/{ada}/pin", {})
    restore(local, backup)
    newest = local.call("POST", f"people/{ada}/pin", {})["pin"]
    assert accept(local).done == 0
    front.sync()
    assert [front.present(pin=x) for x in (member.pins[ada], newest)] == ["wrong-pin", "pin"]


@pytest.mark.parametrize("action", ["/restore/accept-all", "/restore/checked"])
def test_an_old_page_leaves_what_a_door_has_added_since(local, front, member, action):
    ada, ben = member("Ada"), member("Ben")
    backup = back_up(local)
    local.change(ben, revoked=True)
    front.sync()
    local.change(ben, revoked=False)
    local.change(ada, revoked=True)
    restore(local, backup)
    form = local.owner().form("/restore", action)
    front.sync()
    form.save()
    assert held(local) == [("revoked", "Ben")]


def test_checking_the_restore_leaves_the_stricter_version_for_good(local, front, revoked):
    assert backups.restored_at(local.site) == local.time.now
    local.owner().form("/restore", "/restore/checked").save()
    assert (backups.restored_at(local.site), held(local)) == (None, [])
    assert not any(front.sync().admits(id) for id in revoked)


def test_only_an_owner_accepts(local, revoked):
    with pytest.raises(Forbidden):
        held_back.accept(local.site, Actor("Max", "manager"), [1])


def test_a_removed_photo_is_shown_and_the_replaced_site_can_be_deleted(local):
    ada = local.add("Ada", ADA, [1])
    backup = back_up(local)
    local.call("DELETE", f"photos/{local.get(f'people/{ada}/photos')[0]}")
    aside, owner = restore(local, backup).aside, local.owner()
    (row,) = held_back.listed(local.site)
    assert owner.get(f"/restore/photos/{row.id}").content.startswith(b"\xff\xd8")
    assert owner.get(f"/restore/photos/{10**30}").status_code == 404
    assert "Ada" in owner.page("/restore?offset=500")
    assert owner.form("/restore", "/restore/delete-copy").send(folder="site").status_code == 404
    owner.form("/restore", "/restore/delete-copy").save()
    assert not aside.exists() and local.root.exists()


def test_whom_the_first_console_held_is_listed(tmp_path):
    (root := tmp_path / "site").mkdir()
    with closing(sqlite3.connect(root / "site.sqlite")) as db:
        db.executescript(FIRST_SCHEMA.read_text())
        db.executescript("""
            PRAGMA application_id = 0x46565354; PRAGMA user_version = 1;
            INSERT INTO facts VALUES ('id', 'a'), ('number', 7), ('restored', 1893456000),
                ('preferences', '{"timezone": "UTC"}');
            INSERT INTO people (id, name, key, revoked, held, created)
            VALUES ('1', 'Ada', 'ada', 1, 1, 0), ('2', 'Ben', 'ben', 1, 0, 0);
        """)
    with closing(Site(root)) as site:
        assert backups.restored_at(site).year == 2030
        (row,) = held_back.listed(site)
        assert (row.name, row.kept) == ("Ada", "revoked")
        held_back.accept(site, TERMINAL, [row.id])
        assert [people.get(site, id).revoked for id in "12"] == [False, True]
