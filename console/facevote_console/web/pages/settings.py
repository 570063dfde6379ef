"""Settings: one's own account for everyone, and the rest for owners."""

from functools import partial

from litestar.params import FromPath
from litestar.response import Stream
from msgspec.structs import asdict

from facevote_console.auth import accounts, passwords, sessions, tokens
from facevote_console.backup import backups, held_back
from facevote_console.notifications import webhooks
from facevote_console.people import keys
from facevote_console.site import preferences
from facevote_console.web.pages.entry import browser, signed_in
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, download, page

TYPED = "timezone", "risk", "days", "snapshot_days", "profile"


@page("/settings", "viewer")
def settings(request: ConsoleRequest) -> Page:
    site, more = request.site, {}
    if request.actor.role == "owner":
        more = {
            "accounts": accounts.every(site),
            "tokens": tokens.every(site),
            "backups": backups.latest(site, 1),
            "restored": backups.restored_at(site),
            "held_back": held_back.count(site),
            "webhooks": webhooks.every(site),
            "chance": keys.daily_chance(site),
            "timezones": preferences.timezones(),
        }
    signed_in_as = sessions.visible_to(site, request.actor)
    current = asdict(site.preferences)
    return show(request, "settings", 200, sessions=signed_in_as, preferences=current, **more)


@action("/settings", "owner")
def change(request: ConsoleRequest) -> Page:
    typed: dict[str, str | bool] = {name: request.text(name).strip() for name in TYPED}
    typed["snapshots"] = bool(request.text("snapshots"))
    opened, is_confirmed = request.opened(), bool(request.text("confirmed"))
    warnings = preferences.edit(request.site, request.actor, opened, typed, is_confirmed)
    if warnings:
        return done(request, "/settings", warnings=warnings, opened=opened, typed=typed)
    return done(request, "/settings", "Saved.")


@action("/settings/password", "viewer")
def change_password(request: ConsoleRequest) -> Page:
    typed = request.text("old_password"), request.text("password")
    secret = passwords.change_password(
        request.site, request.actor, *typed, request.address, browser(request)
    )
    request.state.actor = sessions.session_actor(request.site, secret, False)
    message = "Your password is changed, and your other sessions have ended."
    return signed_in(request, done(request, "/settings", message), secret)


@action("/settings/sessions/{id:str}/end", "viewer")
def end_session(request: ConsoleRequest, id: FromPath[str]) -> Page:
    sessions.end_session(request.site, request.actor, id)
    return done(request, "/settings", "That session has ended.")


@action("/settings/accounts", "owner")
def add_account(request: ConsoleRequest) -> Page:
    secret = accounts.add_account(
        request.site, request.actor, request.text("name"), request.text("role")
    )
    return done(request, "/settings", password_link=f"{request.origin}/welcome/{secret}")


@action("/settings/accounts/{id:str}", "owner")
def change_account(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    match request.text("do"):
        case "link":
            link = f"{request.origin}/welcome/{accounts.reset_password(site, by, id)}"
            return done(request, "/settings", password_link=link)
        case "remove":
            accounts.remove_account(site, by, id)
        case _:
            accounts.change_role(site, by, id, request.text("role"), request.opened().get("role"))
    return done(request, "/settings", "Saved.")


@action("/settings/tokens", "owner")
def add_token(request: ConsoleRequest) -> Page:
    token = tokens.add_token(
        request.site, request.actor, request.text("name"), request.text("role")
    )
    return done(request, "/settings", token=token)


@action("/settings/tokens/{id:str}/delete", "owner")
def delete_token(request: ConsoleRequest, id: FromPath[str]) -> Page:
    tokens.remove_token(request.site, request.actor, id)
    return done(request, "/settings", "The token no longer works.")


@action("/settings/backup", "owner")
def back_up(request: ConsoleRequest) -> Stream:
    write = partial(backups.back_up, request.site, request.actor)
    today = request.site.clock.now().astimezone(request.site.zone)
    return download(request.site, f"facevote-{today:%Y-%m-%d}.zip", "application/zip", write)


@action("/settings/webhooks", "owner")
def add_webhook(request: ConsoleRequest) -> Page:
    secret = webhooks.add(request.site, request.actor, request.text("url"), request.texts("topics"))
    return done(request, "/settings", webhook_secret=secret)


@action("/settings/webhooks/{id:str}", "owner")
def use_webhook(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if request.text("remove"):
        webhooks.remove(request.site, request.actor, id)
        return done(request, "/settings", "The webhook is removed.")
    webhooks.test(request.site, id)
    return done(request, "/settings", "The test arrived.")
