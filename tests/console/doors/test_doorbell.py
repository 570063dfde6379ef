"""A ring on Now, and answering it."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from consoles import words_on
from facevote_console.auth import tokens
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from restores import back_up, restore


@pytest.fixture
def bell(local, front, owner):
    return Bell(local, front, owner)


class Bell:
    def __init__(self, console, door, browser):
        self.console, self.door, self.browser = console, door, browser
        self.path = f"/doors/{door.id}/answer"

    def ring(self, code="bell-button", **more):
        self.door.saw("ring", code, **more)
        return self.console.get("events", event="ring")[0]["id"]

    def wait(self, **how_long):
        self.console.time.advance(**how_long)
        self.door.sync()

    def form(self, answer):
        return self.browser.form(self.path, f"{self.path}/{answer}")

    def answer(self, ring, answer, client=None):
        body = {"ring": ring, "answer": answer}
        return (client or self.console.api).post(f"doors/{self.door.id}/answer", json=body)

    def unlocks(self):
        """Return who is named in each unlock that the door is now handed."""
        return [each.by for each in self.door.sync().commands if each.verb == "unlock"]

    @property
    def state(self):
        ring = self.console.get(f"doors/{self.door.id}/ring")["ring"]
        return ring and (ring["state"], ring["answered_by"])

    @property
    def words(self):
        return words_on(self.browser.page(self.path))

    @property
    def buttons(self):
        page = BeautifulSoup(self.browser.page(self.path), "html.parser")
        return [each.get_text().strip() for each in page.select("#ring button")]

    @property
    def is_on_now(self):
        return f'href="{self.path}"' in self.browser.page("/")


def client_of(console, name, role):
    return console.client(tokens.add_token(console.site, TERMINAL, name, role))


def test_a_ring_is_unlocked_once_and_only_the_door_says_that_it_opened(local, front, bell):
    assert not bell.is_on_now and bell.state is None and "Nobody has rung" in bell.words
    ring = bell.ring()
    assert bell.is_on_now and bell.buttons == ["Unlock", "Ignore"]
    assert "The bell rang today 12:00" in bell.words and bell.unlocks() == []

    form, second_tab = bell.form("unlock"), bell.form("unlock")
    assert "Olga pressed Unlock. Waiting" in words_on(form.save())
    form.send()
    refusal = second_tab.send()
    assert refusal.status_code == 409 and "Olga has already answered" in refusal.text
    assert bell.unlocks() == ["Olga"] and not bell.is_on_now and bell.buttons == []

    front.saw("remote", "remote")
    assert bell.state == ("unlocked", "Olga") and bell.buttons == ["Unlock again"]
    (change,) = local.get("changes", kind="ring-unlocked")
    assert (change["actor"], change["door"], change["subject_id"]) == (
        "Olga",
        "Front door",
        str(ring),
    )


def test_an_unlock_that_the_door_does_not_confirm_leaves_the_ring_waiting(bell):
    bell.ring()
    bell.form("unlock").save()
    bell.wait(seconds=5)
    assert bell.is_on_now and "has not confirmed an unlock" in bell.words
    bell.form("unlock").save()
    assert bell.unlocks() == ["Olga"]


def test_a_second_manager_sees_who_ignored_it_and_must_confirm_an_unlock(local, front, bell):
    ring = bell.ring()
    late = bell.form("unlock")
    assert bell.answer(ring, "ignore", client_of(local, "<b>Max</b>", "manager")).status_code == 202
    assert late.send().status_code == 409 and bell.unlocks() == []
    assert "<b>Max</b>" in bell.words and "chose to ignore it" in bell.words
    assert not bell.is_on_now and bell.buttons == ["Unlock anyway"]
    assert "for whoever is there now?" in bell.browser.page(bell.path)
    front.saw("remote", "remote")
    assert bell.state == ("unlocked", None)


def test_of_managers_who_answer_at_once_only_one_does(local, bell):
    ring = bell.ring()
    clients = [client_of(local, f"Manager {number}", "manager") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda each: bell.answer(ring, "unlock", each).status_code, clients)
        assert sorted(answers) == [202, 409, 409, 409]
    assert len(bell.unlocks()) == 1


def test_a_page_that_was_left_open_unlocks_nothing_even_if_the_bell_rings_again(bell):
    bell.ring()
    forms = bell.form("unlock"), bell.form("unlock")
    bell.wait(minutes=5, seconds=1)
    assert not bell.is_on_now and "Nobody answered" in bell.words
    assert "over 5 minutes old" in forms[0].send().text
    bell.ring()
    assert forms[1].send().status_code == 409 and bell.unlocks() == [] and bell.is_on_now
    bell.wait(days=1, seconds=1)
    assert bell.state is None


def test_ignore_spares_a_later_ring_and_unlock_answers_it(bell):
    first = bell.ring()
    bell.wait(seconds=10)
    second = bell.ring()
    assert bell.answer(first, "ignore").status_code == 202 and bell.is_on_now
    bell.wait(seconds=10)
    bell.ring()
    assert bell.answer(second, "unlock").status_code == 202 and not bell.is_on_now


def test_an_unlock_from_elsewhere_answers_only_an_earlier_ring(front, bell):
    bell.ring()
    front.saw("granted", "pin")  # a member who came in need not be the visitor
    assert bell.is_on_now
    front.saw("remote", "remote")
    assert bell.state == ("unlocked", None)
    bell.ring()
    assert bell.is_on_now


@pytest.mark.parametrize("hours", [0, -6, 6])
def test_a_wrong_clock_neither_hides_a_ring_nor_makes_a_late_one_new(local, front, bell, hours):
    local.clock.known = hours == 0  # so that the door keeps its own time
    front.set_clock_error(hours=hours).reboot().sync()
    assert front.state["clock_ahead"] == 3600 * hours
    late = bell.ring(time=front.clock.calendar() - timedelta(minutes=20))
    assert bell.state == ("missed", None) and "today 11:40" in bell.words
    assert bell.answer(late, "unlock").status_code == 409
    bell.ring()
    assert bell.is_on_now and "today 12:00" in bell.words


def test_a_replayed_ring_calls_nobody(front, bell):
    front.saw("ring", "bell-button", replay=True)
    assert bell.state is None


@pytest.mark.parametrize("hindrance", ["locked down", "not connected", "does not allow"])
def test_a_door_that_cannot_be_unlocked_says_why_and_stays_ringing(
    local, front, bell, cut_off, hindrance
):
    ring = bell.ring()
    if hindrance == "locked down":
        local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    elif hindrance == "not connected":
        cut_off(front)
    else:
        front.sync(allows_unlock=False)
    assert bell.buttons == ["Ignore"] and hindrance in bell.words
    assert hindrance in bell.answer(ring, "unlock").text and bell.state == ("waiting", None)


def test_only_a_ring_of_this_door_can_be_answered(local, front, bell, tmp_path):
    others = Bell(local, InProcessDoor(local, tmp_path / "back", "Back"), None).ring()
    front.saw("denied", "unknown")
    refusal = local.get("events", event="denied")[0]["id"]
    for ring in (others, refusal, -1, 2**63):
        assert bell.answer(ring, "unlock").status_code in (400, 404)
    assert bell.answer(bell.ring(), "open").status_code == 400
    assert bell.browser.submit(f"{bell.path}/unlock", ring="x").status_code == 400
    assert bell.browser.get("/doors/none/answer").status_code == 404
    assert bell.unlocks() == []


def test_an_answer_outlives_a_rename_and_a_restore(local, front, bell):
    backup = back_up(local)
    ring = bell.ring()
    bell.form("ignore").save()
    bell.browser.form(f"/doors/{front.id}").save(name="Lobby")
    assert "Who is at Lobby?" in bell.words
    restore(local, backup)
    front.sync()
    assert bell.state == ("ignored", "Olga") and bell.answer(ring, "unlock").status_code == 409


def test_only_an_owner_has_a_waiting_visitor_ring(local, front, owner):
    path, wish = f"/doors/{front.id}", {"rings_for_waiting": True}
    assert client_of(local, "Max", "manager").patch(path[1:], json=wish).status_code == 403
    untouched = owner.form(path, f"{path}/doorbell")
    assert local.call("PATCH", path[1:], wish)["rings_for_waiting"]
    assert "cannot ring until it is upgraded" in untouched.save()
    assert front.sync(can_ring=True).state["rings_for_waiting"]
    assert "cannot ring until" not in owner.page(path)
    owner.form(path, f"{path}/doorbell").save(rings_for_waiting=[])
    assert not front.state["rings_for_waiting"]


def test_an_urgent_note_goes_before_a_ring_on_now(local, front, bell, owner):
    front.saw("alarm", "duress", local.add("Ada"))
    bell.ring()
    words = words_on(owner.page("/"))
    assert words.count("The bell rang") == 1
    assert words.index("duress PIN") < words.index("The bell rang at Front door")


NEWER = {
    "ring": lambda bell: bell.ring(),
    "fire": lambda bell: bell.door.saw("alarm", "fire"),
    "release": lambda bell: bell.door.saw("unlocked", "fire"),
    "locked at the door": lambda bell: bell.door.saw("locked", "lock-now"),
    "lock now": lambda bell: bell.console.call("POST", f"doors/{bell.door.id}/lock"),
    "lock-down": lambda bell: bell.browser.do(f"/doors/{bell.door.id}/lock-down"),
    "evacuation": lambda bell: bell.console.call("POST", "evacuation"),
}


@pytest.mark.parametrize("newer", NEWER)
def test_an_unlocks_result_names_it_and_goes_once_something_newer_happens(front, bell, card, newer):
    bell.answer(bell.ring(), "unlock")
    if is_confirmed := newer in ("ring", "lock-down"):
        front.saw("remote", "remote")
        front.saw("locked", "time-up")
    bell.wait(seconds=10)
    front.saw("ring", "bell-button", time=front.clock.calendar() - timedelta(hours=1))
    said = f"It {'confirmed' if is_confirmed else 'did not confirm'} the unlock asked for at 12:00"
    assert said in bell.words and said in card(front)[1]
    NEWER[newer](bell)
    assert "the unlock asked" not in bell.words + card(front)[1]


def test_a_ring_hides_no_answer_that_is_still_to_come(front, bell):
    bell.answer(bell.ring(), "unlock")
    bell.ring()
    front.saw("denied", "gpio")
    assert "It refused the unlock" in bell.words
