"""Settings, with its preferences and backups. All but owners see only their own account."""

from functools import partial

from litestar.response import Stream
from msgspec.structs import asdict

from facevote_console.auth import accounts, known_time, requirement, sessions, tokens
from facevote_console.backup import backups, held_back
from facevote_console.notifications import webhooks
from facevote_console.people import keys
from facevote_console.site import preferences
from facevote_console.site.since import newest_change
from facevote_console.web.pages.own_account import show_account
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, download, page

TYPED = "timezone", "risk", "days", "snapshot_days", "leaver_days", "profile"


@page("/settings", "viewer")
def settings(request: ConsoleRequest) -> Page:
    if request.actor.role != "owner":
        return show_account(request)
    site = request.site
    return show(
        request,
        "settings",
        accounts=accounts.every(site),
        is_required=requirement.is_required(site),
        sessions=sessions.visible_to(site, request.actor),
        tokens=tokens.every(site),
        token_days=tokens.USUAL_DAYS,
        token_time=known_time.at_least(site),
        backups=backups.latest(site, 1),
        restored=backups.restored_at(site),
        held_back=held_back.count(site),
        webhooks=webhooks.every(site),
        chance=keys.daily_chance(site),
        timezones=preferences.timezones(),
        preferences=asdict(site.preferences),
        since=newest_change(site),
    )


@action("/settings", "owner")
def change(request: ConsoleRequest) -> Page:
    typed: dict[str, str | bool] = {name: request.text(name).strip() for name in TYPED}
    typed["snapshots"] = bool(request.text("snapshots"))
    opened, is_confirmed = request.opened(), bool(request.text("confirmed"))
    # While an upgraded site's question is open, a box that was left empty is no answer to it.
    if request.text("learns") or opened.get("learns") is not None:
        typed["learns"] = bool(request.text("learns"))
    warnings = preferences.edit(request.site, request.actor, opened, typed, is_confirmed)
    if warnings:
        return done(request, "/settings", warnings=warnings, opened=opened, typed=typed)
    return done(request, "/settings", "Saved.")


@action("/settings/backup", "owner")
def back_up(request: ConsoleRequest) -> Stream:
    write = partial(backups.back_up, request.site, request.actor)
    today = request.site.clock.now().astimezone(request.site.zone)
    return download(request.site, f"facevote-{today:%Y-%m-%d}.zip", "application/zip", write)
