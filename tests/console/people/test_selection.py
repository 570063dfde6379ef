"""The People page does one thing to many people."""

import base64
import csv
import io
import threading

import pytest
from bs4 import BeautifulSoup

from consoles import Browser
from facevote_console.access import many_people
from facevote_console.people import changing
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor

NAMES = ["Ada", "Bob", "=Cleo <b>"]


@pytest.fixture
def ids(local):
    return [local.add(name) for name in NAMES]


@pytest.fixture
def owner(local):
    return local.owner()


def select(browser, verb, ids=(), query=""):
    ticked = "".join(f"&id={id}" for id in ids)
    return browser.form(f"/people/selection?do={verb}{ticked}{query}", f"/people/selection/{verb}")


def each(local, ids, field):
    return [local.get(f"people/{id}")[field] for id in ids]


def test_revoking_reaches_the_door_and_leaves_the_others(local, owner, ids, tmp_path):
    pins = [local.call("POST", f"people/{id}/pin", {})["pin"] for id in ids]
    door = InProcessDoor(local, tmp_path / "front")
    select(owner, "revoke", ids[:2]).save()
    door.sync()
    assert [door.present(pin=pin) for pin in pins] == ["revoked", "revoked", "pin"]


def test_all_means_those_whom_the_search_found_when_it_was_confirmed(local, owner, ids):
    form = select(owner, "revoke", query="&all=1&q=b")
    later = local.add("Barbara")
    local.call("DELETE", f"people/{ids[2]}")
    form.save()
    assert each(local, [*ids[:2], later], "revoked") == [False, True, False]


def test_an_end_extends_nobody_unasked(local, owner, ids):
    local.change(ids[0], ends="2030-01-01")
    local.change(ids[1], ends="2031-01-01")
    select(owner, "end", ids).save(ends="2030-06-30")
    assert each(local, ids, "ends") == ["2030-01-01", "2030-06-30", "2030-06-30"]
    select(owner, "end", ids).save(ends="2030-07-31", extend="on")
    assert each(local, ids, "ends") == ["2030-07-31"] * 3


def test_an_old_page_extends_nobody_whose_end_was_set_since(local, owner, ids):
    local.change(ids[0], ends="2030-03-01")
    form = select(owner, "end", ids)
    local.change(ids[1], ends="2030-01-08")
    assert form.send(ends="2030-12-31", extend="on").status_code == 409
    assert each(local, ids, "ends") == ["2030-03-01", "2030-01-08", None]


@pytest.mark.parametrize("ends", ["", "soon", "2030-02-01"])
def test_an_end_that_does_not_fit_everyone_changes_nobody(local, owner, ids, ends):
    local.change(ids[1], starts="2030-03-01")
    assert select(owner, "end", ids).send(ends=ends).status_code == 400
    assert each(local, ids, "ends") == [None] * 3


def test_joining_asks_before_a_group_is_made_pointless(local, owner, ids):
    rule = {"name": "Mornings", "doors": [], "hours": ["Mon 08:00-12:00"]}
    group = local.call("POST", "groups", rule)["id"]
    local.change(ids[0], groups=[])
    form = select(owner, "join", ids[:2])
    assert form.send(group=group).status_code == 409
    assert each(local, ids, "groups") == [[], [1], [1]]
    form.save(group=group, overlap="leave")
    assert each(local, ids, "groups") == [[group], [group], [1]]


def test_erasing_needs_their_number(local, owner, ids):
    form = select(owner, "erase", ids[:2])
    assert form.send(count="3").status_code == 400
    assert len(local.get("people")) == 3
    form.save(count=" 2")
    assert [person["id"] for person in local.get("people")] == ids[2:]


def test_invitations_are_shown_once_and_leave_out_those_who_have_left(local, owner, ids):
    local.change(ids[1], revoked=True)
    ids.append(local.add("Dev", ends="2030-01-01"))
    local.change(ids[0], email="ada@example.org")
    page = BeautifulSoup(select(owner, "invite", ids).save(), "html.parser")
    left_out = [name.text for name in page.select("[data-notice] bdi")]
    assert left_out == [local.get(f"people/{ids[1]}")["name"], "Dev"]
    data = base64.b64decode(page.select_one("a[download]")["href"].partition(",")[2])
    rows = list(csv.DictReader(io.StringIO(data.decode())))
    assert [(x["name"], x["email"]) for x in rows] == [
        ("'=Cleo <b>", ""),
        ("Ada", "ada@example.org"),
    ]
    assert "Ada" in Browser(local.url, local.transport).page(rows[1]["link"])
    assert "download=" not in owner.page("/people/invitations")


def test_a_revocation_does_not_wait_for_a_change_to_many(local, monkeypatch):
    site = local.site
    ids = [changing.add(site, TERMINAL, f"Person {number}", None) for number in range(40)]
    monkeypatch.setattr(many_people, "IN_ONE_WRITE", 10)
    meanwhile = []

    def revoke_from_another_thread():
        if not meanwhile:
            meanwhile.append(
                threading.Thread(target=local.change, args=[ids[0]], kwargs={"revoked": True})
            )
            meanwhile[0].start()
            meanwhile[0].join()

    site.db.after_commit.append(revoke_from_another_thread)
    many_people.set_end(site, TERMINAL, ids, "2031-01-01", None)
    kinds = site.db.sqlite.execute("SELECT kind FROM changes ORDER BY id DESC LIMIT 41").fetchall()
    assert kinds.index((changing.kinds.PERSON_REVOKED.name,)) == 30
