"""PINs and cards, on a person's page, and guest passes."""

from litestar.params import FromPath

from facevote_access.card_index import REPLACED
from facevote_console.access import passes, standing
from facevote_console.doors import doors
from facevote_console.people import cards, keys
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

PER_PAGE = 30


@action("/people/{id:str}/pin", "manager")
def give_pin(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_duress, typed = request.text("kind") == "duress", request.text("chosen_password") or None
    replacing = next(iter(request.texts("replacing")), None)
    pin = keys.give_pin(request.site, request.actor, id, is_duress, typed, replacing)
    if typed:
        return done(request, f"/people/{id}", "Their PIN is set.")
    return done(request, f"/people/{id}", pin=pin, is_duress=is_duress)


@action("/people/{id:str}/cards", "manager")
def give_card(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by, label = request.site, request.actor, request.text("label")
    if digest := request.text("shown"):
        cards.give_shown(site, by, id, digest, label)
        return done(request, f"/people/{id}", "The card is theirs.")
    try:
        card = cards.read(request.text("number"), request.text("format") or None)
    except cards.SeveralMeanings as question:
        return done(request, f"/people/{id}", card_meanings=question.meanings, card_label=label)
    given = cards.give_typed(site, by, id, card, label)
    understood = f"{card.sentence} {REPLACED}" if given.replaced else card.sentence
    return done(request, f"/people/{id}", "The card is theirs.", card_understood=understood)


@action("/keys/{id:str}/label", "manager")
def label_card(request: ConsoleRequest, id: FromPath[str]) -> Page:
    person = cards.set_label(
        request.site, request.actor, id, request.text("label"), request.opened()
    )
    return done(request, f"/people/{person}", "Saved.")


@page("/cards", "manager")
def whose_card(request: ConsoleRequest) -> Page:
    return show(request, "cards", shown=cards.shown_lately(request.site))


@action("/cards", "manager")
def look_up_card(request: ConsoleRequest) -> Page:
    return done(request, "/cards", meanings=cards.look_up(request.site, request.text("number")))


@action("/keys/{id:str}/delete", "manager")
def take_away(request: ConsoleRequest, id: FromPath[str]) -> Page:
    person = keys.take_away(request.site, request.actor, id)
    return done(request, f"/people/{person}", "Taken away.")


@page("/passes", "viewer")
def every_pass(request: ConsoleRequest) -> Page:
    site = request.site
    pages = paging(request, passes.count(site), PER_PAGE)
    found, every_door = passes.in_steady_order(site, PER_PAGE, pages["offset"]), doors.every(site)
    return show(
        request,
        "passes",
        200,
        passes=standing.of_passes(site, found, every_door),
        period=passes.period_in_words,
        doors={door.id: door for door in every_door},
        usual=passes.usual_doors(site),
        today=f"{site.clock.now().astimezone(site.zone):%Y-%m-%d}",
        **pages,
    )


@action("/passes", "manager")
def make_pass(request: ConsoleRequest) -> Page:
    period = request.day_and_time("starts"), request.day_and_time("ends") or ""
    chosen = request.texts("doors"), bool(request.text("once"))
    made = passes.make(request.site, request.actor, request.text("name"), *period, *chosen)
    return done(request, "/passes", made=made)


@action("/passes/{id:str}", "manager")
def end_pass(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if request.text("erase"):
        passes.erase(request.site, request.actor, id)
        return done(
            request,
            "/passes",
            "Erased, with its visits. Each door follows as soon as it is connected.",
        )
    passes.withdraw(request.site, request.actor, id)
    # The row says which doors know of it. A notice above the list would move every row.
    if request.is_scripted:
        return done(request, "")
    query = f"?offset={request.number('offset')}" if request.number("offset") else ""
    return done(request, f"/passes{query}")
