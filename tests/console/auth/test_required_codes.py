"""What owners can do about others' one-time codes."""

from bs4 import BeautifulSoup

from consoles import Form, words_on
from logins import Login, is_signed_in
from support import run


def require(owner):
    return owner.browser.form("/settings", "/settings/require-codes").save()


def reset_form(owner):
    page = BeautifulSoup(owner.browser.page("/settings"), "html.parser")
    return Form(owner.browser, page.find("button", value="reset-codes").find_parent("form"))


def test_only_an_owner_who_uses_codes_can_require_them(local):
    olga = Login(local, "Olga", "owner")
    assert olga.browser.submit("/settings/require-codes").status_code == 409
    require(olga.set_up())
    assert local.get("changes", limit=1)[0]["kind"] == "codes-required"


def test_an_account_without_required_codes_can_only_set_them_up_or_sign_out(local, olga):
    mona = Login(local, "Mona")
    old_tab, other = mona.browser.form("/people/new", "/people"), mona.give_password()
    assert "Not yet set up by: Mona." in words_on(require(olga))

    assert old_tab.send(name="Eve", consent="1").status_code == 403
    assert local.get("people") == []
    for browser in (mona.browser, other):
        assert browser.get("/people").headers["location"] == "/settings/codes"
    assert local.browser(local.link("Mona")).get("/").headers["location"] == "/settings/codes"
    leaver, mona.browser = mona.give_password(), mona.give_password()
    assert leaver.get("/").headers["location"] == "/settings/codes"
    leaver.form("/settings/codes", "/sign-out").save()
    assert leaver.get("/").headers["location"] == "/sign-in"
    assert is_signed_in(mona.set_up().browser)


def test_required_codes_cannot_be_turned_off_and_the_code_is_not_spent(olga, mona):
    require(olga)
    assert mona.change_codes("off", code=mona.recovery_codes[0]).status_code == 409
    assert mona.try_code(mona.recovery_codes[0])


def test_an_old_page_lifts_no_later_requirement(local, olga):
    mona = Login(local, "Mona")
    require(olga)
    first, second = (olga.browser.form("/settings", "/settings/require-codes/lift") for _ in "12")
    first.save()
    assert is_signed_in(mona.browser)
    require(olga)
    assert second.send().status_code == 409
    assert not is_signed_in(mona.browser)


def test_an_owner_resets_someone_elses_codes_but_not_their_own(local, olga, mona):
    first, second, waiting = reset_form(olga), reset_form(olga), mona.give_password()
    first.save()
    (change,) = local.get("changes", limit=1)
    assert (change["kind"], change["subject_id"]) == ("codes-reset", mona.id)
    assert waiting.submit("/sign-in/code", code=mona.code()).status_code == 403
    assert not is_signed_in(mona.browser)

    mona.browser = mona.give_password()
    mona.set_up()
    assert second.send().status_code == 409
    own = olga.browser.post(f"/settings/accounts/{olga.id}", data=reset_form(olga).fields)
    assert own.status_code == 403
    assert not any(is_signed_in(each.give_password()) for each in (olga, mona))


def test_the_terminal_resets_a_locked_out_owners_codes_only_if_asked(local, olga):
    require(olga)
    run("recover", local.root)
    assert olga.try_code(olga.code())
    run("recover", local.root, "--reset-codes")
    assert "codes-reset" in [change["kind"] for change in local.get("changes", limit=2)]
    olga.browser = olga.give_password()
    assert olga.browser.get("/").headers["location"] == "/settings/codes"
    assert is_signed_in(olga.set_up().browser)
