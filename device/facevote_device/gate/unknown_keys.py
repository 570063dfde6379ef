"""The digests of PINs and cards that this door refused as unknown, for its console to name."""

import threading
from datetime import UTC, datetime

MOST = 1000  # the oldest are forgotten


class UnknownKeys:
    """They stay in memory, since a mistyped PIN is close to a true one. Any thread may call it."""

    def __init__(self) -> None:
        self._digests: dict[datetime, str] = {}
        self._guard = threading.Lock()

    def add(self, time: datetime, digest: str) -> None:
        with self._guard:
            self._digests[_as_logged(time)] = digest
            if len(self._digests) > MOST:
                del self._digests[next(iter(self._digests))]

    def at(self, time: datetime) -> str | None:
        """Return the digest of the key that was refused in the event of this time."""
        with self._guard:
            return self._digests.get(_as_logged(time))


def _as_logged(time: datetime) -> datetime:
    """The log keeps whole milliseconds."""
    return time.astimezone(UTC).replace(microsecond=time.microsecond // 1000 * 1000)
