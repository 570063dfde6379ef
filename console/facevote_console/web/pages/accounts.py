"""What owners do with accounts, in Settings."""

from litestar.params import FromPath

from facevote_console.auth import accounts, requirement, second_factor
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action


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
        case "reset-codes":
            second_factor.reset(site, by, id, request.text("_since"))
            return done(request, "/settings", "Their codes are reset, and they are signed out.")
        case "remove":
            accounts.remove_account(site, by, id)
        case _:
            accounts.change_role(site, by, id, request.text("role"), request.opened().get("role"))
    return done(request, "/settings", "Saved.")


@action("/settings/require-codes", "owner")
def require_codes(request: ConsoleRequest) -> Page:
    requirement.require(request.site, request.actor)
    return done(request, "/settings", "Everyone now needs one-time codes.")


@action("/settings/require-codes/lift", "owner")
def lift_requirement(request: ConsoleRequest) -> Page:
    requirement.lift(request.site, request.actor, request.text("_since"))
    return done(
        request,
        "/settings",
        "One-time codes are no longer required. Those who have them keep them.",
    )
