"""What an account made ends with it, and never outranks it."""

from datetime import timedelta

import pytest

from consoles import Browser, secret_on, words_on
from facevote_console.auth import accounts, links, sessions, tokens
from facevote_console.errors import Forbidden, NotFound
from facevote_console.site.core import TERMINAL, Actor


@pytest.fixture
def owner(local):
    return local.owner()


@pytest.fixture
def omar(local, owner):
    """A second owner."""
    accounts.add_account(local.site, TERMINAL, "Omar", "owner")
    (id,) = [each["id"] for each in accounts.every(local.site) if each["name"] == "Omar"]
    return Actor("Omar", "owner", id)


@pytest.fixture
def his_browser(local, omar):
    browser = Browser(local.url, local.transport)
    secret = sessions.begin_session(local.site, omar.account, "A test")
    browser.cookies.set(f"facevote-{local.site.id[:8]}", secret)
    return browser


def make_token(local, browser, role):
    page = browser.form("/settings", "/settings/tokens").save(name=f"A {role}", role=role)
    return local.client(secret_on(page))


def set_role(owner, account, role):
    owner.form("/settings", f"/settings/accounts/{account}").save(role=role)


def test_removing_an_owner_ends_their_tokens_and_no_others(local, owner, omar, his_browser):
    his, hers = make_token(local, his_browser, "owner"), make_token(local, owner, "owner")
    assert his.post("backup").status_code == 200
    assert "Their tokens end with it: A owner." in owner.page("/settings")

    owner.do(f"/settings/accounts/{omar.account}", do="remove")
    assert his.post("backup").status_code == 401
    assert his_browser.get("/").status_code == 303
    assert hers.get("settings").status_code == local.api.get("settings").status_code == 200
    assert [x["kind"] for x in local.get("changes", limit=2)] == ["token-ended", "account-removed"]


def test_a_demotion_lowers_tokens_for_good(local, owner, omar, his_browser):
    high, low = (make_token(local, his_browser, role) for role in ("owner", "viewer"))
    for role in ("manager", "owner"):
        set_role(owner, omar.account, role)
        assert high.post("backup").status_code == 403
        assert high.post("people", json={"name": role, "consent": True}).is_success
        assert low.post("people", json={"name": "Eve", "consent": True}).status_code == 403


def test_the_last_owner_stays_and_so_do_their_tokens(local, owner):
    token = make_token(local, owner, "owner")
    action = f"/settings/accounts/{accounts.every(local.site)[0]['id']}"
    assert owner.submit(action, do="remove").status_code == 409
    assert owner.form("/settings", action).send(role="viewer").status_code == 409
    assert token.get("settings").status_code == 200


@pytest.mark.parametrize(
    ("role", "left"),
    [(None, set()), ("viewer", set()), ("manager", {"enrol"}), ("owner", {"enrol", "password"})],
)
def test_links_end_with_the_right_to_make_them(local, owner, omar, his_browser, role, left):
    page = his_browser.form("/settings", "/settings/accounts").save(name="Spare", role="owner")
    secrets = {
        "password": secret_on(page).rpartition("/")[2],
        "enrol": links.make_link(local.site, "enrol", person=local.add("Ada"), by=omar),
    }
    if role:
        set_role(owner, omar.account, role)
    else:
        owner.do(f"/settings/accounts/{omar.account}", do="remove")
    for purpose, secret in secrets.items():
        if purpose in left:
            assert links.find_link(local.site, purpose, secret)["maker"] == omar.account
        else:
            with pytest.raises(NotFound):
                links.find_link(local.site, purpose, secret)


def test_a_request_that_was_on_its_way_during_a_demotion_makes_nothing(local, owner, omar):
    set_role(owner, omar.account, "manager")
    with pytest.raises(Forbidden):
        tokens.add_token(local.site, omar, "Late", "owner")
    with pytest.raises(Forbidden):
        accounts.add_account(local.site, omar, "Late", "owner")
    made = [*accounts.every(local.site), *tokens.every(local.site)]
    assert "Late" not in [each["name"] for each in made]


def test_an_old_form_gives_no_role_back(local, owner, omar):
    old = [owner.form("/settings", f"/settings/accounts/{omar.account}") for _ in range(2)]
    set_role(owner, omar.account, "viewer")
    old[0].save()
    refusal = old[1].send(role="manager")
    assert refusal.status_code == 409
    assert "“viewer”" in words_on(refusal.text) and "“manager”" in words_on(refusal.text)
    assert [each["role"] for each in accounts.every(local.site)] == ["owner", "viewer"]


def test_no_session_is_deleted_while_the_time_is_unknown(local, owner):
    local.clock.known, local.clock.error = False, timedelta(days=400)
    local.owner()
    local.clock.known, local.clock.error = True, timedelta()
    assert owner.get("/settings").status_code == 200


def test_a_token_that_does_not_work_is_not_taken_for_none(local):
    unknown, missing = local.client("withdrawn").get("people"), local.browser().get("/api/people")
    assert unknown.status_code == missing.status_code == 401
    assert "withdrawn or replaced" in unknown.text and "Send a token" in missing.text
