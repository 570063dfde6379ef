"""The steps that keep a door level with its console. Each may be repeated, or cut short."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from facevote_access.protocol import EVENTS_AT_ONCE, Reply, Status, with_stand_in, with_stand_ins
from facevote_device.audit.log import AuditLog
from facevote_device.audit.schema import LOG_VERSION
from facevote_device.rules.loading import load_model, take_in
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DISOWNED, REVISION, DoorState
from facevote_device.state.revision import ConsoleRules, read_revision
from facevote_device.sync.console_client import ConsoleClient, Disowned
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
    ) -> None:
        self._clock = clock or DoorClock(state)
        self.client, self._state, self._site = client, state, site
        self._model = state.folder.with_name("model.onnx")  # never a file that the user names
        self._stored = self._erased_by = ""  # digests
        self._erased: tuple[list[str], list[str]] = [], []
        self._model_is: tuple[object, str | None] = None, None  # its stamp and checksum
        self._must_resend = False

    @property
    def digest(self) -> str:
        return self._site.latest.digest if self._site.latest else ""

    def poll(self, status: Status, hold: bool = True) -> Reply:
        """Take in what the console has to say. `store` makes that outlive a restart."""
        status = with_stand_ins(status)
        if not status.revision == self._stored == self._erased_by:
            status = replace(status, revision="")
        try:
            reply = self.client.wait(status, self.digest, None, hold)
            if reply.wants_memory:
                self._must_resend, received = True, self._site.latest
                reply = self.client.wait(
                    status, self.digest, received.data if received else b"", False
                )
        except Disowned:
            self._site.is_disowned = True
            raise
        self._clock.hear(reply.clock, reply.is_time_known)
        if reply.revision:
            self._site.latest = read_revision(reply.revision)
        self._site.is_disowned = False
        return reply

    def store(self) -> None:
        """If the disk refuses, the older revision goes too, so a restart lets nobody back in."""
        received, state = self._site.latest, self._state
        try:
            if received and self._stored != received.digest:
                state.write(REVISION, received.data)
                self._stored = received.digest
            state.write(DISOWNED, b"") if self._site.is_disowned else state.remove(DISOWNED)
        except (OSError, FacevoteError):
            self._stored = ""
            state.remove(REVISION)
            raise

    def model_on_disk(self) -> str | None:
        if (now := stamp(self._model)) != self._model_is[0]:
            self._model_is = now, checksum_of(self._model)
        return self._model_is[1]

    def fetch_model(self) -> None:
        """It takes the old one's place only once it has run on this device."""
        wanted = self._site.latest and self._site.latest.revision.model
        if wanted and wanted != self.model_on_disk():
            with replacing(self._model) as file, self.client.open("model", wanted) as response:
                load_model(take_in(response, wanted, file))
            share_with_folder(self._model)
            self._model.with_name(f"{self._model.name}.previous").unlink(missing_ok=True)

    def erase(self, log: Path, in_force: str) -> None:
        """Only once the revision is `in_force` can the door log no more of those people."""
        if (received := self._site.latest) and received.digest == in_force:
            if (
                erased := (received.revision.erased, received.revision.erased_names)
            ) != self._erased:
                with _opened(log) as audit:
                    if audit:
                        audit.erase_members(*map(set, erased))
                self._state.forget_keys(set(received.revision.erased_names))
                self._erased = erased
            self._erased_by = in_force

    def upload(self, log: Path, mark: Callable[[], int | None] = int) -> bool:
        """Whether all is sent. `mark` changes, or is None, while a grant may yet be taken back.

        The log is never open during a call. The console knows a row that it has had.
        """
        while received := self._site.latest:
            before = mark()
            with _opened(log) as audit:
                if audit and self._must_resend:
                    audit.mark_all_unsent()
                    self._must_resend = False
                rows = list(audit.rows(EVENTS_AT_ONCE)) if audit else []
            if not rows:
                return True
            if before is None or mark() != before:
                return False
            if {*received.revision.erased} & {x.person_id or x.nearest_id for x in rows}:
                self._erased = [], []  # it was still on its way to the log
            if not received.revision.keeps_snapshots:
                rows = [replace(row, snapshot=None) for row in rows]
            self.client.send("events", [with_stand_in(row) for row in rows])
            with _opened(log) as audit:
                if audit:
                    audit.mark_sent(rows)
        return False


@contextmanager
def _opened(log: Path) -> Iterator[AuditLog | None]:
    """None until the door has begun its log, or brought it up to date."""
    if not log.is_file():
        yield None
        return
    with closing(AuditLog(log)) as audit:
        yield audit if audit.version == LOG_VERSION else None
