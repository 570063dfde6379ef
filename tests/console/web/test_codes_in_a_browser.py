import io
import time

import pyotp
import pytest
import zxingcpp
from PIL import Image

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner
from consoles import PASSWORD

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


def sign_in_again(page, code):
    page.get_by_role("button", name="Sign out").locator("visible=true").click()
    page.get_by_label("Name").fill("Olga")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    sees(page, "Your code")
    inspect(page)
    page.get_by_label("The code from your app").fill(code)
    press(page, "Sign in")


@pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])
def test_an_owner_scans_the_qr_code_and_signs_in_with_it(console, open_page, screen):
    page = open_page(screen)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    go(page, "Settings")
    page.get_by_role("link", name="Set up yours").click()
    page.get_by_label("Your password").fill(PASSWORD)
    press(page, "Continue")
    picture = page.get_by_role("img", name="QR code").screenshot()
    (found,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(picture)))
    app, start = pyotp.parse_uri(found.text), time.time()
    assert (app.issuer, app.name) == ("facevote", "Olga")
    page.get_by_label("The six digits").fill(first := app.at(start))
    press(page, "Turn them on")
    sees(page, "Your recovery codes")
    inspect(page)
    assert len(page.locator(".secret code").all_inner_texts()) == 10
    page.get_by_role("link", name="I have kept them").click()
    sees(page, "You have 10 recovery codes left")
    inspect(page)

    sign_in_again(page, first)
    page.get_by_role("alert").filter(has_text="That code").wait_for()
    page.get_by_label("The code from your app").fill(app.at(time.time() + 30))
    press(page, "Sign in")
    go(page, "Settings")
    press(page, "Require them of everyone")
    sees(page, "Everyone must")
