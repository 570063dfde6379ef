"""A person's page, and the list, say only what is so."""

import pytest
from bs4 import BeautifulSoup

from consoles import ADA, words_on
from facevote_console.people import changing
from facevote_console.site.core import TERMINAL
from facevote_console.web.rendering import is_only_this_computer
from in_process_door import SETTINGS, InProcessDoor


@pytest.fixture
def bob(local):
    id = local.add("Bob")
    local.call("POST", f"people/{id}/pin", {})
    return id


def standing(console, person):
    page = BeautifulSoup(console.owner().page(f"/people/{person}"), "html.parser")
    return words_on(str(page.find(id="standing")))


def test_a_cut_off_door_is_named_until_it_refuses_them(local, bob, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    assert standing(local, bob) == "Their PIN is known at Front door."
    door.is_cut_off = True
    local.change(bob, groups=[])
    assert "reached Front door" in standing(local, bob)
    assert "cannot get in" not in standing(local, bob)
    local.change(bob, revoked=True)
    assert door.sync().admits(bob)
    assert "not reached Front door" in standing(local, bob)
    assert "Every door" not in standing(local, bob)
    door.is_cut_off = False
    assert not door.sync().admits(bob)
    assert standing(local, bob) == "Revoked. Every door refuses them."


def test_a_door_that_was_never_paired_is_not_said_to_refuse_them(local, bob, tmp_path):
    local.change(bob, revoked=True)
    local.train()
    assert standing(local, bob) == "Revoked. The site has no door yet."
    local.call("POST", "doors", {"name": "Shed"})
    local.train()
    waiting = "This does not count at Shed before pairing."
    assert standing(local, bob) == f"Revoked. {waiting}"
    InProcessDoor(local, tmp_path / "front").sync()
    assert standing(local, bob) == f"Revoked. Every paired door refuses them. {waiting}"


def test_someone_whose_end_has_passed_is_marked_and_can_be_listed(local, bob, tmp_path):
    local.change(bob, ends="2030-01-07")
    local.add("Cy", ends="2030-01-08T00:30:00+02:00")
    local.add("Dee", ends="2030-01-08")
    InProcessDoor(local, tmp_path / "front")

    def listed(query):
        page = BeautifulSoup(local.owner().page(f"/people{query}"), "html.parser")
        return {row.a.text: "Ended" in row.text for row in page.select("ul.links li")}

    assert "is known at" in standing(local, bob) and listed("?only=ended") == {}
    local.time.advance(hours=12)
    assert listed("") == {"Bob": True, "Cy": True, "Dee": False}
    assert listed("?only=ended") == {"Bob": True, "Cy": True}
    assert "has ended" in standing(local, bob) and "is known at" not in standing(local, bob)
    assert local.get(f"people/{bob}")["has_ended"]


def test_someone_whose_groups_have_ended_is_not_shown_as_known(local, bob, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    rule = {"name": "Members", "doors": [door.id], "hours": ["always"], "ends": "2030-01-06"}
    local.call("PUT", "groups/1", rule)
    local.train()
    assert not door.sync().admits(bob)
    assert standing(local, bob).startswith("None of their groups lets them in")


def test_what_a_door_refuses_by_itself_shows_on_their_page(local, bob, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    door.config.write_text(f'{SETTINGS}[access]\nrevoked = ["Bob"]\n')
    assert not door.sync().admits(bob)
    assert "Front door refuses them" in standing(local, bob)
    assert "is known at" not in standing(local, bob)


def test_a_revoked_face_does_not_get_in_under_another_name(local, tmp_path):
    ada, door = local.add("Ada", ADA), InProcessDoor(local, tmp_path / "front")
    assert door.admits(ada)
    local.change(ada, revoked=True)
    again = local.add("Somebody new", ADA, range(6, 11))
    assert not door.sync().admits(again) and not door.admits(ada)
    assert "who is revoked" in local.owner().page("/")
    assert "known at" not in standing(local, again).lower()


@pytest.mark.parametrize(
    ("path", "shown"), [("/people", "Bob"), ("/passes", "Courier"), ("/access", "Members")]
)
def test_an_offset_past_the_end_shows_the_last_page(local, bob, path, shown):
    local.call("POST", "passes", {"name": "Courier", "ends": "2030-01-08"})
    page = BeautifulSoup(local.owner().page(f"{path}?offset=500"), "html.parser")
    assert shown in [each.text for each in page.select("main bdi")]
    assert not page.select(".empty")


def test_the_last_of_several_pages(local):
    with local.site.db.write():
        for number in range(52):
            changing.add(local.site, TERMINAL, f"Person {number:02}", None)
    words = words_on(local.owner().page("/people?offset=500"))
    assert "51 to 52 of 52" in words and "Person 51" in words and "Person 49" not in words


def test_an_invitation_on_loopback_warns_and_has_no_qr_code(local, bob):
    page = local.owner().form(f"/people/{bob}", f"/people/{bob}/invite").save()
    assert "only on this computer" in page and 'class="qr"' not in page


def test_which_links_no_phone_can_reach():
    hosts = ["localhost", "a.localhost", "127.0.0.2", "[::1]", "0.0.0.0"]
    assert all(is_only_this_computer(f"http://{host}:8470/enrol/x") for host in hosts)
    hosts = ["door.local", "192.168.1.4", "[fd00::4]", "localhost.example.org"]
    assert not any(is_only_this_computer(f"https://{host}:8470/enrol/x") for host in hosts)


def test_erasing_looks_dangerous(local, bob):
    local.call("POST", "passes", {"name": "Courier", "ends": "2030-01-08"})
    local.time.advance(days=2)
    for path in (f"/people/{bob}", "/passes"):
        buttons = BeautifulSoup(local.owner().page(path), "html.parser").select("main button")
        (erase,) = (each for each in buttons if each.text.startswith("Erase"))
        assert "danger" in erase["class"] and erase.find_parent("form")["data-confirm"]
