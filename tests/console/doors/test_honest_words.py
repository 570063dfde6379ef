"""Dialogs, lists and banners promise no more than a door will do."""

from bs4 import BeautifulSoup

from consoles import words_on
from facevote_console.jobs import Jobs
from in_process_door import InProcessDoor


def soup(browser, path):
    return BeautifulSoup(browser.page(path), "html.parser")


def test_a_lock_down_of_an_offline_door_promises_nothing(front, owner, cut_off):
    def question():
        return soup(owner, "/").find(action=f"/doors/{front.id}/lock-down")["data-confirm"]

    front.sync()
    assert "Once it has confirmed this, nobody gets in" in question()
    cut_off(front)
    assert "may go on letting people in" in question() and "nobody" not in question().lower()


def test_a_pin_is_no_way_in_at_a_door_with_no_keypad(front, member, owner):
    ada, _ = member("Ada")

    def standing():
        return words_on(str(soup(owner, f"/people/{ada}").find(id="standing")))

    front.sync(reads=("card",))
    assert standing() == (
        "They have no way in at Front door: there is no keypad there, and they have no photos."
    )
    front.sync(reads=("pin",))
    assert standing() == "Their PIN is known at Front door."
    assert soup(owner, f"/people/{ada}").select('[data-confirm^="Take away their PIN,"]')


def test_lists_mark_those_whom_their_doors_refuse(local, front, member, owner, tmp_path):
    def pills(path):
        rows = soup(owner, path).select(".rows li")
        return {row.a.text: row.select_one(".pill").text for row in rows if row.select(".pill")}

    member("Ada"), member("Bob")
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    front.sync().revoke("Ada")
    front.sync()
    assert pills("/people") == pills("/access/1") == {"Ada": "Refused at the door"}
    both = {"name": "All", "doors": [front.id, back.id], "hours": ["always"]}
    local.call("PUT", "groups/1", both)
    assert pills("/people") == {"Ada": "Refused at some doors"}
    local.call("PUT", "groups/1", both | {"doors": [back.id]})
    assert pills("/people") == {}


def test_a_viewer_is_offered_no_buttons_for_hours(local, owner):
    assert soup(owner, "/access/1").select("[data-week]")
    local.sql("UPDATE accounts SET role = 'viewer'")
    assert not soup(owner, "/access/1").select("main button")


def test_now_explains_a_bar_that_waits_for_a_clean_model(local, front, member, attention):
    (ada, _), (bob, _), (cy, _) = member("Ada"), member("Bob", groups=[]), member("Cy")
    local.change(cy, revoked=True)
    front.sync()
    for person in (ada, bob, cy):
        local.sql("INSERT INTO barred_at_doors VALUES (?, ?)", person, front.id)
    assert "Front door is told to refuse Ada by face until it is running" in attention("warning")
    Jobs(local.site).lift_bars()
    assert "told to refuse" not in attention()
