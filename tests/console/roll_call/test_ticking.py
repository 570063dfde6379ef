"""A tick says that someone is safe, so none may be lost, and none may outlive its truth."""

import io
import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from consoles import traces, words_on
from facevote_console.access import passes
from facevote_console.doors import evacuation
from facevote_console.jobs import Jobs
from facevote_console.roll_call import calls, marking
from facevote_console.site.core import TERMINAL
from restores import WITNESSES, back_up, restore
from roll_calls import Warden


@pytest.fixture
def warden(office):
    """Ada and Ben are inside, and the roll call has begun."""
    office.comes("Ada", "Ben")
    office.warden.begin()
    return office.warden


def test_several_tick_at_once_and_a_second_tick_undoes_nothing(office, local, warden):
    other = Warden(local.owner())
    other.begin()
    forms = [each.button("Safe", name) for each in (warden, other) for name in ("Ada", "Ben")]
    with ThreadPoolExecutor(4) as pool:
        assert {x.status_code for x in pool.map(lambda form: form.send(), forms)} == {303}
    local.restart()
    assert office.listed() == {"Ada": True, "Ben": True}

    other.button("Undo", "Ben").save()
    forms[1].send()  # the same form again, as a phone may send it
    assert "1 of 2 unaccounted for" in words_on(warden.browser.page("/roll-call/sheet"))
    assert "A roll call is under way" in warden.browser.page("/")
    warden.end()
    assert "roll call" not in warden.browser.page("/")
    ended, begun = local.get("changes")[:2]
    assert (begun["what"], ended["detail"]) == ("began a roll call", "1 accounted for, 1 not")
    assert office.listed() == {"Ada": False, "Ben": False}


def test_a_way_out_is_no_tick_and_going_back_in_undoes_one(office, warden):
    office.leaves("Ada", "Ben")
    assert office.listed() == {"Ada": False, "Ben": False}
    warden.tick("Ada", "Ben")
    office.comes("Ada")
    assert office.listed() == {"Ada": False, "Ben": True}
    office.leaves("Ada")  # she is through the door, but nobody has seen her since
    assert office.listed() == {"Ada": False, "Ben": True}
    assert "Passed a door after the tick" in warden.browser.page("/roll-call")
    warden.tick("Ada")
    assert office.listed() == {"Ada": True, "Ben": True}


@pytest.mark.slow
def test_an_earlier_entry_that_arrives_late_undoes_no_tick(office, local, warden):
    before = local.time.now
    local.time.advance(minutes=2)
    warden.tick("Ada")
    office.comes("Ada", "Cy", time=before)
    assert office.listed() == {"Ada": True, "Ben": False, "Cy": False}


@pytest.mark.slow
def test_whoever_leaves_after_evacuate_is_listed_before_anyone_begins(office, local):
    office.comes("Ada", "Ben")
    office.leaves("Ben")
    local.time.advance(minutes=1)
    evacuation.start(local.site, TERMINAL)
    office.leaves("Ada")
    local.time.advance(minutes=3)
    office.warden.begin()
    evacuation.all_clear(local.site, TERMINAL)
    assert office.listed() == {"Ada": False}


@pytest.mark.parametrize(("minutes", "is_kept"), [(2, True), (20, False)])
@pytest.mark.slow
def test_evacuate_keeps_only_the_ticks_of_the_same_alarm(office, local, warden, minutes, is_kept):
    warden.tick("Ada")
    local.time.advance(minutes=minutes)
    for step in (evacuation.start, evacuation.start, evacuation.all_clear):
        step(local.site, TERMINAL)
        assert office.listed()["Ada"] == is_kept
    evacuation.start(local.site, TERMINAL)
    assert not office.listed()["Ada"]


def test_a_new_alarm_drops_the_ticks_and_keeps_whoever_was_added(office, local, warden):
    office.id("Cy")
    evacuation.start(local.site, TERMINAL)
    warden.tick("Ada")
    for name, state in (("Visitor", "missing"), ("Courier", "safe"), ("Cy", "missing")):
        warden.add(name, state)
    evacuation.all_clear(local.site, TERMINAL)
    evacuation.start(local.site, TERMINAL)
    jobs = Jobs(local.site)
    jobs.prune()
    jobs.tidy()
    everyone = dict.fromkeys(("Ada", "Ben", "Courier", "Cy", "Visitor"), False)
    assert office.listed() == everyone
    warden.begin()
    warden.tick("Visitor")
    assert office.listed() == everyone | {"Visitor": True}
    warden.end()
    assert list(office.listed()) == ["Ada", "Ben"]


@pytest.mark.parametrize("what_ends_it", ["a roll call", "time"])
def test_an_early_all_clear_takes_nobody_off_the_list(office, local, what_ends_it):
    office.comes("Ada")
    evacuation.start(local.site, TERMINAL)
    office.leaves("Ada")
    local.time.advance(minutes=30)
    evacuation.all_clear(local.site, TERMINAL)
    local.time.advance(minutes=5)
    assert office.listed() == {"Ada": False}
    if what_ends_it == "time":
        local.time.advance(minutes=11)
    else:
        office.warden.begin()
        assert office.listed() == {"Ada": False}
        office.warden.end()
    assert office.listed() == {}


