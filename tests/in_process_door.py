"""A paired door's real rules, state and link, in this process, with no camera, lock or thread."""

import io
import itertools
import secrets
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

import httpx
import msgspec

from facevote.machine_clock import Machine
from facevote.recognizer import Recognizer
from facevote_access import link_security, protocol
from facevote_access.checker import check_member
from facevote_access.credentials import Key
from facevote_access.decide import Context, decide
from facevote_access.events import Record
from facevote_access.keys import key_digest
from facevote_access.open_messages import OpenState
from facevote_access.protocol import ENFORCED, Greeting, Logged, Status, Welcome
from facevote_access.stand_ins import with_stand_in
from facevote_device.admin import revoking
from facevote_device.audit.writer import LogWriter
from facevote_device.rules.rulebook import Rulebook
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DoorState, Pairing
from facevote_device.sync.console_client import ConsoleClient, LinkError, _refusal
from facevote_device.sync.pairing import keep_pairing
from facevote_device.sync.syncing import Syncer

SETTINGS = """
[recognition]
require_spoof_check = false
[lock]
pin = 17
unlocks_on = "high"
[console]
remote_unlock = true
[readers.both]
kind = "osdp"
device = "/dev/ttyUSB0"
key = "8f1c5a7e93b2d4061e7a9c3f5b8d2e40"
"""


class FakeMachine(Machine):
    """At first it is a PC that is not synchronised, and whose clock is right."""

    def __init__(self, true_time):
        self.true_time, self.error = true_time, timedelta()
        self.is_pi = self.has_battery = self.has_network_time = False
        self.reboot()

    def reboot(self):
        self._boot, self._booted = secrets.token_hex(8), self.true_time.now

    def time(self):
        return (self.true_time.now + self.error).timestamp()

    def uptime(self):
        return (self.true_time.now - self._booted).total_seconds()

    def boot(self):
        return self._boot

    def is_synchronised(self):
        return self.has_network_time

    def is_pc(self):
        return not self.is_pi

    def hardware_time(self):
        return self.time() if self.has_battery else None

    def lacks_battery(self):
        return not self.has_battery


class InProcessClock(DoorClock):
    """A real door's clock on a `FakeMachine`, whose `error` it shares."""

    def __init__(self, state, machine):
        super().__init__(state, machine)
        self.machine = machine

    def seconds(self):
        return self.machine.true_time.seconds

    @property
    def error(self):
        return self.machine.error

    @error.setter
    def error(self, error):
        self.machine.error = error


class Answer(io.BytesIO):
    def __init__(self, response):
        super().__init__(response.content)
        self.status, self.headers = response.status_code, response.headers


class InProcessClient(ConsoleClient):
    def __init__(self, pairing, door):
        super().__init__(pairing)
        self._door = door

    @contextmanager
    def open(self, call, message):
        if self._door.is_cut_off:
            raise LinkError("the link is cut")
        answer = Answer(self._door.post(call, message, self.pairing.secret))
        if answer.status >= 300:
            raise _refusal(answer)
        yield answer


