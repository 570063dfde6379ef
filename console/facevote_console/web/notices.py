"""What the page after a form tells its sender. It may be a secret, so it is never stored."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple


class Notice(NamedTuple):
    session: str
    values: dict[str, Any]


@dataclass
class _Waiting:
    notice: Notice
    showings: int = 1
    shown_at: str | None = None


class Notices:
    def __init__(self) -> None:
        self._waiting: dict[str, _Waiting] = {}  # by session
        self._lock = threading.Lock()

    def leave(self, notice: Notice) -> None:
        """Have the session's next page show this. If it is left twice, that page shows it twice."""
        with self._lock:
            waiting = self._waiting.get(notice.session)
            if waiting and waiting.notice is notice:
                waiting.showings += 1
            else:
                self._waiting[notice.session] = _Waiting(notice)

    def take(self, session: str, path: str) -> dict[str, Any]:
        """Return what the page at `path` is to show, if anything."""
        with self._lock:
            waiting = self._waiting.pop(session, None)
            if waiting is None or waiting.shown_at not in (None, path):
                return {}
            if waiting.showings > 1:
                self._waiting[session] = _Waiting(waiting.notice, waiting.showings - 1, path)
            return waiting.notice.values
