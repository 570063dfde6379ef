"""A live door's picture, on a phone."""

import signal
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from browsing import PHONE, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA, Cable, frames, traces

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

SET_HIDDEN = """(isHidden) => {
  Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
JPEG = b"\xff\xd8\xff\xe0\x00\x10JFIF"


@pytest.fixture
def cable(console):
    with closing(Cable(console.port)) as between:
        yield between


@pytest.fixture
def door(console, ada, cable, tmp_path):
    with console.pair(tmp_path / "front", url=cable.url) as running:
        yield running.sync()


@pytest.fixture
def page(console, door, open_page):
    page = open_page(PHONE)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    press(page, "Live picture")
    is_live(page)
    return page


def is_live(page):
    expect(page.get_by_role("img", name="The live picture of Front door")).to_be_visible()


def is_blank(page, words):
    expect(page.locator("live-picture")).to_contain_text(words)
    assert page.locator("live-picture canvas").evaluate("canvas => canvas.width") == 0


def test_it_moves_is_not_stored_and_lets_a_member_in(console, door, page):
    stored = traces(console.root.parent, JPEG)
    drawn = "document.querySelector('canvas').toDataURL()"
    seen = set()
    while len(seen) < 4:
        is_live(page)
        seen.add(page.evaluate(drawn))
    assert door.visit(ADA) == "Ada Quillfeather"
    inspect(page)
    assert traces(console.root.parent, JPEG) == stored
    press(page, "Lock down", confirm=True)
    sees(page, "Locked down")
    assert len([x for x in console.get("changes") if "live picture" in x["what"]]) == 1
    page.get_by_role("link", name="Let in").click()
    sees(page, "The door recognised their face")
    inspect(page)


def test_it_is_blanked_whenever_pictures_stop_and_comes_back(door, cable, page):
    page.get_by_role("link", name="Front door").first.click()  # where notes come and go above it
    expect(page.get_by_role("heading", level=1)).to_have_text("Front door")
    page.wait_for_load_state()
    press(page, "Live picture")
    is_live(page)
    for showing, words in ((frames(None)[:1], "frozen"), (None, "gives no picture")):
        door.camera.showing = showing
        is_blank(page, words)
        door.camera.showing = frames(None)
        is_live(page)

    door.child.send_signal(signal.SIGSTOP)
    is_blank(page, "not connected")
    door.child.send_signal(signal.SIGCONT)
    is_live(page)

    cable.delay = 1.6  # pictures still come, but none can be shown to be new
    is_blank(page, "No picture is coming")
    cable.delay = 0
    is_live(page)

    page.context.set_offline(True)
    is_blank(page, "The console does not answer")
    page.context.set_offline(False)
    is_live(page)


def test_a_hidden_tab_asks_for_nothing_and_signing_out_ends_it(console, door, page):
    page.goto(f"{console.url}/doors/{door.id}/answer")  # where it starts by itself
    is_live(page)
    page.evaluate(SET_HIDDEN, True)
    is_blank(page, "Waiting")
    page.wait_for_timeout(500)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.wait_for_timeout(1000)
    assert asked == []
    page.evaluate(SET_HIDDEN, False)
    is_live(page)

    # A device that has slept finds its calendar far ahead, and no answer yet.
    page.route("**/picture*", lambda route: None)
    page.wait_for_timeout(200)
    page.clock.set_system_time(time.time() + 3600)
    page.wait_for_timeout(300)
    is_blank(page, "")
    page.unroute_all(behavior="ignoreErrors")
    is_live(page)

    console.sql("DELETE FROM sessions")
    is_blank(page, "You are signed out.")
