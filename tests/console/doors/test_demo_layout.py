"""On the demo's Now, a visitor's button and the latest visit are in view together."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from facevote_console.web.request import ConsoleRequest

VISITORS = [
    *("Ada Moreno", "Ben Okafor", "Carl Weiss", "Dev Patel", "Emil Novak", "Finn Larsen"),
    *(
        "Ben Okafor, not turning",
        "A stranger",
        "A picture of Ada Moreno",
        "A cut-out of Ada Moreno",
    ),
]


@pytest.mark.needs("chromium")
def test_the_latest_visit_is_in_view_beside_every_button(local, front, owner, monkeypatch):
    def answer(route):
        response = owner.get(route.request.url)
        route.fulfill(body=response.content, content_type=response.headers.get("content-type"))

    def console(request):
        request.app.state.console.demo = SimpleNamespace(visitors=VISITORS)
        return request.app.state.console

    monkeypatch.setattr(ConsoleRequest, "console", property(console))
    front.saw("denied", "unknown")
    with sync_playwright() as playwright:
        options = {"args": ["--disable-background-networking", "--disable-component-update"]}
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), **options
        ).new_page()
        page.route("**/*", answer)
        for width, height in ((1280, 720), (360, 740)):
            page.set_viewport_size({"width": width, "height": height})
            page.goto(local.url)
            page.locator(".demo button").first.evaluate("button => button.scrollIntoView()")
            expect(page.locator(".demo button").last).to_be_in_viewport()
            expect(page.locator("#visits li").first).to_be_in_viewport(ratio=1)
