"""The page of a visit."""

import random
import re
from pathlib import Path
from typing import get_args

import pytest
from bs4 import BeautifulSoup

from consoles import words_on
from facevote_access.decide import REASONS
from facevote_access.events import Code
from facevote_console.history import history, pruning, visits
from facevote_console.history.explanations import EXPLANATIONS, PLACES
from facevote_console.history.labels import CAUSES, WAYS
from in_process_door import InProcessDoor
from logins import Login

ROOT = Path(__file__).parents[3]
EXPLAINED = {(kind, code): x for kind, codes in EXPLANATIONS.items() for code, x in codes.items()}


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


def saw(door, *event, after=1, **more):
    """Returns the address of the event's page."""
    door.console.time.advance(seconds=after)
    door.saw(*event, **more)
    return f"/history/{door.console.sql('SELECT max(id) FROM events')[0][0]}"


def opened(browser, address):
    return BeautifulSoup(browser.page(address), "html.parser").main


def codes_in_the_manual(heading, next_heading):
    table = (ROOT / "docs/symptoms.md").read_text().split(heading)[1].split(next_heading)[0]
    return set(re.findall(r"`([a-z-]+)`", " ".join(re.findall(r"(?m)^\| (.*?) \|", table))))


def test_every_code_of_a_visit_or_an_alarm_has_words():
    sources = [*ROOT.glob("access/**/*.py"), *ROOT.glob("device/**/*.py")]
    source = "".join(path.read_text() for path in sources)
    logged = {
        *re.findall(r'Event\(\s*"([a-z]+)",\s*"([a-z-]+)"', source),
        *re.findall(r'kind="([a-z]+)", code="([a-z-]+)"', source),
        *(("granted", code) for code in WAYS),
        *(("alarm", code) for code in codes_in_the_manual("## An alarm", "\n## ")),
    }
    refusals = codes_in_the_manual("## A face is refused", "## A door does not stand open")
    refusals -= {"many-refusals"}
    logged |= {("denied", code) for code in (*CAUSES, *REASONS, *refusals)}
    assert {("denied", "state"), ("denied", "log"), ("alarm", "duress")} <= logged
    assert {each for each in logged if each[0] in EXPLANATIONS} <= set(EXPLAINED)
    assert {code for _, code in EXPLAINED} <= set(get_args(Code))
    assert all(each.remedy for each in EXPLANATIONS["denied"].values())
    assert {name for each in EXPLAINED.values() for name in each.places} == set(PLACES)


@pytest.mark.slow
@pytest.mark.parametrize("is_named", [False, True])
def test_every_page_says_why_and_its_links_lead_somewhere(local, front, is_named):
    ada, owner, links = local.add("Ada") if is_named else None, local.owner(), set()
    for event, explanation in EXPLAINED.items():
        page = opened(owner, saw(front, *event, ada, after=200))
        assert explanation.why in page.text
        assert bool(page.select("[aria-labelledby=remedy] .button")) == bool(explanation.remedy)
        links |= {link["href"] for link in page.select("[aria-labelledby=remedy] a")}
    for link in links:
        address, _, part = link.partition("#")
        assert f'id="{part or "main"}"' in owner.page(address), link


def test_an_event_of_a_newer_door_is_shown_in_its_own_words(local, front):
    owner = local.owner()
    assert "too old to explain" in opened(owner, saw(front, "denied", "from-the-future")).text
    page = opened(owner, saw(front, "greeted", "<b>hello</b>"))
    assert "<b>hello</b>" in page.text
    assert not page.b


def listed(browser, address):
    rows = opened(browser, address).select("li[id]")
    return [row["id"].replace("event-", "/history/") for row in rows]


def test_a_visit_holds_its_own_events_in_order(local, front):
    ada, ben, owner = local.add("Ada"), local.add("Ben"), local.owner()
    saw(front, "granted", "face", ben)
    saw(front, "locked", "time-up")
    hers = [saw(front, "denied", "no-turn", ada)]
    saw(front, "reloaded", "reload")
    hers += [saw(front, "granted", "pin", ada), saw(front, "opened", "contact")]
    hers += [saw(front, "locked", "door-opened")]
    stranger = saw(front, "denied", "unknown")
    saw(front, "granted", "face", ben, after=100)

    assert listed(owner, hers[0]) == listed(owner, hers[1]) == hers
    assert listed(owner, stranger) == [stranger]
    for address in ("/", "/history"):
        assert opened(owner, address).find("a", href=hers[0]).text == "Refused"


