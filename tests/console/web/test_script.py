"""What the pages' script and stylesheet do for every page."""

import re
import time
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from browsing import DESK, inspect, press, sees, sign_in_as_first_owner
from consoles import ScriptedDoor
from facevote_access.protocol import Status
from support import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}}


@pytest.fixture
def page(console, open_page):
    page = open_page(DESK)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    sees(page, "Three steps")
    return page


def test_double_clicks_and_lost_answers_act_once(console, page):
    ada = console.add("Ada")
    page.goto(f"{console.url}/people/{ada}")
    before = len(console.get("changes"))
    page.get_by_role("button", name="Make a PIN").dblclick()
    expect(page.get_by_label("PIN", exact=True)).to_be_visible()
    assert len(console.get("changes")) == before + 1

    # A slow second click lands on the button that has taken the first one's place.
    press(page, "Revoke")
    sees(page, "Revoked")
    page.locator("form[action$='/revoke'] button").dispatch_event("click", {"detail": 2})
    assert page.locator("form[aria-busy]").count() == 0 and console.get(f"people/{ada}")["revoked"]

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    console.call("POST", "doors", {"name": "Front"})
    page.goto(f"{console.url}/passes")
    page.route("**/passes", lose_the_answer, times=1)
    page.get_by_label("Name", exact=True).fill("Gus")
    press(page, "Make the pass")
    sees(page, "did not answer")
    press(page, "Make the pass")
    expect(page.locator(".ticket")).to_be_visible()
    assert len(console.get("passes")) == 1


def test_a_button_on_an_open_page_can_be_used_again(console, page, tmp_path):
    door = ScriptedDoor(console, tmp_path / "front")

    def answered(name, action, confirm):
        door.poll(allows_unlock=True)
        with page.expect_response(f"**/{action}") as answer:
            press(page, name, confirm)
        assert answer.value.ok
        expect(page.locator("form[aria-busy]")).to_have_count(0)

    status = Status("live", "0.2.0", time.time(), has_lock=True, allows_unlock=True)
    door.poll(allows_unlock=True)
    page.reload()
    for _ in range(2):
        answered("Unlock", "unlock", True)
        assert len(door.syncer.client.wait(status, "", None, hold=False).commands) == 1
    for _ in range(2):
        answered("Lock down", "lock-down", True)
        assert console.get(f"doors/{door.id}")["locked_down"]
        answered("Lift", "lock-down", False)
        assert not console.get(f"doors/{door.id}")["locked_down"]


def test_a_refusal_outlives_the_button_that_caused_it(console, page, tmp_path):
    door = ScriptedDoor(console, tmp_path / "front")
    door.poll(allows_unlock=True)
    page.reload()
    press(page, "Unlock")
    console.call("PATCH", f"doors/{door.id}", {"locked_down": True})
    page.locator("dialog .primary").click()
    expect(page.get_by_role("button", name="Unlock")).to_have_count(0)
    sees(page, "Lift that first")


def test_a_confirmed_form_leaves_within_the_click_and_shows_it(console, page, tmp_path):
    door = ScriptedDoor(console, tmp_path / "front")
    door.poll()
    page.reload()
    press(page, "Lock down")
    seen = page.evaluate("""() => {
      const real = fetch, sent = [];
      window.fetch = (address, options) => (sent.push(options.keepalive), real(address, options));
      document.querySelector("dialog .primary").click();
      const seen = [[...sent], document.querySelector("form[aria-busy] .working").innerText];
      location.assign("/people");
      return seen;
    }""")
    assert seen == [[True], "Sending…"]
    wait_until(lambda: console.get(f"doors/{door.id}")["locked_down"])


def test_a_late_refresh_changes_nothing_under_an_open_question(console, page, tmp_path):
    door = ScriptedDoor(console, tmp_path / "front")
    door.poll()
    page.reload()
    press(page, "Lock down")
    console.call("PATCH", f"doors/{door.id}", {"locked_down": True})
    page.evaluate("async () => (await import('/static/live.js')).refresh()")
    assert page.locator("[name=lift]").count() == 0
    press(page, "Cancel")
    expect(page.locator("[name=lift]")).to_have_count(1)


