"""The Settings page saves what was edited, and asks before it deletes or moves anything."""

import pytest
from bs4 import BeautifulSoup

from consoles import Form, traces, words_on
from facevote_access.protocol import Logged
from facevote_console.backup import backups
from facevote_console.history import intake

FACE = b"the picture of a visitor"


@pytest.fixture
def owner(local):
    return local.owner()


def keep_a_snapshot(local):
    local.call("PATCH", "settings", {"snapshots": True})
    door = local.call("POST", "doors", {"name": "Front"})["id"]
    visit = Logged(1, local.time.now, "denied", "unknown", "", "", snapshot=FACE)
    intake.take(local.site, door, [visit])


def confirm(owner, page):
    return Form(owner, BeautifulSoup(page, "html.parser").find("form", action="/settings")).save()


def test_an_old_tab_neither_turns_snapshots_off_nor_deletes_them(local, owner):
    old = owner.form("/settings")
    keep_a_snapshot(local)
    local.call("PATCH", "settings", {"risk": 0.0001, "timezone": "Asia/Tokyo"})
    before = local.get("settings")
    old.save(days="120")
    assert local.get("settings") == before | {"days": 120}
    assert local.get("events")[0]["has_snapshot"]
    assert local.get("changes")[0]["detail"] == "days: 120 (was 90)"


def test_a_setting_that_two_people_edited_is_a_conflict(local, owner):
    old = owner.form("/settings")
    local.call("PATCH", "settings", {"risk": 0.00001})
    response = old.send(risk="0.01", days="120")
    assert response.status_code == 409
    assert "“1 in 100,000”, and you chose “1 in 100”" in words_on(response.text)
    assert (local.get("settings")["risk"], local.get("settings")["days"]) == (0.00001, 90)


def test_a_form_that_was_not_edited_changes_nothing(local, owner):
    local.call("PATCH", "settings", {"risk": 0.00012345678})
    changes = local.get("changes")
    owner.form("/settings").save()
    assert local.get("changes") == changes


@pytest.mark.parametrize(
    ("typed", "saved", "warning"),
    [
        ({"snapshots": []}, {"snapshots": False}, "has 1 snapshot now"),
        ({"days": "9"}, {"days": 9}, "kept for 9 days, and not 90"),
        ({"snapshot_days": "1"}, {"snapshot_days": 1}, "kept for 1 day, and not 14"),
        ({"timezone": "Asia/Tokyo"}, {"timezone": "Asia/Tokyo"}, "It is Mon 21:00 there now"),
    ],
)
def test_it_asks_before_it_deletes_or_moves_the_hours(local, owner, typed, saved, warning):
    keep_a_snapshot(local)
    before = local.get("settings")
    question = owner.form("/settings").save(risk="0.0001", **typed)
    assert warning in words_on(question)
    assert local.get("settings") == before and local.get("events")[0]["has_snapshot"]

    confirm(owner, question)
    assert local.get("settings") == before | saved | {"risk": 0.0001}
    assert bool(traces(local.root, FACE)) == local.get("settings")["snapshots"]


def test_a_late_answer_changes_only_what_was_asked(local, owner):
    question = owner.form("/settings").save(days="9")
    keep_a_snapshot(local)
    confirm(owner, question)
    assert local.get("settings")["days"] == 9 and local.get("events")[0]["has_snapshot"]


@pytest.mark.parametrize(
    "typed",
    [{"days": ""}, {"days": "0"}, {"risk": "nan"}, {"timezone": "../x"}, {"_opened": "[]"}],
)
def test_a_slip_is_refused(local, owner, typed):
    before = local.get("settings")
    assert owner.form("/settings").send(**typed).status_code == 400
    assert local.get("settings") == before


def test_a_first_backup_is_shown(local, owner):
    assert "None has been made yet" in owner.page("/settings")
    assert owner.form("/settings", "/settings/backup").send().content.startswith(b"PK")
    local.time.advance(hours=1)
    assert "The last was made today 12:00, by Olga." in words_on(owner.page("/settings"))


def test_a_restore_is_linked_to_and_shown_for_each_door(local, owner, tmp_path):
    local.call("POST", "doors", {"name": "Front"})
    ada = local.add("Ada")
    assert 'href="/restore"' not in owner.page("/settings")
    (backup := tmp_path / "backup.zip").write_bytes(local.api.post("backup").content)
    local.change(ada, revoked=True)
    local.close()
    backups.restore(backup, local.root, local.clock)
    local.start()
    page = local.owner().page("/settings")
    assert 'href="/restore"' in page and "1 thing from the backup is held back" in words_on(page)
    kinds = [each["kind"] for each in local.get("changes", door="Front", limit=2)]
    assert kinds == ["person-held-back", "backup-restored"]
