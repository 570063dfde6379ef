"""A form that was opened long ago changes only what was edited in it."""

import pytest
from bs4 import BeautifulSoup

from consoles import ADA, Browser, Form, photo, secret_on, words_on
from facevote_console.people import changing
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


def add_group(console, name, doors, hours=("always",), **more):
    rule = {"name": name, "doors": doors, "hours": hours, **more}
    return console.call("POST", "groups", rule)["id"]


def group(console, id):
    return next(each for each in console.get("groups") if each["id"] == id)


def put_group(console, id, **changes):
    rule = {x: y for x, y in group(console, id).items() if x not in ("id", "owner", "members")}
    console.call("PUT", f"groups/{id}", rule | changes)


@pytest.mark.parametrize("ending", [{"ends": "2030-01-01"}, {"groups": []}, {"revoked": True}])
def test_correcting_a_name_does_not_give_access_back(local, front, ending):
    bob = local.add("Bbo")
    pin = local.call("POST", f"people/{bob}/pin", {})["pin"]
    tab = local.owner().form(f"/people/{bob}")
    assert front.sync().present(pin=pin) == "pin"
    local.change(bob, **ending)
    tab.save(name="Bob")
    assert local.get(f"people/{bob}")["name"] == "Bob"
    assert front.sync().present(pin=pin) != "pin"


def test_ticking_a_group_does_not_bring_back_another(local, front):
    bob, nights = local.add("Bob"), add_group(local, "Nights", [front.id], ["daily 22:00-02:00"])
    tab = local.owner().form(f"/people/{bob}")
    local.change(bob, groups=[])
    tab.save(groups=["1", str(nights)])
    assert local.get(f"people/{bob}")["groups"] == [nights]


def test_two_edits_of_one_field_are_a_conflict_that_shows_both(local):
    bob = local.add("Bob")
    tab = local.owner().form(f"/people/{bob}")
    local.change(bob, ends="2030-01-01")
    answer = tab.send(name="Robert", ends="2031-06-01")
    assert answer.status_code == 409
    assert "2030-01-01" in words_on(answer.text) and "2031-06-01" in words_on(answer.text)
    assert local.get(f"people/{bob}")["name"] == "Bob"


def test_saving_an_untouched_form_changes_nothing(local, front):
    period = {"starts": "2030-01-01T08:00:30+02:00", "ends": "2031-01-01T18:00:45Z"}
    hours = ["Mon,Wed 9:00-17:00", "Fri-Sun 22:00-02:00"]
    bob, staff = local.add("Bob", **period), add_group(local, "Staff", [front.id], hours, **period)
    owner, paths = local.owner(), ("people", "groups", "changes")
    before = [local.get(path) for path in paths]
    owner.form(f"/people/{bob}").save()
    owner.form(f"/access/{staff}").save()
    assert [local.get(path) for path in paths] == before


def test_a_groups_old_page_leaves_its_doors_hours_and_dates_alone(local, front):
    vault, shed = (local.call("POST", "doors", {"name": x})["id"] for x in ("Vault", "Shed"))
    staff = add_group(local, "Staf", [front.id, vault], ["Mon-Tue 08:00-18:00"])
    tab = local.owner().form(f"/access/{staff}")
    stricter = {"ends": "2030-02-01", "rests_on_holidays": True}
    put_group(local, staff, doors=[front.id], hours=["Mon 08:00-18:00"], **stricter)
    tab.save(name="Staff", doors=[front.id, vault, shed], friday="9-12")
    now = group(local, staff)
    assert (now["name"], set(now["doors"])) == ("Staff", {front.id, shed})
    assert now["hours"] == ["Mon 08:00-18:00", "Fri 09:00-12:00"]
    assert now | stricter == now


def test_two_edits_of_one_day_are_a_conflict(local):
    staff = add_group(local, "Staff", [], ["Mon 08:00-18:00"])
    tab = local.owner().form(f"/access/{staff}")
    put_group(local, staff, hours=["Mon 09:00-10:00"])
    assert tab.send(monday="8-20").status_code == 409
    assert group(local, staff)["hours"] == ["Mon 09:00-10:00"]


@pytest.mark.parametrize("opened", ["", "{}", '{"name":"","starts":0,"ends":0,"groups":[[]]}'])
def test_a_form_that_does_not_say_what_it_showed_is_refused(local, opened):
    bob = local.add("Bob", groups=[])
    for path in (f"/people/{bob}", "/access/1"):
        assert local.owner().form(path).send(_opened=opened, groups="1").status_code == 400
    assert local.get(f"people/{bob}")["groups"] == []


def pin_form(browser, person, kind):
    page = BeautifulSoup(browser.page(f"/people/{person}"), "html.parser")
    return page.find("input", attrs={"name": "kind", "value": kind}).find_parent("form")


@pytest.mark.parametrize("kind", ["pin", "duress"])
def test_a_pin_is_never_replaced_without_a_question(local, front, kind):
    bob, owner = local.add("Bob"), local.owner()
    if kind == "duress":
        local.call("POST", f"people/{bob}/pin", {})
    old_tab = pin_form(owner, bob, kind)
    assert not old_tab.has_attr("data-confirm")
    first = secret_on(Form(owner, pin_form(owner, bob, kind)).save())
    assert Form(owner, old_tab).send().status_code == 409
    assert front.sync().present(pin=first) == "pin"
    assert "will stop working" in pin_form(owner, bob, kind)["data-confirm"]
    Form(owner, pin_form(owner, bob, kind)).save()
    assert front.sync().present(pin=first) == "wrong-pin"


def test_an_old_page_approves_no_photos_that_there_is_now_a_warning_about(local):
    carl, owner = local.add("Carl"), local.owner()
    link = f"/enrol/{changing.invite(local.site, TERMINAL, carl)}"
    files = [("file", (f"{number}.png", photo(ADA, number))) for number in range(6, 11)]
    Browser(local.url, local.transport).do(link, consent="on", files=files)
    old_tab = owner.form(f"/people/{carl}", f"/people/{carl}/pending")
    local.add("Ada", ADA)
    local.train()
    refusal = old_tab.send(answer="approve")
    assert refusal.status_code == 409 and "looks like Ada" in refusal.text
    owner.form(f"/people/{carl}", f"/people/{carl}/pending").save(answer="approve")
    assert local.get(f"people/{carl}")["photos"] == 1