def test_erasing_is_confirmed_in_red_and_a_first_backup_shows(console, page):
    page.goto(f"{console.url}/people/{console.add('Ada')}")
    opener = page.get_by_role("button", name=re.compile("^Erase"))
    red = opener.evaluate("button => getComputedStyle(button).color")
    opener.click()
    expect(page.locator("dialog .primary")).to_have_css("background-color", red)
    inspect(page)

    page.goto(f"{console.url}/settings")
    sees(page, "None has been made yet")
    page.get_by_label("Time zone").evaluate("field => field.dataset.same = 'yes'")
    with page.expect_download():
        press(page, "Download a backup")
    expect(page.locator("main")).not_to_contain_text("None has been made yet")
    expect(page.get_by_label("Time zone")).to_have_attribute("data-same", "yes")


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_live_list_keeps_what_is_typed_with_the_item_it_was_typed_for(console, page, has_ids):
    items, frame = ["a", "b"], page.request.get(f"{console.url}/people").text()

    def item(name):
        fields = f'<input type="hidden" name="item" value="{name}"><input name="text">'
        form = f'<form method="post">{fields}<input type="checkbox"></form>'
        return f"<li {f'id={name}' if has_ids else ''}><b>{name}</b>{form}</li>\n"

    def serve_list(route):
        live = (
            f'<div id="list" data-live="50"><div><ul>{"".join(map(item, items))}</ul></div></div>'
        )
        route.fulfill(content_type="text/html", body=frame.replace("</main>", f"{live}</main>"))

    def row(name):
        return page.locator("#list li", has=page.locator("b", has_text=name))

    page.route("**/list", serve_list)
    page.goto(f"{console.url}/list")
    row("a").get_by_role("checkbox").check()
    row("b").get_by_role("textbox").fill("Ada")
    for served, shown in (("cab", "cab"), ("bdca", "bdca"), ("ab", "ab"), ("e", "abe")):
        items[:] = served
        expect(page.locator("#list b")).to_have_text([*shown])
        expect(row("a").get_by_role("checkbox")).to_be_checked()
        expect(row("b").get_by_role("textbox")).to_have_value("Ada")
        expect(row("b").get_by_role("textbox")).to_be_focused()
        assert page.locator("#list [name=item]").evaluate_all("x => x.map(y => y.value)") == [
            *shown
        ]
    row("a").get_by_role("checkbox").uncheck()
    row("b").get_by_role("textbox").clear()
    expect(page.locator("#list b")).to_have_text(["e"])


BROKEN_WORDS = """selector => [...document.querySelectorAll(selector)].flatMap(element => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), broken = [];
  const box = element.getBoundingClientRect();
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    const lines = range.getClientRects();
    if (lines.length > 1 || lines[0]?.right > box.right + 1) broken.push(word[0]);
  }
  return broken;
})"""


def test_on_a_small_phone_words_stay_whole_and_labels_apart(console, page, tmp_path):
    door, ada = ScriptedDoor(console, tmp_path / "front"), console.add("Konstantina Featherstone")
    for code in ("unknown", "outside-hours", "spoof", "revoked", "no-turn"):
        door.saw("denied", code, None if code == "unknown" else ada)
    console.change(ada, revoked=True)
    wait_until(lambda: len(console.get("events", event="denied")) == 5)
    page.set_viewport_size(SMALL_PHONE["viewport"])
    for path in ("/", "/people", f"/people/{ada}", "/history", f"/doors/{door.id}"):
        page.goto(console.url + path)
        assert page.locator(".pill").count()
        assert page.evaluate(BROKEN_WORDS, ".pill, .rows .grow > *, .side nav a") == [], path
        inspect(page)
    labels = [each.bounding_box() for each in page.locator(".side nav span").all()]
    assert all(b["x"] - a["x"] - a["width"] >= 5 for a, b in pairwise(labels))
    assert labels[-1]["x"] + labels[-1]["width"] <= 320
