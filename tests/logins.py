"""Someone with an account and an authenticator app, at a console that runs in this process."""

import re

import pyotp

from consoles import PASSWORD, Browser, secret_on
from facevote_console.auth import accounts
from facevote_console.site.core import TERMINAL

RECOVERY_CODE = re.compile(r"<code>(\w{4}-\w{4}-\w{4}-\w{4})</code>")


def is_signed_in(browser):
    return browser.get("/people").status_code == 200


class Login:
    """It makes the account, and signs `browser` in."""

    def __init__(self, console, name, role="manager"):
        self.console, self.name, self.app, self.recovery_codes = console, name, None, []
        link = accounts.add_account(console.site, TERMINAL, name, role)
        self.browser = console.browser(f"/welcome/{link}")
        ((self.id,),) = console.sql("SELECT id FROM accounts WHERE name = ?", name)

    def code(self):
        """Wait for the app's next code. The phone's clock is right."""
        self.console.time.advance(seconds=30)
        return self.app.at(self.console.time.now)

    def wrong_code(self):
        near = [self.app.at(self.console.clock.stamp() + seconds) for seconds in (-30, 0, 30)]
        return next(code for code in ("000000", "111111", "222222", "333333") if code not in near)

    def set_up(self):
        form = self.browser.form("/settings/codes", "/settings/codes/begin")
        return self.scan(form.save(password=PASSWORD))

    def scan(self, page):
        self.app = pyotp.TOTP(secret_on(page).replace(" ", ""))
        page = self.browser.form("/settings/codes").save(code=self.code())
        self.recovery_codes = RECOVERY_CODE.findall(page)
        return self

    def change_codes(self, do, **typed):
        typed = {"password": PASSWORD, "code": self.code(), **typed}
        return self.browser.form("/settings/account", "/settings/codes/change").send(do=do, **typed)

    def give_password(self):
        """Return a new browser that has given the password."""
        browser = Browser(self.console.url, self.console.transport)
        assert browser.submit("/sign-in", name=self.name, password=PASSWORD).status_code == 303
        return browser

    def try_code(self, code):
        """Say whether the password and this code sign in. If so, `browser` is that browser."""
        browser = self.give_password()
        browser.submit("/sign-in/code", code=code)
        if not is_signed_in(browser):
            return False
        self.browser = browser
        return True
