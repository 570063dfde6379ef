"""Calling the console."""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import msgspec
import urllib3

from facevote_access import link_security, protocol
from facevote_access.protocol import Poll, Reply, Status
from facevote_device.state.folder import Pairing
from facevote_models.errors import FacevoteError

PATIENCE = protocol.HOLD + 1.5  # seconds of silence
MAX_REPLY_BYTES = 64 * 2**20
PAIR_AGAIN = (
    "If the console was restored from a backup, make a new code on this door's page, and run "
    "`facevote pair` with it on this device, in the same folder as before"
)


class LinkError(FacevoteError):
    pass


class Declined(LinkError):
    """The console has refused this message, and would refuse it again."""


class Unwelcome(Declined):
    """The console takes no more from this door."""


class Disowned(Unwelcome):
    """The console has no door with this secret. Over plain HTTP, any program can claim that."""

    def __init__(self, detail: str) -> None:
        super().__init__(f"the console says: {detail}. {PAIR_AGAIN}")
        self.detail = detail


class Unrecognised(LinkError):
    """Something denies this door, and nothing proves that it is the door's console."""

    def __init__(self, url: str) -> None:
        super().__init__(
            f"what answers at {url} does not know this door, so the door keeps its last rules. "
            f"{PAIR_AGAIN}. If not, check that no other program has the console's port"
        )


class ConsoleClient:
    """Calls the console, from any thread. It follows no redirect, and uses no proxy."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing, url = pairing, urlsplit(pairing.url)
        address = url.hostname or "", url.port
        options: dict[str, Any] = {"timeout": PATIENCE, "retries": False, "maxsize": 6}
        self._pool = urllib3.HTTPConnectionPool(*address, **options)
        if pairing.certificate:
            self._pool = urllib3.HTTPSConnectionPool(
                *address,
                cert_reqs="CERT_NONE",  # the fingerprint decides, so a wrong clock does no harm
                assert_fingerprint=pairing.certificate,
                server_hostname=link_security.DOOR_NAME,
                **options,
            )

    def wait(
        self,
        status: Status,
        has: str,
        memory: bytes | None,
        hold: bool = True,
        own: bytes | None = None,
    ) -> Reply:
        """Poll the console, and return its reply if that is signed with this door's secret."""
        nonce = secrets.token_bytes(16)
        poll = Poll(status, has, nonce, memory, hold, own)
        with self.open("wait", poll) as response:
            data = response.read(MAX_REPLY_BYTES)
            expected = link_security.signature(self.pairing.secret, nonce, data)
            given = response.headers.get(link_security.SIGNATURE, "")
            if not hmac.compare_digest(given.encode(), expected.encode()):
                raise LinkError("the answer is not from this door's console")
            return msgspec.msgpack.decode(data, type=Reply)

    def send(self, call: str, message: object) -> bytes:
        with self.open(call, message) as response:
            return response.read(MAX_REPLY_BYTES)

    @contextmanager
    def open(self, call: str, message: object) -> Iterator[urllib3.BaseHTTPResponse]:
        try:
            with self._pool.urlopen(
                "POST",
                f"{protocol.PATH}/{protocol.VERSION}/{call}",
                msgspec.msgpack.encode(message),
                {"Authorization": f"Bearer {link_security.bearer(self.pairing.secret)}"},
                redirect=False,
                preload_content=False,
            ) as response:
                if response.status >= 300:
                    raise _refusal(response)
                yield response
        except urllib3.exceptions.SSLError:
            raise LinkError(f"{self.pairing.url} does not show the console's certificate") from None
        except (urllib3.exceptions.HTTPError, msgspec.DecodeError):
            raise LinkError(f"no console answers at {self.pairing.url}") from None

    def close(self) -> None:
        self._pool.close()


def _refusal(response: urllib3.BaseHTTPResponse) -> LinkError:
    detail = msgspec.json.decode(response.read(2**16), type=protocol.Problem).detail
    if response.status == 401:
        return Disowned(detail)
    if response.status == 403:
        return Unwelcome(f"the console says: {detail}")
    kind = Declined if response.status < 500 else LinkError
    return kind(f"the console says: {detail}")
