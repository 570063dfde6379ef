"""What owners do with webhooks, in Settings."""

from litestar.params import FromPath

from facevote_console.notifications import webhooks
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action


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
