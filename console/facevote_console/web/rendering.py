"""From a template to a page. Everything is escaped."""

import base64
import secrets
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache, partial
from importlib.metadata import version
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlencode, urlsplit
from zoneinfo import ZoneInfo

import jinja2
import segno
from litestar import MediaType, Response
from litestar.utils.scope.state import ScopeState

from facevote.summary import plural
from facevote_access.moments import parse_moment
from facevote_console import limits
from facevote_console.access import weeks
from facevote_console.auth.roles import ROLES
from facevote_console.history import labels
from facevote_console.site.typed_dates import typed_in_words
from facevote_console.web.notices import Notice
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.typed_fields import typed_fields
from facevote_models.learning import DAYS_TO_CONFIRM

Page = Response[Any]
HUES = 8  # the stylesheet has this many


def when(now: datetime, moment: datetime | float, with_time: bool = True) -> str:
    """Say a moment in the zone of `now`, and with no more of its date than is needed."""
    stamp = moment.timestamp() if isinstance(moment, datetime) else moment
    local, today = datetime.fromtimestamp(stamp, now.tzinfo), now.date()
    near = {today: "today", today - timedelta(days=1): "yesterday"}
    year = "" if local.year == today.year else f" {local.year}"
    day = near.get(local.date()) or f"{local:%a} {local.day} {local:%b}{year}"
    return f"{day} {local:%H:%M}" if with_time else day


def inputs(typed: str, zone: ZoneInfo) -> tuple[str, str]:
    """A start or an end, as the values of a date input and a time input."""
    if len(typed) == len("2027-03-01"):
        return typed, ""
    local = parse_moment(typed, zone).astimezone(zone)
    return f"{local:%Y-%m-%d}", f"{local:%H:%M}"


def _once_for_each(describe: Callable[[Sequence[str]], Any]) -> Callable[[Sequence[str]], Any]:
    """Remember what `describe` makes of some hours, since many groups have the same ones."""
    remembered = lru_cache(maxsize=256)(describe)
    return lambda hours: remembered(tuple(hours))


def data_url(data: bytes, kind: str = "image/jpeg") -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def is_only_this_computer(link: str) -> bool:
    host = (urlsplit(link).hostname or "").removesuffix(".")
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals |= {
    "CAUSES": labels.CAUSES,
    "DAYS_TO_CONFIRM": DAYS_TO_CONFIRM,
    "EXACT_HAPPENINGS": labels.EXACT_HAPPENINGS,
    "HAPPENINGS": labels.HAPPENINGS,
    "WAYS": labels.WAYS,
    "MODES": labels.MODES,
    "limits": limits,
    "new_form_key": partial(secrets.token_urlsafe, 16),
    "version": version("facevote"),
}
templates.filters |= {
    "plural": plural,
    "hours": _once_for_each(weeks.in_words),
    "week": _once_for_each(weeks.grid),
    "inputs": inputs,
    "typed_fields": typed_fields,
    "moment": typed_in_words,
    "upfirst": lambda text: text[:1].upper() + text[1:],
    "initials": lambda name: "".join(word[0] for word in name.split()[:2]).upper(),
    "hue": lambda name: sum(map(ord, name)) % HUES,
    "data_url": data_url,
    "qr": lambda text: segno.make_qr(text, error="m", boost_error=False).png_data_uri(scale=12),
}


def show(request: ConsoleRequest, template: str, status: int = 200, **values: Any) -> Page:
    """Fill in a template, with what every page needs besides `values`."""
    actor, console, zone = request.state.get("actor"), request.console, request.site.zone
    is_fresh = request.method == "GET" and not request.is_refresh and status == 200
    token = ScopeState.from_scope(request.scope).csrf_token

    def here(**changed: Any) -> str:
        query = {**request.query_params, **changed}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    text = templates.get_template(f"{template}.html").render(
        actor=actor,
        may=dict.fromkeys(ROLES[: ROLES.index(actor.role) + 1] if actor else (), True),
        notice=console.notices.take(actor.session, request.scope["path"])
        if actor and is_fresh
        else {},
        csrf=token if isinstance(token, str) else "",
        path=request.scope["path"],
        query=request.query_params,
        here=here,
        zone=zone,
        when=partial(when, request.site.clock.now().astimezone(zone)),
        demo=console.demo,
        **values,
    )
    return Response(text, media_type=MediaType.HTML, status_code=status)


def done(request: ConsoleRequest, location: str, message: str = "", **notice: Any) -> Page:
    """Answer a form. The next page shows the notice once, so no secret is ever in an address.

    With no `location`, a scripted page stays as it is, and shows the message beside the form.
    """
    if request.is_scripted and not location:
        answer = {"location": "", "message": message, "is_bad": bool(notice.get("is_bad"))}
        return Response(answer, status_code=200)
    if (message or notice) and request.actor.session:
        request.state.notice = Notice(request.actor.session, {"message": message, **notice})
        request.console.notices.leave(request.state.notice)
    if request.is_scripted:
        return Response({"location": location}, status_code=200)
    return Response(b"", status_code=303, headers={"location": location or "/"})