def test_a_roll_call_just_after_the_all_clear_belongs_to_that_alarm(office, local):
    office.comes("Ada", "Ben", "Cy")
    evacuation.start(local.site, TERMINAL)
    office.leaves("Ben", "Cy")
    evacuation.all_clear(local.site, TERMINAL)
    office.warden.begin()
    office.warden.tick("Ada", "Cy")
    local.time.advance(minutes=1)
    evacuation.start(local.site, TERMINAL)
    assert office.listed() == {"Ada": False, "Ben": False}
    office.warden.begin()
    assert office.listed() == {"Ada": False, "Ben": False}


def test_a_drill_that_nobody_ended_lapses_and_its_page_ticks_nobody(office, local, warden):
    warden.tick("Ada")
    warden.add("Quillon Vexley")
    stale = [warden.button("Safe", "Ben"), warden.browser.form("/roll-call", "/roll-call/end")]
    local.time.advance(hours=4, minutes=1)
    assert office.listed() == {"Ada": False, "Ben": False}
    jobs = Jobs(local.site)
    jobs.prune()
    jobs.tidy()
    assert traces(local.root, b"Vexley") == []

    warden.begin()
    assert [form.send().status_code for form in stale] == [409, 303]
    assert "2 of 2 unaccounted for" in words_on(warden.browser.page("/roll-call"))


@pytest.mark.slow
def test_names_are_added_by_hand(office, warden):
    office.id("Cy")
    warden.tick("Ada")
    for name, state in (("<b>Courier", "safe"), ("cy", "missing"), ("ADA", "missing")):
        assert warden.add(name, state).status_code == 303
    assert office.listed() == {"<b>Courier": True, "Ada": False, "Ben": False, "Cy": False}
    assert "<b>Courier" not in warden.browser.page("/roll-call")
    assert [warden.add(name).status_code for name in (" ", "x" * 101)] == [400, 400]

    warden.button("Remove", "Cy").save()
    assert "Cy" not in office.listed()
    form = warden.button("Safe", "Ben")
    assert [form.send(**x).status_code for x in ({"key": ""}, {"do": "x"})] == [404, 400]


@pytest.mark.slow
def test_a_guests_name_means_that_guest(office, warden):
    office.guest_comes("Gus")
    warden.tick("Gus")
    warden.add("gus", "missing")
    assert office.listed() == {"Ada": False, "Ben": False, "Gus": False}
    office.guest_comes("Gus")
    assert warden.add("Gus", "missing").status_code == 400


def test_adding_a_namesake_as_safe_clears_nobody(office, warden):
    warden.add("Sam")
    for name in ("sam", "ADA"):
        answer = warden.add(name, "safe")
        assert answer.status_code == 400 and "is on the list already" in answer.text
    assert [warden.add("Sam Okoro", "safe").status_code for _ in range(2)] == [303, 303]
    assert office.listed() == {"Ada": False, "Ben": False, "Sam": False, "Sam Okoro": True}


@pytest.mark.slow
def test_too_many_added_names_are_refused(warden, monkeypatch):
    monkeypatch.setattr(marking, "MAX_ADDED_NAMES", 1)
    assert [warden.add(name).status_code for name in ("One", "Two", "One")] == [303, 400, 303]


def test_a_rename_an_export_and_an_erasure(office, local, warden):
    ada, guest = office.id("Ada"), office.guest_comes("Gus Thornquist")
    warden.add("Quillon Vexley")
    warden.tick("Ada", "Gus Thornquist")
    local.change(ada, name="Ada Marchbanks", revoked=True)
    assert office.listed()["Ada Marchbanks"]
    archive = zipfile.ZipFile(io.BytesIO(local.api.get(f"people/{ada}/export").content))
    assert json.loads(archive.read("about.json"))["roll_call"]["ticked_by"] == "Olga"

    for id in (ada, local.add("Quillon Vexley")):
        local.call("DELETE", f"people/{id}")
    passes.erase(local.site, TERMINAL, guest)
    assert office.listed() == {"Ben": False}
    assert traces(local.root, b"Marchbanks", b"Thornquist", b"Vexley") == []


@pytest.mark.parametrize("witness", WITNESSES)
@pytest.mark.slow
def test_a_restore_keeps_the_present_ticks_and_brings_back_none(office, local, warden, witness):
    warden.tick("Ada")
    backup = back_up(local)
    warden.button("Undo", "Ada").save()
    office.comes("New")
    warden.tick("Ben", "New")
    restore(local, backup, witness)
    kept = {"Ada": False, "Ben": True, "New": True}
    assert office.listed() == ({"Ada": False, "Ben": False} if witness == "the door" else kept)


@pytest.mark.slow
def test_any_order_of_moves_agrees_with_a_plain_count(office, local):
    chance, site, names = random.Random(25), local.site, ("Ada", "Ben", "Cy")
    inside, safe, call = set(), {}, None
    for _ in range(120):
        name = chance.choice(names)
        match chance.choice(("in", "in", "out", "out", "tick", "tick", "untick", "switch")):
            case "in":
                office.comes(name)
                inside.add(name)
                safe[name] = False
            case "out":
                office.leaves(name)
                inside.discard(name)
                safe[name] = False
            case "tick" if call and name in safe:
                marking.tick(site, TERMINAL, call, office.id(name))
                safe[name] = True
            case "untick" if call and name in safe:
                marking.untick(site, call, office.id(name))
                safe[name] = False
            case "switch":
                local.time.advance(seconds=1)
                call = calls.end(site, TERMINAL, call) if call else calls.begin(site, TERMINAL)
                safe = dict.fromkeys(inside, False)
        local.time.advance(seconds=1)
        assert office.listed() == (safe if call else dict.fromkeys(inside, False))