class InProcessDoor:
    """With `id`, it is a new device for that door. It hears of changes only in `sync`."""

    def __init__(self, console, folder, name="Front door", settings=SETTINGS, id=None):
        self.console, self.folder, self.is_cut_off = console, folder, False
        self._http = httpx.Client(base_url=console.url, transport=console.transport)
        self._rows, self.machine = itertools.count(1), FakeMachine(console.time)
        self.log, self._wiring = folder / "door.sqlite", Settings()
        self.config = folder / "door.toml"
        folder.mkdir()
        self.config.write_text(settings)
        self.pair(name, id).sync()

    def pair(self, name="Front door", id=None):
        """Pair this device as a new door or, with `id`, as that one. It does not call yet."""
        console = self.console
        made = console.call("POST", *((f"doors/{id}/code",) if id else ("doors", {"name": name})))
        self.id = made["id"]
        answer = self.post("pair", Greeting(made["code"].replace("-", "")), b"")
        secret = msgspec.msgpack.decode(answer.content, type=Welcome).secret
        keep_pairing(DoorState(self.config), Pairing(console.url, None, secret))
        return self.restart()

    def post(self, call, message, secret):
        headers = {"Authorization": f"Bearer {link_security.bearer(secret)}"}
        path = f"{protocol.PATH}/{protocol.VERSION}/{call}"
        return self._http.post(path, content=msgspec.msgpack.encode(message), headers=headers)

    def restart(self):
        """Start the door's program again. Only its files are left."""
        self._rulebook, self._model = Rulebook(self.config), None
        self._rulebook.learn()
        state, self._run = self._rulebook.state, secrets.token_hex(8)
        self.clock = InProcessClock(state, self.machine)
        client = InProcessClient(state.pairing(), self)
        self.syncer = Syncer(client, state, self._rulebook.site, self.clock)
        self.clock.tick()
        return self

    def set_clock_error(self, **error):
        """Make the system's clock wrong, as in `set_clock_error(hours=-6)` for a slow one."""
        self.machine.error = timedelta(**error)
        return self

    def become_pi(self, has_battery=False):
        """Move the door's files to a Raspberry Pi that has just booted, with no network time."""
        self.machine.is_pi, self.machine.has_battery = True, has_battery
        return self.reboot()

    def reboot(self, **off_for):
        """Cut the power, as in `reboot(hours=6)`. A Pi with no battery loses that time."""
        self.console.time.advance(**off_for)
        if self.machine.is_pi and not self.machine.has_battery:
            self.machine.error -= timedelta(**off_for)
        self.machine.reboot()
        return self.restart()

    def revoke(self, name, undo=False):
        """Run `facevote revoke` at the door, and return what it says."""
        return (revoking.restore if undo else revoking.revoke)(name, self.config)

    def sync(self, **facts):
        """Take in all that the console has, and confirm it. `facts` go into the door's status."""
        self.console.train()
        self.commands = []
        with suppress(LinkError):
            self._poll(facts)
            self.console.train()
            self._poll(facts)
            self.syncer.fetch_model()
            self.syncer.erase(self.log, self.syncer.digest)
            self._poll(facts)
            self.syncer.upload(self.log)
        while not self.syncer.prune(self.log):  # a door that is cut off does this too
            pass
        return self

    def _poll(self, facts):
        try:
            self.commands += self.syncer.poll(self._status(facts), hold=False).commands
        finally:
            self.syncer.store()

    def _status(self, facts):
        status = Status(
            "live",
            "0.2.0",
            self.clock.calendar().timestamp(),
            enforces=ENFORCED,
            is_time_known=self.clock.known_time() is not None,
            run=self._run,
        )
        if setup := self.setup:
            facts = {
                "revision": setup.rules.revision,
                "model": setup.recognizer.checksum,
                "has_lock": setup.settings.lock is not None,
                "allows_unlock": setup.rules.console_unlock,
                "has_own_rules": setup.rules.own.limits_anyone,
                "checks_pictures": setup.settings.recognition.require_spoof_check,
                "reads": setup.settings.reads,
                "needs_turn": setup.rules.needs_turn,
                "log": protocol.LogState(setup.settings.log.days),
                "learns": True,
                "opening": OpenState(),
            } | facts
        return msgspec.structs.replace(status, **facts)

    @property
    def setup(self):
        """What a running door would make of its files. It is None until there is a model."""
        if not (checksum := self.syncer.model_on_disk()):
            self._rulebook.learn()
            return None
        if not self._model or self._model.checksum != checksum:
            self._model = Recognizer.load(self.folder / "model.onnx")
        try:
            setup = self._rulebook.read(self._model)
            self._wiring = setup.settings.wiring
            return setup
        except SettingsError as error:
            return self._rulebook.doubt(self._model, str(error)).on(self._wiring)
        finally:
            self._rulebook.keep(self.folder / "model.onnx")

    @property
    def state(self):
        return self.console.get(f"doors/{self.id}")

    def present(self, **keys):
        """Show keys in turn, as in `present(card="123", pin="456")`. Return the last code."""
        rules, context = self.setup.rules, Context()
        for kind, text in keys.items():
            key = Key(kind.rstrip("_"), key_digest(kind.rstrip("_"), text, rules.keys.salt))
            decision = decide(rules, key, self.clock.known_time(), context)
            if decision.wants:
                context = Context((*context.earlier, key))
        return decision.event.code

    def admits(self, id):
        """Say whether this member gets in, with all that the door knows them to have."""
        setup = self.setup
        name = setup.rules.names.get(id, "")
        has_face = bool(setup.recognizer.enrolled(name))
        return check_member(setup.rules, name, has_face, self.clock.known_time()).code is None

    def write_log(self, *events):
        """Put events in the door's own log, and prune it. `sync` uploads them."""
        state, retention = self._rulebook.state, self.setup.settings.log
        writer = LogWriter(self.log, retention, self.clock.known_time, print, state.is_paired)
        with closing(writer):
            for event in events:
                writer.put(Record(event, self.clock.calendar(), ""))
            writer.tidy()

    def saw(self, event, code, person_id=None, **more):
        person = person_id and "a member"
        logged = Logged(next(self._rows), self.clock.calendar(), event, code, code, "")
        logged = msgspec.structs.replace(logged, **{"person": person} | more, person_id=person_id)
        self.syncer.client.send("events", [with_stand_in(logged)])
