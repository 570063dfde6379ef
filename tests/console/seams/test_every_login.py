"""One-time codes and tokens' ends, through restores and slow clocks, beside a plain model."""

import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from argon2 import PasswordHasher
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from console.seams.runs import lengths, run
from consoles import secret_on
from facevote_console.auth import passwords, second_factor
from facevote_console.site.core import TERMINAL
from in_process import InProcessConsole
from logins import RECOVERY_CODE, Login, is_signed_in
from restores import accept, back_up, restore

lifetimes = st.sampled_from([1, 3, 30])  # in days


def has_codes(machine):
    return machine.mona.app is not None


class Logins(RuleBasedStateMachine):
    """Mona is a manager. Each restore has the replaced site as its witness."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.console = InProcessConsole(self.folder / "site")
        self.console.owner()
        self.mona = Login(self.console, "Mona").set_up()
        self.old_app, self.dead_codes = None, []  # the codes are recovery codes
        self.sign_in()
        self.ends = {}  # of each token's secret; None once it is replaced
        page = self.console.owner().form("/settings", "/settings/tokens").save(name="Pay", days=2)
        self.take_token(page, 2)
        self.back_up()

    def teardown(self):
        self.console.close()
        shutil.rmtree(self.folder)

    def sign_in(self):
        if self.mona.app:
            self.last_code = self.mona.code()
            assert self.mona.try_code(self.last_code)
        else:
            self.mona.browser = self.mona.give_password()

    def forget_the_app(self):
        self.old_app = self.mona.app
        self.dead_codes += self.mona.recovery_codes[:1]
        self.mona.app, self.mona.recovery_codes = None, []

    @rule()
    def set_up_codes_or_move_them(self):
        self.sign_in()
        if not self.mona.app:
            self.mona.set_up()
            return
        assert self.mona.change_codes("move").status_code == 303
        self.forget_the_app()
        self.mona.scan(self.mona.browser.page("/settings/codes"))

    @precondition(has_codes)
    @rule(by_herself=st.booleans())
    def end_codes(self, by_herself):
        if by_herself:
            self.sign_in()
            assert self.mona.change_codes("off").status_code == 303
        else:
            second_factor.reset(self.console.site, TERMINAL, self.mona.id)
            assert not is_signed_in(self.mona.browser)
        self.forget_the_app()

    @precondition(has_codes)
    @rule()
    def make_new_recovery_codes(self):
        self.sign_in()
        page = self.mona.browser.page(self.mona.change_codes("recovery").headers["location"])
        self.dead_codes += self.mona.recovery_codes[:1]
        self.mona.recovery_codes = RECOVERY_CODE.findall(page)

    @precondition(lambda self: self.mona.recovery_codes)
    @rule()
    def use_a_recovery_code(self):
        self.dead_codes.append(self.mona.recovery_codes.pop())
        assert self.mona.try_code(self.dead_codes[-1])

    def take_token(self, page, days):
        self.secret = secret_on(page)
        self.ends = dict.fromkeys(self.ends)
        self.ends[self.secret] = self.console.time.now + timedelta(days)

    def token_form(self):
        ((id,),) = self.console.sql("SELECT id FROM tokens WHERE name = 'Pay'")
        return self.console.owner().form("/settings", f"/settings/tokens/{id}")

    @rule(days=lifetimes)
    def renew_the_token(self, days):
        self.token_form().save(days=days)
        self.ends[self.secret] = self.console.time.now + timedelta(days)

    @rule(days=lifetimes)
    def replace_the_token(self, days):
        self.take_token(self.token_form().save(days=days, do="replace"), days)

    @rule(hours=st.sampled_from([7, 50]))
    def time_passes(self, hours):
        self.console.time.advance(hours=hours)

    @rule()
    def back_up(self):
        self.backup = back_up(self.console)

    @rule(accepts_all=st.booleans())
    def restore(self, accepts_all):
        restore(self.console, self.backup)
        if accepts_all:
            accept(self.console)

    @rule(restores=st.booleans())
    def a_power_cut_sets_the_clock_back_for_a_while(self, restores):
        clock = self.console.clock
        clock.known, clock.error = False, timedelta(days=-20)
        self.console.restart()
        if restores:
            restore(self.console, self.backup)
        self.only_the_living_token_works()
        clock.known, clock.error = True, timedelta()

    @invariant()
    def only_the_living_token_works(self):
        for secret, end in self.ends.items():
            is_alive = end is not None and self.console.time.now < end
            status = self.console.client(secret).get("people").status_code
            assert status == (200 if is_alive else 401)

    @invariant()
    def only_the_present_app_signs_in(self):
        """Fewer than five codes are tried, and a right one follows, so she never has to wait."""
        assert is_signed_in(self.mona.give_password()) == (self.mona.app is None)
        if self.mona.app:
            codes = [self.last_code, *self.dead_codes[-2:]]
            if self.old_app:
                codes.append(self.old_app.at(self.console.time.now + timedelta(seconds=30)))
            assert not any(map(self.mona.try_code, codes))
            self.sign_in()


@lengths(quick=2, slow=6)
def test_no_ended_code_or_token_works_again(examples, monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))
    run(Logins, examples, steps=10)
