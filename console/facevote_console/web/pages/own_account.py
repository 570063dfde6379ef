"""One's own account: its password, its one-time codes and its sessions."""

from litestar.params import FromPath

from facevote_console.auth import (
    accounts,
    app_codes,
    passwords,
    recovery_codes,
    requirement,
    second_factor,
    sessions,
)
from facevote_console.errors import Refused
from facevote_console.web.pages.entry import browser, signed_in
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ACCOUNT_PAGE, CODES_PAGE, ConsoleRequest
from facevote_console.web.routes import action, page


def show_account(request: ConsoleRequest) -> Page:
    site, actor = request.site, request.actor
    return show(
        request,
        "account",
        account=accounts.own(site, actor),
        few=recovery_codes.FEW,
        is_required=requirement.is_required(site),
        sessions=[x for x in sessions.visible_to(site, actor) if x["account"] == actor.account],
    )


@page(ACCOUNT_PAGE, "viewer")
def account_page(request: ConsoleRequest) -> Page:
    return show_account(request)


@action("/settings/password", "viewer")
def change_password(request: ConsoleRequest) -> Page:
    typed = request.text("old_password"), request.text("password")
    secret = passwords.change_password(
        request.site, request.actor, *typed, request.address, browser(request)
    )
    request.state.actor = sessions.session_actor(request.site, secret, False)
    message = "Your password is changed, and your other sessions have ended."
    return signed_in(request, done(request, ACCOUNT_PAGE, message), secret)


@action("/settings/sessions/{id:str}/end", "viewer")
def end_session(request: ConsoleRequest, id: FromPath[str]) -> Page:
    sessions.end_session(request.site, request.actor, id)
    back = ACCOUNT_PAGE if request.text("back") == ACCOUNT_PAGE else "/settings"
    return done(request, back, "That session has ended.")


@page(CODES_PAGE, "viewer", works_without_codes=True)
def codes_page(request: ConsoleRequest) -> Page:
    site, actor = request.site, request.actor
    secret, has_codes = (
        second_factor.offered_secret(site, actor),
        accounts.own(site, actor)["has_codes"],
    )
    if has_codes and not secret:
        return done(request, ACCOUNT_PAGE)
    return show(
        request,
        "codes",
        secret=secret,
        address=secret and app_codes.address(secret, actor.name),
        has_codes=has_codes,
        must_set_up=requirement.is_required(site) and not has_codes,
        is_time_known=site.clock.is_known(),
        now=site.clock.now(),
    )


@action("/settings/codes/begin", "viewer", works_without_codes=True)
def begin_setup(request: ConsoleRequest) -> Page:
    password = request.text("password")
    second_factor.begin_setup(request.site, request.actor, password, request.address)
    return done(request, CODES_PAGE)


@action(CODES_PAGE, "viewer", works_without_codes=True)
def finish_setup(request: ConsoleRequest) -> Page:
    codes = second_factor.finish_setup(request.site, request.actor, request.text("code"))
    message = "One-time codes are on, and your other sessions have ended."
    return done(request, ACCOUNT_PAGE, message, recovery_codes=codes)


@action("/settings/codes/change", "viewer")
def change_codes(request: ConsoleRequest) -> Page:
    site, by = request.site, request.actor
    proof = request.text("password"), request.text("code"), request.address
    match request.text("do"):
        case "recovery":
            codes = second_factor.make_recovery_codes(site, by, *proof)
            message = "Your earlier recovery codes no longer work."
            return done(request, ACCOUNT_PAGE, message, recovery_codes=codes)
        case "move":
            second_factor.begin_move(site, by, *proof)
            return done(request, CODES_PAGE)
        case "off":
            second_factor.turn_off(site, by, *proof)
            return done(request, ACCOUNT_PAGE, "One-time codes are off. Delete them from your app.")
    raise Refused("Choose what to do.", "do")
