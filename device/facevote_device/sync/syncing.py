"""The steps that keep a door level with its console. Each may be repeated, or cut short."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from facevote_access.protocol import (
    EVENTS_AT_ONCE,
    FIRST_DENIAL,
    ErasedFace,
    Logged,
    Reply,
    Status,
    digest,
)
from facevote_access.stand_ins import with_stand_in, with_stand_ins
from facevote_device.audit.log import AuditLog
from facevote_device.audit.schema import LOG_VERSION
from facevote_device.rules.loading import load_model, take_in
from facevote_device.state import revocations
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DISOWNED, REVISION, SIGNS, DoorState
from facevote_device.state.revision import ConsoleRules, read_revision
from facevote_device.sync import former_revision
from facevote_device.sync.console_client import ConsoleClient, Disowned, Unrecognised
from facevote_device.sync.pruning import Pruner
from facevote_device.system.clock import Clock
from facevote_device.system.owner import share_with_folder
from facevote_device.system.watching import stamp
from facevote_models.errors import FacevoteError
from facevote_models.private import replacing
from facevote_models.seal import checksum_of


class Syncer:
    def __init__(
        self,
        client: ConsoleClient,
        state: DoorState,
        site: ConsoleRules,
        clock: Clock | None = None,
        was_alone: bool = False,
    ) -> None:
        self._clock = clock or DoorClock(state)
        self.client, self._state, self._site = client, state, site
        self._model = state.folder.with_name("model.onnx")  # never a file that the user names
        self._stored = self._erased_by = ""  # digests
        self._erased: tuple[set[str], set[str]] = set(), set()  # ids, and hashes of names
        self._erased_faces: dict[str, ErasedFace] = {}
        self._model_stamp: object = None
        self._model_checksum: str | None = None
        self._has_own: str | None = None  # the digest of the own rules that the console has
        self._signs_denials = (state.folder / SIGNS).exists()
        self._must_resend = False
        self._repeats: set[tuple[int, datetime]] = set()  # alarms that are being sent again
        self._pruner = Pruner(self._clock, was_alone)
        self.is_heard = False  # the console has answered, and wants no memory
        self._has_unsent = True  # until its log has been looked at

    @property
    def digest(self) -> str:
        return self._site.latest.digest if self._site.latest else ""

    def poll(self, status: Status, hold: bool = True) -> Reply:
        """Take in what the console has to say. `store` makes that outlive a restart."""
        log = self._pruner.added_to(status.log)
        status = replace(with_stand_ins(status), log=log, erases_faces=True)
        status = replace(status, has_unsent=self._has_unsent or self._must_resend)
        if not status.revision == self._stored == self._erased_by:
            status = replace(status, revision="")
        reply = self._wait(status, None, hold)
        if reply.wants_memory:
            reply = self._tell_memory(status)
        self.is_heard = not reply.wants_memory
        self._site.hear(reply.revision)
        self._clock.hear(reply.clock, reply.is_time_known)
        return reply

    def _tell_memory(self, status: Status) -> Reply:
        """Send a restored console the last revision and, if that is this site's, the log again."""
        memory = self._site.latest or former_revision.recall(self._state)
        is_same_site = memory is not None
        try:
            reply = self._wait(status, memory.data if memory else b"", hold=False)
            if memory and reply.revision:
                is_same_site = read_revision(reply.revision).revision.site == memory.revision.site
            return reply
        finally:  # if only the answer is lost, the console does not ask again
            self._must_resend = is_same_site

    def _wait(self, status: Status, memory: bytes | None, hold: bool) -> Reply:
        own = self._site.own
        if own is not None and digest(own) == self._has_own:
            own = None
        try:
            reply = self.client.wait(status, self.digest, memory, hold, own)
        except Disowned as denial:
            if not self._believes(denial):
                raise Unrecognised(self.client.pairing.url) from None
            self._site.disown()
            raise
        if reply.has_own is not None or reply.is_time_known is not None:
            self._has_own, self._signs_denials = reply.has_own, True
        elif own is not None:  # this console has no use for them, so once is enough
            self._has_own = digest(own)
        return reply

    def _believes(self, denial: Disowned) -> bool:
        """Say whether a bare 401 comes from this door's console.

        On loopback there is no TLS, and another program may have a stopped console's port. But the
        first console has no other way to tell a device that it is replaced, and a device that
        ignored it would admit people for good. So its exact answer counts, until it is upgraded.
        """
        if self.client.pairing.certificate:
            return True
        return denial.detail == FIRST_DENIAL and not self._signs_denials

    def store(self) -> None:
        """Store what has come. If that fails, the older revision goes too: it may admit more."""
        received, state = self._site.latest, self._state
        try:
            if received and self._stored != received.digest:
                state.write(REVISION, received.data)
                self._stored = received.digest
            if self._site.is_disowned:
                state.write(DISOWNED, b"")
            else:
                state.remove(DISOWNED)
        except (OSError, FacevoteError):
            self._stored = ""
            state.remove(REVISION)
            raise
        if self.is_heard:
            former_revision.forget(state)
        if self._signs_denials:
            state.write(SIGNS, b"")

    def model_on_disk(self) -> str | None:
        """Return the checksum of the door's model, if it has a whole one."""
        now = stamp(self._model)
        if now != self._model_stamp:
            self._model_checksum = checksum_of(self._model)
            self._model_stamp = now
        return self._model_checksum

    def fetch_model(self) -> None:
        """Fetch the revision's model. It replaces the old one only once it has run here."""
        wanted = self._site.latest and self._site.latest.revision.model
        if wanted and wanted != self.model_on_disk():
            with replacing(self._model) as file, self.client.open("model", wanted) as response:
                load_model(take_in(response, wanted, file))
            share_with_folder(self._model)
        previous = self._model.with_name(f"{self._model.name}.previous")
        if wanted and previous.exists():  # it holds the codes of people whom the console has erased
            previous.unlink(missing_ok=True)

    def prune(self, log: Path) -> bool:
        """Delete a little of what the console no longer keeps. Say whether that is all for now."""
        received = self._site.latest
        if self._must_resend:  # the console lacks events that are marked as sent
            return True
        return self._pruner.prune(log, received.revision.retention if received else None)

    def erase(self, log: Path, in_force: str) -> None:
        """Erase whom the console has, once the revision is `in_force` and logs no more of them."""
        received = self._site.latest
        if not received or received.digest != in_force:
            return
        ids, hashes = set(received.revision.erased), set(received.revision.erased_names)
        if (ids, hashes) != self._erased:
            with _opened(log) as audit:
                if audit:
                    audit.erase_members(ids, hashes)
            self._state.forget_keys(hashes)
            revocations.forget_names(self._state, ids, hashes)
            self._erased = ids, hashes
        faces = received.revision.erased_faces
        if unseen := {id for id, face in faces.items() if face != self._erased_faces.get(id)}:
            with _opened(log) as audit:
                if audit:
                    audit.erase_snapshots_of(unseen)
            self._erased_faces = faces
        self._erased_by = in_force

    def upload(
        self,
        log: Path,
        mark: Callable[[], int | None] = lambda: 0,
        unknown_key: Callable[[datetime], str | None] = lambda _: None,
    ) -> bool:
        """Send the unsent events, alarms first and by themselves. Say whether all are sent.

        `mark` changes, or is None, while a grant may yet be taken back. The log is never open
        during a call, and the console knows a row that it has had.
        """
        while received := self._site.latest:
            before = mark()
            rows = self._unsent(log)
            self._has_unsent = bool(rows)
            if not rows:
                return True
            if rows[0].event != "alarm" and (before is None or mark() != before):
                return False
            if {*received.revision.erased} & {x.person_id or x.nearest_id for x in rows}:
                self._erased = set(), set()  # it was still on its way to the log
            if not received.revision.keeps_snapshots:
                rows = [replace(row, snapshot=None) for row in rows]
            self.client.send("events", [_as_sent(row, unknown_key) for row in rows])
            with _opened(log) as audit:
                if audit:
                    audit.mark_sent(rows)
        return False

    def _unsent(self, log: Path) -> list[Logged]:
        with _opened(log) as audit:
            if not audit:
                return []
            if self._must_resend:
                self._repeats |= audit.sent_alarms()
                audit.mark_all_unsent()
                self._must_resend = False
            rows = audit.unsent(EVENTS_AT_ONCE)
        return [replace(x, is_repeat=(x.row, x.time) in self._repeats) for x in rows]


def _as_sent(row: Logged, unknown_key: Callable[[datetime], str | None]) -> Logged:
    """Add the digest of an unknown key, which is never written to the door's disk."""
    if row.code in ("wrong-pin", "unknown-card", "tamper"):
        row = replace(row, key=unknown_key(row.time))
    return with_stand_in(row)


@contextmanager
def _opened(log: Path) -> Iterator[AuditLog | None]:
    """Yield the log, or None until the door has begun it, or brought it up to date."""
    if not log.is_file():
        yield None
        return
    with closing(AuditLog(log)) as audit:
        yield audit if audit.version == LOG_VERSION else None
