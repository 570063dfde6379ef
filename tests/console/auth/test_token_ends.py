"""Tokens end, show their last use, and are renewed or replaced."""

import time
from datetime import timedelta

import pytest

from consoles import secret_on, words_on
from logins import Login
from support import run


class Token:
    def __init__(self, local, owner, **typed):
        page = owner.form("/settings", "/settings/tokens").save(name="Payroll", **typed)
        self.client = local.client(secret_on(page))
        ((id,),) = local.sql("SELECT id FROM tokens WHERE name = 'Payroll'")
        self.action = f"/settings/tokens/{id}"

    def status(self):
        return self.client.get("people").status_code


@pytest.fixture
def token(local):
    return Token(local, local.owner(), days="30")


def words(local, path):
    return words_on(local.owner().page(path))


def test_a_token_lasts_a_year_unless_told_otherwise(local):
    token = Token(local, local.owner())
    local.time.advance(days=364)
    assert token.status() == 200
    local.time.advance(days=1)
    refusal = token.client.get("people")
    assert refusal.status_code == 401
    assert "ended at 2031-01-07 12:00" in refusal.json()["detail"]


def test_no_new_token_is_without_an_end(local):
    form = local.owner().form("/settings", "/settings/tokens")
    for days in ("0", "-1", "3651", "never", "9" * 15):
        assert form.send(name="Payroll", days=days).status_code == 400


@pytest.mark.parametrize(("options", "days"), [((), 365), (("--days", "7"), 7)])
def test_the_terminals_tokens_end_too(local, options, days):
    run("token", local.root, "--name", "Cron", *options)
    ((ends,),) = local.sql("SELECT ends FROM tokens WHERE name = 'Cron'")
    assert round((ends - time.time()) / 86400) == days


def test_now_warns_for_two_weeks_before_the_end_and_after_it(local, token):
    for days, said in ((15, None), (2, "ends on 6 Feb"), (14, "ended on 6 Feb"), (14, None)):
        local.time.advance(days=days)
        now = words(local, "/")
        assert f"“Payroll” {said}" in now if said else "Payroll" not in now


def test_a_token_from_before_has_no_end_until_it_is_renewed(local, token):
    local.sql("UPDATE tokens SET ends = NULL WHERE name = 'Payroll'")
    local.time.advance(days=5000)
    assert token.status() == 200
    assert "It has no end" in words(local, "/settings")
    local.owner().form("/settings", token.action).save(days="1")
    local.time.advance(days=1)
    assert token.status() == 401


def test_the_last_use_is_shown_and_costs_few_writes_and_no_change(local, token):
    assert "no use recorded" in words(local, "/settings")
    commits, number = [], local.site.db.fact("number")
    local.site.db.after_commit.append(lambda: commits.append(1))
    for _ in range(12):
        assert token.status() == 200
        local.time.advance(minutes=1)
    assert (len(commits), local.site.db.fact("number")) == (2, number)
    assert "last used today 12:06" in words(local, "/settings")


@pytest.mark.parametrize("witness", ["a call", "a sign-in"])
def test_a_clock_that_is_set_back_by_a_power_cut_revives_no_token(local, token, witness):
    local.time.advance(days=31)
    if witness == "a call":
        token.status()
    else:
        local.owner()
    local.clock.known, local.clock.error = False, timedelta(days=-20)
    local.restart()
    assert "time is unknown" in token.client.get("people").json()["detail"]
    assert local.api.get("people").status_code == 200


def test_a_clock_that_ran_ahead_ends_no_token_for_good(local, token):
    local.clock.error = timedelta(days=400)
    assert token.status() == 401
    local.clock.error = timedelta()
    assert token.status() == 200
    local.clock.known = False
    assert token.status() == 200


def test_renewing_keeps_the_secret_and_an_old_page_renews_nothing(local, token):
    local.time.advance(days=31)
    first, second = (local.owner().form("/settings", token.action) for _ in "12")
    first.save(days="1")
    assert token.status() == 200
    assert local.get("changes", limit=1)[0]["kind"] == "token-renewed"
    assert second.send().status_code == 409
    local.time.advance(days=1)
    assert token.status() == 401


def test_a_replaced_token_stops_and_the_new_one_ends_with_whoever_saw_it(local, token):
    omar = Login(local, "Omar", "owner")
    new = local.client(secret_on(omar.browser.form("/settings", token.action).save(do="replace")))
    assert (token.status(), new.get("people").status_code) == (401, 200)
    assert new.get("settings").status_code == 403
    local.owner().do(f"/settings/accounts/{omar.id}", do="remove")
    assert new.get("people").status_code == 401
