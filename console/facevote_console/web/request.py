"""A request, with what every handler asks of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, BinaryIO, Protocol, cast

import msgspec
from litestar import Request
from litestar.datastructures import FormMultiDict, State, UploadFile

from facevote_access import protocol
from facevote_access.moments import parse_moment
from facevote_console.errors import Refused
from facevote_console.jobs import Jobs
from facevote_console.people.photos import Upload
from facevote_console.site.core import Actor, Site
from facevote_console.web.lanes import Lanes
from facevote_console.web.notices import Notices

ACCOUNT_PAGE, CODES_PAGE = "/settings/account", "/settings/codes"


class Demo(Protocol):
    """What pages ask of the demo: to send a made-up visitor to a door."""

    visitors: list[str]

    def send(self, door: str, visitor: str) -> None: ...


@dataclass
class Console:
    """What all requests share."""

    site: Site
    jobs: Jobs
    is_secure: bool
    demo: Demo | None = None
    demo_alerts: Sequence[dict[str, Any]] = ()  # that the demo's phone has had
    public_url: str | None = None  # of a proxy before it
    notices: Notices = field(default_factory=Notices)
    lanes: Lanes = field(default_factory=Lanes)

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between ports, so it names the site."""
        prefix = "__Host-" if self.is_secure else ""
        return f"{prefix}facevote-{self.site.id[:8]}"

    @property
    def form_cookie_name(self) -> str:
        return f"{self.cookie_name}-form"

    @property
    def ticket_cookie_name(self) -> str:
        """It holds what a right password has earned, until the one-time code is given."""
        return f"{self.cookie_name}-ticket"


class ConsoleRequest(Request[Any, Any, State]):
    @property
    def console(self) -> Console:
        return self.app.state.console

    @property
    def site(self) -> Site:
        return self.console.site

    @property
    def actor(self) -> Actor:
        return self.state.actor

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    @property
    def address(self) -> str:
        return self.client.host if self.client else "?"

    @property
    def origin(self) -> str:
        """The start of a link that is handed to someone."""
        return self.console.public_url or self.direct_origin

    @property
    def is_encrypted(self) -> bool:
        """Whether the browser speaks HTTPS, to the console or to the proxy before it."""
        asked = f"https://{self.headers['host'].lower()}"
        return self.console.is_secure or asked == self.console.public_url

    @property
    def direct_origin(self) -> str:
        scheme = "https" if self.console.is_secure else "http"
        return f"{scheme}://{self.headers['host']}"

    @property
    def is_api(self) -> bool:
        return self.scope["path"].startswith(("/api/", f"{protocol.PATH}/"))

    @property
    def is_scripted(self) -> bool:
        """A form that the page's script sent, which stays on the screen if it is refused."""
        return self.headers.get("x-facevote") == "form"

    @property
    def is_refresh(self) -> bool:
        return self.headers.get("x-facevote") == "refresh"

    @property
    def fields(self) -> FormMultiDict:
        return self.state.get("fields") or FormMultiDict()

    def texts(self, name: str) -> list[str]:
        """From the form or, for a page, from its address."""
        given = self.query_params if self.method == "GET" else self.fields
        return [each for each in given.getall(name, []) if isinstance(each, str)]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def numbers(self, name: str) -> list[int]:
        if not all(re.fullmatch("[0-9]{1,15}", each) for each in self.texts(name) if each):
            raise Refused(f"“{name}” must be a whole number.", name)
        return [int(each) for each in self.texts(name) if each]

    def number(self, name: str) -> int:
        return next(iter(self.numbers(name)), 0)

    def moment(self, name: str, is_end: bool = False) -> datetime | None:
        if not self.text(name):
            return None
        try:
            return parse_moment(self.text(name), self.site.zone, is_end)
        except (ValueError, OverflowError):
            raise Refused("Write a date like 2027-03-01, or 2027-03-01T08:00.", name) from None

    def day_and_time(self, name: str) -> str | None:
        """Two inputs, of which the time may be left empty."""
        day, time = self.text(name), self.text(f"{name}_time")
        if time and not day:
            raise Refused("A time needs its date.", name)
        return f"{day} {time}".strip() or None

    def opened(self) -> dict[str, Any]:
        """Return the values that this form showed when it was opened. See `ui.opened`."""
        try:
            return msgspec.json.decode(self.text("_opened"), type=dict[str, Any])
        except msgspec.DecodeError:
            raise Refused("This page is too old to send. Open it again.") from None

    def uploads(self, name: str = "file") -> list[Upload]:
        files = [each for each in self.fields.getall(name, []) if isinstance(each, UploadFile)]
        return [*map(as_upload, files)]


def as_upload(file: UploadFile) -> Upload:
    return Upload(file.filename.replace("\\", "/").rpartition("/")[2], cast(BinaryIO, file.file))
