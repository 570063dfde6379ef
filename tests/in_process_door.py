"""A paired door's real rules, state and link, in this process, with no camera, lock or thread."""

import io
import itertools
from contextlib import contextmanager, suppress
from datetime import timedelta

import httpx
import msgspec

from facevote.recognizer import Recognizer
from facevote_access import protocol
from facevote_access.checker import check_member
from facevote_access.credentials import Key
from facevote_access.decide import Context, decide
from facevote_access.keys import key_digest
from facevote_access.protocol import ENFORCED, Greeting, Logged, Status, Welcome, with_stand_in
from facevote_device.rules.rulebook import Rulebook
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.folder import PAIRING, DoorState, Pairing
from facevote_device.sync.console_client import ConsoleClient, LinkError, _refusal
from facevote_device.sync.syncing import Syncer
from facevote_device.system.clock import Clock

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


class DoorClock(Clock):
    def __init__(self, true_time):
        self.true_time, self.error = true_time, timedelta()

    def seconds(self):
        return self.true_time.seconds

    def calendar(self):
        return self.true_time.now + self.error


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
        self._rows, self.clock = itertools.count(1), DoorClock(console.time)
        made = console.call("POST", *((f"doors/{id}/code",) if id else ("doors", {"name": name})))
        self.id, self.config = made["id"], folder / "door.toml"
        folder.mkdir()
        self.config.write_text(settings)
        answer = self.post("pair", Greeting(made["code"].replace("-", "")), b"")
        secret = msgspec.msgpack.decode(answer.content, type=Welcome).secret
        DoorState(self.config).write(
            PAIRING, msgspec.json.encode(Pairing(console.url, None, secret))
        )
        self.restart()
        self.sync()

    def post(self, call, message, secret):
        headers = {"Authorization": f"Bearer {protocol.bearer(secret)}"}
        path = f"{protocol.PATH}/{protocol.VERSION}/{call}"
        return self._http.post(path, content=msgspec.msgpack.encode(message), headers=headers)

    def restart(self):
        self._rulebook, self._model = Rulebook(self.config), None
        self._rulebook.site.recall()
        state = self._rulebook.state
        self.syncer = Syncer(InProcessClient(state.pairing(), self), state, self._rulebook.site)

    def sync(self, **facts):
        """Take in all that the console has, and confirm it. `facts` go into the door's status."""
        self.console.train()
        self.commands = []
        with suppress(LinkError):
            self._poll(facts)
            self.console.train()
            self._poll(facts)
            self.syncer.fetch_model()
            self.syncer.erase(self.folder / "door.sqlite", self.syncer.digest)
            self._poll(facts)
        return self

    def _poll(self, facts):
        try:
            self.commands += self.syncer.poll(self._status(facts), hold=False).commands
        finally:
            self.syncer.store()

    def _status(self, facts):
        status = Status("live", "0.2.0", self.clock.calendar().timestamp(), enforces=ENFORCED)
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
                "is_time_known": self.clock.known_time() is not None,
            } | facts
        return msgspec.structs.replace(status, **facts)

    @property
    def setup(self):
        """What a running door would make of its files. It is None until there is a model."""
        if not (checksum := self.syncer.model_on_disk()):
            return None
        if not self._model or self._model.checksum != checksum:
            self._model = Recognizer.load(self.folder / "model.onnx")
        try:
            return self._rulebook.read(self._model)
        except SettingsError as error:
            return self._rulebook.doubt(self._model, str(error)).on(Settings())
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

    def saw(self, event, code, person_id=None, **more):
        person = person_id and "a member"
        logged = Logged(next(self._rows), self.clock.calendar(), event, code, code, "")
        logged = msgspec.structs.replace(logged, person=person, person_id=person_id, **more)
        self.syncer.client.send("events", [with_stand_in(logged)])
