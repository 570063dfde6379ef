"""Where owners say who gets alerts."""

from typing import Any, cast

from litestar.params import FromPath

from facevote.summary import plural
from facevote_access.hours import DAYS
from facevote_console.access import weeks
from facevote_console.doors import doors
from facevote_console.notifications import alert_items
from facevote_console.notifications.alerts import batches, editing, outbox, recipients, wording
from facevote_console.notifications.alerts.kinds import KINDS, USUAL_KINDS, AlertKind
from facevote_console.notifications.alerts.recipients import Choices
from facevote_console.people import people
from facevote_console.web.rendering import Page, done, is_only_this_computer, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

SUGGESTED = Choices(kinds=(*USUAL_KINDS, "ring", "revocation"))
TEST_ADVICE = "Send it a test, to see that alerts arrive."


@page("/alerts", "owner")
def alerts(request: ConsoleRequest) -> Page:
    site = request.site
    link = wording.of_test(site).link
    return show(
        request,
        "alerts",
        recipients=recipients.every(site),
        unheard=alert_items.unheard(site, doors.every(site)),
        link=link,
        demo_alerts=list(request.console.demo_alerts),
        is_link_local=not link or is_only_this_computer(link),
        **_form(request, SUGGESTED),
    )


@page("/alerts/{id:str}", "owner")
def recipient(request: ConsoleRequest, id: FromPath[str]) -> Page:
    found = recipients.get(request.site, id)
    return show(
        request,
        "recipient",
        recipient=found,
        opened=editing.as_shown(found),
        waiting_alarms=batches.count_alarms(request.site, id),
        **_form(request, found),
    )


def _form(request: ConsoleRequest, choices: Choices) -> dict[str, Any]:
    site, ticked = request.site, choices.doors or ()
    return {
        "KINDS": KINDS,
        "choices": choices,
        "doors": [x for x in doors.every(site) if x.state != "unpaired" or x.id in ticked],
        "chosen": people.with_ids(site, choices.people),
        "names": people.some_names(site),
        "keeps_snapshots": site.preferences.snapshots,
    }


def _sent(request: ConsoleRequest) -> Choices:
    typed = request.text("person").strip()
    added = [people.named(request.site, typed)["id"]] if typed else []
    return Choices(
        name=request.text("name"),
        kinds=cast(tuple[AlertKind, ...], tuple(request.texts("kinds"))),
        doors=tuple(request.texts("doors")) or None,
        hours=tuple(weeks.read_week({day: request.text(day) for day in DAYS})),
        people=(*request.texts("people"), *added),
        pictures=bool(request.text("pictures")),
    )


def _targets(request: ConsoleRequest, id: str) -> str:
    targets = recipients.get(request.site, id).targets
    return f" It delivers to {targets}." if targets else ""


@action("/alerts", "owner")
def add_recipient(request: ConsoleRequest) -> Page:
    may_be_public = bool(request.text("public"))
    id = editing.add(
        request.site, request.actor, request.text("url"), _sent(request), may_be_public
    )
    return done(request, "/alerts", f"It is added.{_targets(request, id)} {TEST_ADVICE}")


@action("/alerts/{id:str}", "owner")
def save_recipient(request: ConsoleRequest, id: FromPath[str]) -> Page:
    url, may_be_public = request.text("url").strip() or None, bool(request.text("public"))
    opened, sent = request.opened(), _sent(request)
    editing.save_form(request.site, request.actor, id, opened, sent, url, may_be_public)
    message = f"Saved.{_targets(request, id)} {TEST_ADVICE}" if url else "Saved."
    return done(request, "/alerts", message)


@action("/alerts/{id:str}/test", "owner")
def test_recipient(request: ConsoleRequest, id: FromPath[str]) -> Page:
    outbox.send_test(request.site, id)
    message = f"The service took the test.{_targets(request, id)} Look whether it has arrived."
    return done(request, "/alerts", message)


@action("/alerts/{id:str}/remove", "owner")
def remove_recipient(request: ConsoleRequest, id: FromPath[str]) -> Page:
    lost = batches.count_alarms(request.site, id)
    editing.remove(request.site, request.actor, id)
    unsent = f" It never got {plural(lost, 'alarm')}." if lost else ""
    return done(request, "/alerts", f"It is removed, and gets no more alerts.{unsent}")
