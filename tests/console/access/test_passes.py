"""Guest passes: which doors they open, and what their list says."""

import pytest
from bs4 import BeautifulSoup

from consoles import Form, words_on
from in_process_door import InProcessDoor


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


def try_pass(console, name="Courier", **more):
    return console.api.post("passes", json={"name": name, "ends": "2030-01-08", **more})


def make_pass(console, name="Courier", **more):
    return try_pass(console, name, **more).raise_for_status().json()


def rows(browser):
    return BeautifulSoup(browser.page("/passes"), "html.parser").select("#passes li")


def pill(console):
    return rows(console.owner())[0].select_one(".pill").text


def test_a_pass_with_no_doors_is_for_the_first_even_before_it_is_added(local, tmp_path):
    early = make_pass(local)
    front, vault = (InProcessDoor(local, tmp_path / x, x) for x in ("Front", "Vault"))
    for given in (early, make_pass(local)):
        assert front.sync().present(pass_=given["code"]) == "pass"
        assert vault.sync().present(pass_=given["code"]) == "unknown-pass"


@pytest.mark.parametrize("is_vault_there", [True, False])
def test_no_pass_moves_on_to_the_next_door(local, tmp_path, is_vault_there):
    first = local.call("POST", "doors", {"name": "Front"})["id"]
    old = make_pass(local)
    vault = InProcessDoor(local, tmp_path / "vault", "Vault") if is_vault_there else None
    local.call("DELETE", f"doors/{first}")
    assert try_pass(local).json()["field"] == "doors"
    vault = vault or InProcessDoor(local, tmp_path / "vault", "Vault")
    assert try_pass(local).status_code == 400
    assert "doors" not in local.owner().form("/passes").fields
    assert vault.sync().present(pass_=old["code"]) == "unknown-pass"
    assert pill(local) == "Opens no door"
    chosen = make_pass(local, doors=[vault.id])
    assert vault.sync().present(pass_=chosen["code"]) == "pass"


def test_a_pass_is_not_called_withdrawn_while_a_door_takes_it(local, front):
    given = make_pass(local)
    assert "has not reached Front door" in rows(local.owner())[0].text
    front.sync().is_cut_off = True
    assert "has not reached" not in rows(local.owner())[0].text
    local.call("DELETE", f"passes/{given['id']}")
    assert front.sync().present(pass_=given["code"]) == "pass"
    assert pill(local) == "Being withdrawn" and "may still work" in rows(local.owner())[0].text
    front.is_cut_off = False
    assert front.sync().present(pass_=given["code"]) == "revoked"
    assert pill(local) == "Withdrawn"


def test_a_pass_inside_two_factor_hours_is_not_plainly_valid(local, front):
    given = make_pass(local)
    local.call("PATCH", f"doors/{front.id}", {"modes": {"card_and_pin": ["Mon 11:00-13:00"]}})
    assert front.sync().present(pass_=given["code"]) == "second-factor"
    assert pill(local) == "Not just now"
    local.time.advance(hours=2)
    assert front.sync().present(pass_=given["code"]) == "pass"
    assert pill(local) == "Valid" and "two factors: Mon 11:00" in rows(local.owner())[0].text


def test_a_second_click_on_withdraw_meets_the_same_row(local, front):
    for name in ("Ann", "Bo", "Cy"):
        make_pass(local, name)
    owner = local.owner()
    before = rows(owner)
    form = Form(owner, before[0].form)
    assert "data-notice" not in form.save()
    Form(owner, before[0].form).send(_once="from another tab")
    assert [row["id"] for row in rows(owner)] == [row["id"] for row in before]
    assert rows(owner)[0].form["data-confirm"]
    assert [each["state"] for each in local.get("passes")] == ["valid", "valid", "withdrawn"]
    assert [each["kind"] for each in local.get("changes")].count("pass-withdrawn") == 1


def test_a_pass_cannot_lie_in_the_past(local, front):
    for period in ({"starts": "2030-01-01", "ends": "2030-01-06"}, {"ends": "2030-01-07 12:00"}):
        assert try_pass(local, **period).json()["field"] == "ends"
    assert make_pass(local, starts="2030-01-01", ends="2030-01-07")["state"] == "valid"


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ({"starts": "2030-01-13"}, "Sun 13 Jan 2030, all day"),
        ({"starts": "2030-01-12"}, "Sat 12 Jan 2030 to the end of Sun 13 Jan 2030"),
        ({}, "Mon 7 Jan 2030 12:00 to the end of Sun 13 Jan 2030"),
        ({"starts": "2030-01-13", "starts_time": "08:00"}, "Sun 13 Jan 2030 08:00 to 24:00"),
        ({"ends_time": "18:00"}, "Mon 7 Jan 2030 12:00 to Sun 13 Jan 2030 18:00"),
    ],
)
def test_a_pass_for_sunday_does_not_speak_of_monday(local, typed, printed):
    local.call("POST", "doors", {"name": "Front"})
    page = words_on(local.owner().form("/passes").save(name="Ann", ends="2030-01-13", **typed))
    assert page.count(printed) == 2 and "14 Jan" not in page
