"""Setting up one-time codes, and signing in with them."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyotp
import pytest

from consoles import PASSWORD, Browser, secret_on, words_on
from facevote_console.auth import app_codes
from logins import RECOVERY_CODE, Login, is_signed_in


def kinds(local, count=1):
    return [change["kind"] for change in local.get("changes", limit=count)]


def status_of(browser, code):
    return browser.submit("/sign-in/code", code=code).status_code


def test_setting_up_needs_the_password_and_a_code_and_ends_other_sessions(local):
    mona = Login(local, "Mona")
    other, begin = (
        mona.give_password(),
        mona.browser.form("/settings/codes", "/settings/codes/begin"),
    )
    assert begin.send(password="not her password").status_code == 403
    assert mona.browser.submit("/settings/codes", code="123456").status_code == 409
    page = begin.save(password=PASSWORD)
    mona.app = pyotp.TOTP(secret_on(page).replace(" ", ""))
    assert "data-copy" not in other.page("/settings/codes")
    assert mona.browser.form("/settings/codes").send(code=mona.wrong_code()).status_code == 403
    assert is_signed_in(mona.give_password())

    mona.scan(mona.browser.page("/settings/codes"))
    assert (is_signed_in(mona.browser), is_signed_in(other)) == (True, False)
    assert not is_signed_in(mona.give_password())
    assert not mona.try_code(mona.app.at(local.time.now))  # it was used to set them up
    assert mona.try_code(mona.code())
    assert kinds(local) == ["codes-set-up"]
    assert mona.app.secret not in str(local.get("changes")) + mona.browser.page("/settings")
    assert mona.browser.submit("/settings/codes/begin", password=PASSWORD).status_code == 409


def test_a_qr_code_that_was_left_on_a_screen_stops_working(local):
    mona = Login(local, "Mona")
    app = pyotp.TOTP(
        secret_on(mona.browser.do("/settings/codes/begin", password=PASSWORD)).replace(" ", "")
    )
    form = mona.browser.form("/settings/codes")
    local.time.advance(minutes=31)
    assert form.send(code=app.at(local.time.now)).status_code == 409
    assert "data-copy" not in mona.browser.page("/settings/codes")


def test_a_code_may_have_spaces_and_leads_to_the_page_that_was_wanted(local, mona):
    browser, code = Browser(local.url, local.transport), mona.code()
    asked = browser.submit("/sign-in", name="mona", password=PASSWORD, next="/people?q=a")
    form = browser.form(asked.headers["location"], "/sign-in/code")
    assert form.send(code=f" {code[:3]}\u00a0{code[3:]} ").headers["location"] == "/people?q=a"
    assert status_of(browser, mona.code()) == 403  # the password counts once


def test_what_is_no_code_is_refused(mona):
    browser = mona.give_password()
    for typed in ("", " ", "é" * 6, "١٢٣٤٥٦", "1" * 5000, "\0"):
        assert status_of(browser, typed) in (400, 403)
    assert not is_signed_in(browser)


@pytest.mark.parametrize("is_recovery", [False, True])
def test_a_code_works_once_even_from_several_browsers_at_once(mona, is_recovery):
    code = mona.recovery_codes[0] if is_recovery else mona.code()
    browsers = [mona.give_password() for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        statuses = sorted(pool.map(lambda browser: status_of(browser, code), browsers))
    assert statuses == [303, 403, 403, 403]
    assert sum(map(is_signed_in, browsers)) == 1


def test_a_password_counts_for_ten_minutes_and_until_it_is_changed(local, mona):
    late = mona.give_password()
    local.time.advance(minutes=11)
    assert status_of(late, mona.code()) == 403
    assert late.get("/sign-in/code").headers["location"] == "/sign-in"
    thief = mona.give_password()
    mona.browser.do("/settings/password", old_password=PASSWORD, password="eight green gates")
    assert status_of(thief, mona.code()) == 403


def test_guesses_are_limited_through_a_restart_a_password_and_a_link(local, mona):
    statuses = [status_of(mona.give_password(), mona.wrong_code()) for _ in range(6)]
    assert statuses == [403] * 5 + [429]
    local.restart()
    assert status_of(local.browser(local.link("Mona")), mona.code()) == 429
    assert "password of Mona" in local.owner().page("/")

    local.time.advance(minutes=15)
    browser = mona.give_password()
    assert [status_of(browser, mona.wrong_code()) for _ in range(6)] == statuses
    local.time.advance(minutes=16)
    assert not mona.try_code(mona.code())  # the second wait is longer
    local.time.advance(minutes=15)
    assert mona.try_code(mona.code())
    assert "password of Mona" not in local.owner().page("/")


def test_a_recovery_code_gets_its_owner_past_someone_elses_guesses(mona):
    thief = mona.give_password()
    assert [status_of(thief, "aaaa-bbbb-cccc-dddd") for _ in range(6)][-1] == 429
    assert mona.try_code(mona.recovery_codes[0])


def test_recovery_codes_are_shown_once_stored_as_hashes_and_made_anew(local, mona):
    old = mona.recovery_codes
    assert len(set(old)) == 10
    assert not RECOVERY_CODE.search(mona.browser.page("/settings/account"))
    stored = b"".join(path.read_bytes() for path in local.root.glob("site.sqlite*"))
    assert not any(x.encode() in stored or x.replace("-", "").encode() in stored for x in old)

    for code in old[:6]:
        assert mona.try_code(code.upper().replace("-", " "))
    assert not mona.try_code(old[0])
    assert kinds(local) == ["recovery-code-used"]
    assert "3 recovery codes left" in mona.give_password().do("/sign-in/code", code=old[6])
    assert "Make new ones" in mona.browser.page("/settings")

    assert mona.change_codes("recovery").status_code == 303
    new = RECOVERY_CODE.findall(mona.browser.page("/settings/account"))
    assert kinds(local) == ["recovery-codes-made"]
    assert (mona.try_code(old[9]), mona.try_code(new[0])) == (False, True)


@pytest.mark.parametrize("do", ["off", "move", "recovery"])
def test_changing_codes_needs_the_password_and_a_code(local, mona, do):
    refusal = mona.change_codes(do, password="not her password", code=mona.recovery_codes[0])
    assert refusal.status_code == 403
    assert mona.recovery_codes[0] not in refusal.text
    assert mona.change_codes(do, code="").status_code == 400
    statuses = [mona.change_codes(do, code="no code").status_code for _ in range(6)]
    assert statuses == [403] * 5 + [429]
    assert kinds(local) == ["codes-set-up"]


def test_codes_are_turned_off(local, mona):
    assert mona.change_codes("off").status_code == 303
    assert kinds(local) == ["codes-turned-off"]
    assert is_signed_in(mona.give_password())
    old = mona.recovery_codes[0]
    assert not mona.set_up().try_code(old)


def test_the_old_phone_works_until_the_new_one_has_given_a_code(local, mona):
    old, browser = mona.app, mona.browser
    mona.change_codes("move")
    assert mona.try_code(mona.code())
    mona.browser = browser
    mona.scan(browser.page("/settings/codes"))
    assert kinds(local) == ["codes-moved"]
    local.time.advance(minutes=1)
    assert (mona.try_code(old.at(local.time.now)), mona.try_code(mona.code())) == (False, True)


def test_a_password_link_does_not_step_round_the_code(local, mona):
    browser = local.browser(local.link("Mona"))
    assert not is_signed_in(browser)
    browser.do("/sign-in/code", code=mona.code())
    assert is_signed_in(browser)


def test_a_wrong_clock_is_named_and_a_recovery_code_works(local, mona):
    local.clock.known, local.clock.error = False, timedelta(hours=-3)
    browser = mona.give_password()
    assert "time is unknown" in browser.page("/sign-in/code")
    refusal = browser.submit("/sign-in/code", code=mona.code())
    assert "09:01 on 2030-01-07 (UTC), and may be wrong" in words_on(refusal.text)
    assert mona.try_code(mona.recovery_codes[0])


def test_the_clock_is_not_blamed_for_a_used_recovery_code(mona):
    code = mona.recovery_codes[0]
    assert mona.try_code(code)
    refusal = mona.give_password().submit("/sign-in/code", code=code)
    assert refusal.status_code == 403 and "used or ended" in words_on(refusal.text)
    assert "clock reads" not in words_on(refusal.text)


def test_a_clock_that_ran_ahead_locks_nobody_out_and_one_set_back_revives_no_code(local, mona):
    used = mona.code()
    assert mona.try_code(used)
    local.clock.error = timedelta(days=400)
    assert mona.try_code(mona.app.at(local.clock.now()))
    browser = mona.give_password()
    assert [status_of(browser, mona.wrong_code()) for _ in range(6)][-1] == 429
    local.clock.error = timedelta()
    assert not mona.try_code(used)
    assert mona.try_code(mona.code())


def test_the_codes_are_those_of_the_standard():
    secret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"  # RFC 6238, appendix B
    assert app_codes.step_of(secret, "081804", 1111111109) == 0x23523EC
    assert app_codes.step_of(secret, "081804", 1111111109 + 30) == 0x23523EC
    assert app_codes.step_of(secret, "081804", 1111111109 + 60) is None
    assert app_codes.step_of(secret, "081804", 0) is None


@pytest.mark.parametrize("name", ["Olga", "Front: desk / 1", "Zoë & Ann?#%"])
def test_an_app_can_read_the_address_of_any_account(name):
    secret = app_codes.new_secret()
    assert pyotp.parse_uri(app_codes.address(secret, name)).secret == secret


def test_however_a_clock_jumps_no_step_counts_twice():
    generator = random.Random(1)
    for _ in range(50):
        step, used, accepted = 1000, [], []
        for _ in range(app_codes.REMEMBERED):
            step += generator.choice([-20, -1, 0, 1, 1, 2, 20])
            if not app_codes.is_spent(step, used):
                used, accepted = app_codes.with_step(used, step), [*accepted, step]
        assert len(accepted) == len(set(accepted)) > 10
