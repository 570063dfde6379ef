"""What owners do with accounts, in Settings."""

from litestar.params import FromPath

from facevote_console.auth import accounts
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
        case "remove":
            accounts.remove_account(site, by, id)
        case _:
            accounts.change_role(site, by, id, request.text("role"), request.opened().get("role"))
    return done(request, "/settings", "Saved.")