def test_a_door_that_was_held_open_leads_back_to_who_came_in(local, front):
    ada, owner = local.add("Ada"), local.owner()
    hers = [saw(front, "granted", "face", ada), saw(front, "opened", "contact")]
    hers += [saw(front, "alarm", "held-open", after=45)]
    forced = saw(front, "alarm", "forced-open", after=200)
    assert listed(owner, hers[-1]) == hers
    assert listed(owner, forced) == [forced]
    assert opened(owner, "/history?show=alarms").find("a", href=forced)


def test_an_earlier_alarm_is_listed_with_what_the_lock_did(local, front):
    saw(front, "locked", "time-up")  # the end of someone's visit
    first = [("unlocked", "fire"), ("alarm", "fire"), ("locked", "lock-now"), ("recovered", "fire")]
    second = [("alarm", "fire"), ("unlocked", "fire"), ("recovered", "fire"), ("locked", "fire")]
    both = [saw(front, *event) for event in first + second]
    saw(front, "recovered", "broker")
    owner = local.owner()
    assert listed(owner, both[1]) == listed(owner, both[4]) == both


def test_no_visit_joins_two_people_two_passages_or_two_doors(local, front, tmp_path):
    doors = front, InProcessDoor(local, tmp_path / "back", name="Back door")
    chance, people = random.Random(0), [local.add("Ada"), local.add("Ben")]
    named = [("granted", "face"), ("denied", "no-turn"), ("alarm", "duress")]
    nameless = [("denied", "unknown"), ("exit", "exit-button"), ("ring", "bell-button")]
    nameless += [("opened", "contact"), ("alarm", "held-open"), ("fault", "reader")]
    for _ in range(60):
        event = chance.choice(named + nameless)
        person = chance.choice(people) if event in named else None
        saw(chance.choice(doors), *event, person, after=chance.choice([0, 1, 5, 40]))
    for event in history.events(local.site, history.Filter(), 60):
        visit = visits.around(local.site, event)
        assert visit.count(event) == 1
        assert visit == sorted(visit, key=lambda each: each.id)
        assert {each.door_id for each in visit} == {event.door_id}
        assert len({each.person for each in visit} - {None}) <= 1
        assert sum(each.event in visits.PASSAGES for each in visit) <= 1


def test_a_ring_says_what_managers_did_about_it(local, front):
    owner = local.owner()
    ring = saw(front, "ring", "bell-button", after=600)
    local.time.advance(seconds=60)
    owner.do(f"/doors/{front.id}/lock-down")
    local.time.advance(minutes=10)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": False})
    (row,) = opened(owner, ring).select("[aria-labelledby=meanwhile] li")
    assert row.bdi.text == "Olga"


def test_a_grant_at_a_way_out_is_not_called_an_entry(local, front):
    address = saw(front, "granted", "face", local.add("Ada"), way_out=True)
    assert opened(local.owner(), address).h1.text == "Let out at Front door"


def test_a_visit_follows_a_rename_and_says_who_a_face_came_closest_to(local, front):
    ada, owner = local.add("Ada"), local.owner()
    hers = saw(front, "granted", "face", ada)
    near = saw(front, "denied", "unknown", nearest="Ada", nearest_id=ada, score=0.481)
    local.change(ada, name="<i>Grace</i>")
    assert "<i>Grace</i>" in opened(owner, hers).text
    assert "closest to <i>Grace</i>, with a score of 0.48" in opened(owner, near).text
    local.call("DELETE", f"people/{ada}")
    assert "closest" not in opened(owner, near).text


def test_todays_rules_do_not_rewrite_an_old_refusal(local, front):
    ada, owner = local.add("Ada"), local.owner()
    address = saw(front, "denied", "outside-hours", ada)
    before = opened(owner, address).select_one(".stack").text
    local.time.advance(hours=1)
    local.change(ada, revoked=True)
    owner.do(f"/doors/{front.id}/lock-down")
    assert opened(owner, address).select_one(".stack").text == before


def test_a_viewer_gets_no_snapshot_and_no_link_that_is_shut_to_them(local, front):
    local.call("PATCH", "settings", {"snapshots": True})
    address = saw(front, "denied", "unknown", snapshot=b"a face")
    assert opened(local.owner(), address).select("img[src^='/snapshots/']")
    page = opened(Login(local, "Vera", "viewer").browser, address)
    assert not page.select("img, a[href='/review']")


def test_an_erased_or_pruned_visit_has_a_calm_page(local, front):
    ada = local.add("Ada")
    old, hers = saw(front, "denied", "unknown"), saw(front, "granted", "face", ada)
    local.call("DELETE", f"people/{ada}")
    assert "Ada" not in local.owner().page(old)
    local.time.advance(days=91)
    pruning.prune(local.site)
    for address in (hers, old, f"/history/{2**70}"):
        response = local.owner().get(address)
        assert response.status_code == 404
        assert "This visit is not in History" in words_on(response.text)
