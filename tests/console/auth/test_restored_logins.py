"""A restore drops no second factor, and revives no secret that has ended."""

import shutil

import pytest

from consoles import PASSWORD, Browser, secret_on
from facevote_console.auth import accounts, second_factor
from facevote_console.site.core import TERMINAL
from logins import Login, is_signed_in
from restores import WITNESSES, accept, back_up, restore

pytestmark = pytest.mark.slow  # each starts a console twice


def make_token(local, browser, name):
    page = browser.form("/settings", "/settings/tokens").save(name=name)
    ((id,),) = local.sql("SELECT id FROM tokens WHERE name = ?", name)
    return local.client(secret_on(page)), f"/settings/tokens/{id}"


def test_codes_and_the_requirement_from_after_the_backup_stay(local):
    olga, mona = Login(local, "Olga", "owner"), Login(local, "Mona")
    backup = back_up(local)
    olga.set_up().browser.form("/settings", "/settings/require-codes").save()
    restore(local, backup)
    accept(local)
    assert not is_signed_in(olga.give_password())
    assert olga.try_code(olga.code())
    assert mona.give_password().get("/").headers["location"] == "/settings/codes"


def test_no_old_secret_and_no_used_code_comes_back(local, olga, mona):
    backup, old_app = back_up(local), mona.app
    mona.change_codes("move")
    mona.scan(mona.browser.page("/settings/codes"))
    used = olga.recovery_codes[0], olga.code()
    assert all(map(olga.try_code, used))
    restore(local, backup)
    accept(local)
    assert not any(map(olga.try_code, used))
    assert olga.try_code(olga.recovery_codes[1])
    assert (mona.try_code(old_app.at(local.time.now)), mona.try_code(mona.code())) == (False, True)


def test_codes_that_were_reset_stay_reset(local, mona):
    backup = back_up(local)
    second_factor.reset(local.site, TERMINAL, mona.id)
    restore(local, backup)
    assert local.sql("SELECT code_secret FROM accounts") == [(None,)]


def test_after_a_lost_disk_the_app_works_and_no_recovery_code_does(local, olga):
    olga.browser.form("/settings", "/settings/require-codes").save()
    mona, backup = Login(local, "Mona"), back_up(local)
    assert olga.try_code(olga.recovery_codes[0])
    restore(local, backup, WITNESSES[1])
    assert not any(map(olga.try_code, olga.recovery_codes[:2]))
    assert not is_signed_in(mona.give_password())
    assert olga.try_code(olga.code())
    assert "Olga has no recovery codes" in olga.browser.page("/")


def test_a_backup_that_is_newer_than_the_site_keeps_its_codes_and_its_tokens_ends(local, tmp_path):
    olga = Login(local, "Olga", "owner")
    (short, renew), (leaked, replace) = (make_token(local, olga.browser, x) for x in "AB")
    local.close()
    shutil.copytree(local.root, tmp_path / "older")
    local.start()
    olga.set_up().browser.form("/settings", "/settings/require-codes").save()
    olga.browser.form("/settings", renew).save(days="1")
    olga.browser.form("/settings", replace).save(do="replace")
    backup = back_up(local)
    local.close()
    shutil.rmtree(local.root)
    (tmp_path / "older").rename(local.root)
    local.start()

    restore(local, backup)
    local.time.advance(days=2)
    assert not is_signed_in(olga.give_password())
    assert olga.try_code(olga.code())
    assert "Everyone must" in olga.browser.page("/settings")
    assert [client.get("people").status_code for client in (short, leaked)] == [401, 401]


@pytest.mark.parametrize("had_codes_in_the_backup", [False, True])
def test_a_removed_account_that_had_codes_comes_back_without_a_way_in(
    local, had_codes_in_the_backup
):
    local.owner()
    mona = Login(local, "Mona")
    backup = back_up(local)
    mona.set_up()
    if had_codes_in_the_backup:
        backup = back_up(local)
    accounts.remove_account(local.site, TERMINAL, mona.id)
    restore(local, backup)
    assert accept(local, "account").done == 1
    browser = Browser(local.url, local.transport)
    assert browser.submit("/sign-in", name="Mona", password=PASSWORD).status_code == 403
    assert is_signed_in(local.browser(local.link("Mona")))


@pytest.mark.parametrize("is_withdrawn", [False, True])
@pytest.mark.parametrize("typed", [{"days": "1"}, {"do": "replace"}], ids=["shortened", "replaced"])
def test_a_token_gets_back_neither_a_later_end_nor_an_old_secret(local, typed, is_withdrawn):
    owner = local.owner()
    client, action = make_token(local, owner, "Payroll")
    backup = back_up(local)
    owner.form("/settings", action).save(**typed)
    if is_withdrawn:
        owner.do(f"{action}/delete")
    restore(local, backup)
    accept(local)
    local.time.advance(days=2)
    assert client.get("people").status_code == 401


@pytest.mark.parametrize("witness", WITNESSES)
def test_a_restored_token_still_ends_with_its_maker(local, witness):
    local.owner()
    omar = Login(local, "Omar", "owner")
    client, _ = make_token(local, omar.browser, "Payroll")
    restore(local, back_up(local), witness)
    assert client.get("people").status_code == 200
    local.owner().do(f"/settings/accounts/{omar.id}", do="remove")
    assert client.get("people").status_code == 401
