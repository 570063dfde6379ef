"""The page of a visit."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from consoles import words_on
from facevote_access.decide import REASONS
from facevote_console.history import pruning
from facevote_console.history.explanations import PLACES, REFUSALS
from facevote_console.history.labels import CAUSES
from in_process_door import InProcessDoor
from logins import Login

ROOT = Path(__file__).parents[3]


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


def test_every_refusal_has_words_and_a_place():
    sources = [*ROOT.glob("access/**/*.py"), *ROOT.glob("device/**/*.py")]
    code = "".join(path.read_text() for path in sources)
    in_code = re.findall(r'(?:Event\(\s*"denied",|_refusal\()\s*"([a-z-]+)"', code)
    manual = (ROOT / "docs/symptoms.md").read_text()
    tables = manual[manual.index("## A face is refused") : manual.index("## A fault")]
    in_manual = re.findall(r"`([a-z-]+)`", " ".join(re.findall(r"(?m)^\| (.*?) \|", tables)))
    assert in_code
    assert {*CAUSES, *REASONS, *in_code, *in_manual} - {"many-refusals"} == set(REFUSALS)
    assert {name for each in REFUSALS.values() for name in each.places} == set(PLACES)


@pytest.mark.parametrize("is_named", [False, True])
def test_every_refusals_links_lead_somewhere(local, front, is_named):
    ada, owner, links = local.add("Ada") if is_named else None, local.owner(), set()
    for code in (*REFUSALS, "from-the-future"):
        page = opened(owner, saw(front, "denied", code, ada, after=200))
        assert code not in REFUSALS or REFUSALS[code].why in page.text
        assert page.select("[aria-labelledby=remedy] .button"), code
        links |= {link["href"] for link in page.select("[aria-labelledby=remedy] a")}
    for link in links:
        address, _, part = link.partition("#")
        assert f'id="{part or "main"}"' in owner.page(address), link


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

    def listed(address):
        return [x["id"].replace("event-", "/history/") for x in opened(owner, address)("li")]

    assert listed(hers[0]) == listed(hers[1]) == hers
    assert listed(stranger) == [stranger]
    for address in ("/", "/history"):
        assert opened(owner, address).find("a", href=hers[0]).text == "Refused"


def test_todays_rules_do_not_rewrite_an_old_refusal(local, front):
    ada, owner = local.add("Ada"), local.owner()
    address = saw(front, "denied", "outside-hours", ada)
    before = opened(owner, address).text
    local.change(ada, revoked=True)
    owner.do(f"/doors/{front.id}/lock-down")
    assert opened(owner, address).text == before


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
