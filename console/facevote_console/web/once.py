"""A form that is sent twice acts once, and shows the same result.

`ui.form` gives each form a random key, `_once`. A request that has the key and the contents of an
earlier one is a repeat. One whose contents differ was edited or had another button pressed, so it
acts. The pages' script takes a new key after each success, so a button can be used again.
"""

import asyncio
import hmac
import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from litestar.datastructures import UploadFile

from facevote_console.site import sent_forms
from facevote_console.web.lanes import Lane
from facevote_console.web.notices import Notice
from facevote_console.web.request import Console, ConsoleRequest

RESULT_LASTS = 300.0  # seconds; it may hold a secret, so it is only ever in memory
DOWNLOAD_LASTS = 5.0  # seconds; after that, the same button is asking for a new file
SAMPLE = 2**16  # bytes of a file that, with its name and its size, tell it from another


class Result(NamedTuple):
    response: Any
    notice: Notice | None
    change_count: int


@dataclass
class Sending:
    sender: tuple[str, str]
    result: asyncio.Task[Result]
    expires: float = float("inf")


class RecentForms:
    """The forms that are being handled, and those whose results can still be shown again."""

    def __init__(self, console: Console) -> None:
        self._site, self._notices = console.site, console.notices
        self._recent: dict[str, Sending] = {}  # by fingerprint

    def may_be_repeat(self, request: ConsoleRequest) -> bool:
        """Say whether this browser has just sent a form to this address."""
        if request.method != "POST":
            return False
        sender = _sender(request)
        return any(each.sender == sender for each in self._recent.values())

    async def answer(self, request: ConsoleRequest, lane: Lane, act: Callable[[], Any]) -> Any:
        """Return the response of `act`, which is not called for a repeat."""
        fingerprint = _fingerprint(request)
        earlier = self._recent.get(fingerprint)
        if earlier and self._site.clock.seconds() < earlier.expires:
            return await self._repeat(request, await earlier.result)
        if refusal := request.state.get("refusal_unless_repeat"):
            raise refusal
        if not fingerprint:
            return await lane.run(act)

        # Another download or another session does no harm, so those leave no lasting record.
        is_download = lane is request.console.lanes.downloads
        is_recorded = not is_download and request.route_handler.opt["needs"] != "nothing"

        def act_once() -> Result:
            with (
                sent_forms.first_sending(self._site, fingerprint) if is_recorded else nullcontext()
            ):
                response = act()
            count = sent_forms.change_count(self._site)
            return Result(response, request.state.get("notice"), count)

        sending = Sending(_sender(request), asyncio.create_task(lane.run(act_once)))
        self._recent[fingerprint] = sending
        try:
            result = await sending.result
        except BaseException:
            del self._recent[fingerprint]
            raise
        lasts = DOWNLOAD_LASTS if is_download else RESULT_LASTS
        sending.expires = self._site.clock.seconds() + lasts
        asyncio.get_running_loop().call_later(lasts, self._forget, fingerprint, sending)
        return result.response

    async def _repeat(self, request: ConsoleRequest, result: Result) -> Any:
        count = await request.console.lanes.checks.run(sent_forms.change_count, self._site)
        notice = result.notice
        if notice and count != result.change_count:
            notice = notice._replace(values=notice.values | {"is_outdated": True})
        if notice:
            self._notices.leave(notice)
        return result.response

    def _forget(self, fingerprint: str, sending: Sending) -> None:
        if self._recent.get(fingerprint) is sending:
            del self._recent[fingerprint]


def _sender(request: ConsoleRequest) -> tuple[str, str]:
    """Return which browser sent this, and to which address."""
    return request.cookies.get(request.console.form_cookie_name, ""), request.scope["path"]


def _fingerprint(request: ConsoleRequest) -> str:
    """Return a digest of a form, or "" if it has no key. Without the key, it gives nothing away."""
    key = request.text("_once")
    if request.method != "POST" or not key:
        return ""
    fields = [
        (name, _sample(value) if isinstance(value, UploadFile) else value)
        for name, value in request.fields.multi_items()
    ]
    contents = msgspec.msgpack.encode([_sender(request), fields])
    return hmac.new(key.encode(), contents, "sha256").hexdigest()


def _sample(upload: UploadFile) -> tuple[str, int, bytes]:
    start = upload.file.read(SAMPLE)
    size = upload.file.seek(0, os.SEEK_END)
    upload.file.seek(0)
    return upload.filename, size, start
