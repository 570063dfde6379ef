"""One visit in History: what happened, why, and what to change."""

from litestar.params import FromPath

from facevote_console.history import explanations, history, visits
from facevote_console.web.rendering import Page, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import page


@page("/history/{id:int}", "viewer")
def visit_page(request: ConsoleRequest, id: FromPath[int]) -> Page:
    site = request.site
    event = history.by_id(site, id) if abs(id) < 2**63 else None
    if event is None:
        return show(request, "visit_gone", 404, days=site.preferences.days)
    events, explanation = visits.around(site, event), explanations.explain(event)
    return show(
        request,
        "visit",
        event=event,
        events=events,
        changes=visits.changes_during(site, events),
        explanation=explanation,
        places=explanations.places(event, explanation) if explanation else [],
    )
