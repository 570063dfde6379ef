"""Introducing a door to its console, and bringing a door that is not running up to date."""

import hashlib
import re
import socket
import ssl
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from facevote_access import link_security
from facevote_access.link_security import PIN_LETTERS, SECRET_LETTERS, is_loopback
from facevote_access.protocol import ENFORCED, Greeting, Reply, Status, Welcome
from facevote_device.rules.rulebook import Rulebook
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DISOWNED, PAIRING, SIGNS, DoorState, Pairing
from facevote_device.sync import former_revision
from facevote_device.sync.console_client import PATIENCE, ConsoleClient, LinkError
from facevote_device.sync.syncing import Syncer
from facevote_models.errors import FacevoteError

MISREAD = str.maketrans("018", "OIB")  # digits that no code has


def greet(url: str, code: str) -> tuple[Pairing, str]:
    """Return the pairing and the door's name. The code goes only to the console that made it."""
    letters = re.sub(r"[\W_]", "", code).upper().translate(MISREAD)
    needed = SECRET_LETTERS + PIN_LETTERS
    if len(letters) != needed:
        raise FacevoteError(f"a pairing code has {needed} letters, and this has {len(letters)}")
    url, fingerprint = tidy_url(url), None
    if url.startswith("https"):
        certificate = _certificate(url)
        if link_security.pin(certificate) != letters[SECRET_LETTERS:]:
            raise FacevoteError(f"the code is mistyped, or is not from the console at {url}")
        fingerprint = hashlib.sha256(certificate).hexdigest()
    with closing(ConsoleClient(Pairing(url, fingerprint, b""))) as client:
        answer = client.send("pair", Greeting(letters))
    try:
        welcome = msgspec.msgpack.decode(answer, type=Welcome)
    except msgspec.DecodeError:
        raise LinkError(f"no console answers at {url}") from None
    return Pairing(url, fingerprint, welcome.secret), welcome.name


def keep_pairing(state: DoorState, pairing: Pairing) -> None:
    """Store a new pairing. The door admits nobody until that console has sent its rules."""
    former_revision.set_aside(state)
    for stale in (DISOWNED, SIGNS):
        state.remove(stale)
    state.write(PAIRING, msgspec.json.encode(pairing))


def tidy_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        raise FacevoteError(f'"{url}" is not like https://console.local:8470')
    if parts.scheme == "http" and not is_loopback(host):
        raise FacevoteError("a console on another machine speaks only https://")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _certificate(url: str) -> bytes:
    context, parts = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), urlsplit(url)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # the code vouches for it
    try:
        with (
            socket.create_connection((parts.hostname, parts.port or 443), PATIENCE) as plain,
            context.wrap_socket(plain, server_hostname=link_security.DOOR_NAME) as secure,
        ):
            return secure.getpeercert(binary_form=True) or b""
    except (OSError, UnicodeError):
        raise LinkError(f"no console answers at {url}") from None


def catch_up(state: DoorState, log: Path, until_trained: bool = False) -> None:
    """Bring a door that is not live up to date. It obeys no command."""
    pairing = state.pairing()
    if not pairing:
        return
    rulebook, clock = Rulebook(state.config), DoorClock(state)
    with closing(ConsoleClient(pairing)) as client:
        syncer = Syncer(client, state, rulebook.site, clock)

        def poll(hold: bool = False) -> Reply:
            # The door's own rules are tied to ids before a revision can bring other names.
            rulebook.learn()
            with suppress(OSError, FacevoteError):  # a full disk must hold up no revocation
                rulebook.keep()
            try:
                return syncer.poll(_idle_status(syncer, clock), hold)
            finally:
                syncer.store()

        reply = poll()
        while until_trained and reply.is_training:
            reply = poll(hold=True)
        latest = rulebook.site.latest
        if until_trained and not (latest and latest.revision.model):
            raise LinkError(f"the console has no model for this door: {reply.failure}")
        syncer.fetch_model()
        syncer.erase(log, syncer.digest)
        try:
            syncer.upload(log)
        finally:  # a console that has no room for events must still hear the door's own rules
            poll()


def _idle_status(syncer: Syncer, clock: DoorClock) -> Status:
    return Status(
        "not running",
        version("facevote"),
        clock.calendar().timestamp(),
        revision=syncer.digest,
        model=syncer.model_on_disk() or "",
        enforces=ENFORCED,
        is_time_known=clock.known_time() is not None,
    )
