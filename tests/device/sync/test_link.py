"""What a door sends its console, and which answers it believes."""

import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import msgspec
import pytest

from facevote_access import link_security
from facevote_access.credentials import Remote
from facevote_access.decide import decide
from facevote_access.events import Event
from facevote_access.protocol import FIRST_DENIAL, Poll, Status
from facevote_device.audit.log import AuditLog
from facevote_device.rules.reloading import Reloader
from facevote_device.state.folder import PAIRING, SIGNS, DoorState, Pairing
from facevote_device.state.sighting_queue import SightingQueue
from facevote_device.sync.console_client import Disowned, LinkError
from facevote_device.sync.link import Link
from facevote_device.sync.picture_sender import PictureSender
from facevote_device.system.clock import Clock
from in_process_door import SETTINGS
from support import run, wait_until

MQTT = '[mqtt]\nhost = "127.0.0.1"\ndoor = "front"\nremote_unlock = true\n'
DURESS, REFUSAL = Event("alarm", "duress", "a duress PIN"), Event("denied", "wrong-pin", "wrong")


@pytest.fixture
def sent(door, monkeypatch):
    """Every message that the door sends from now on, with its call."""
    messages, post = [], door.post

    def noting(call, message, secret):
        messages.append((call, message))
        return post(call, message, secret)

    monkeypatch.setattr(door, "post", noting)
    return messages


def own_rules_in(sent):
    return [message.own for call, message in sent if call == "wait" and message.own]


def deny(door, monkeypatch, detail):
    def wait(*_):
        raise Disowned(detail)

    monkeypatch.setattr(door.syncer.client, "wait", wait)
    return door.sync()


def test_own_rules_are_sent_until_the_console_has_them(local, door, member, sent):
    bob, _ = member("Bob")
    door.sync().sync()
    assert own_rules_in(sent) == []
    door.revoke("Bob")
    door.sync().sync()
    (own,) = own_rules_in(sent)
    assert msgspec.msgpack.decode(own)["people"][bob][3] == "revoked"
    local.sql("UPDATE doors SET own_digest = NULL")
    door.sync()
    assert own_rules_in(sent) == [own, own]


def test_the_first_console_is_sent_each_version_once(door, member, sent, monkeypatch):
    member("Bob")
    wait = door.sync().restart().syncer.client.wait
    monkeypatch.setattr(
        door.syncer.client,
        "wait",
        lambda *x: msgspec.structs.replace(wait(*x), is_time_known=None, has_own=None),
    )
    door.sync().sync().revoke("Bob")
    door.sync().sync()
    assert len(own_rules_in(sent)) == len(set(own_rules_in(sent))) == 2


def test_a_door_that_is_not_running_reports_its_own_rules_too(door, member, sent, catch_up):
    bob, _ = member("Bob")
    door.sync().revoke("Bob")
    catch_up()
    (own,) = own_rules_in(sent)
    assert bob in msgspec.msgpack.decode(own)["people"]


@pytest.mark.parametrize("detail", ["Not authenticated", FIRST_DENIAL])
def test_another_programs_401_on_loopback_shuts_nobody_out(door, member, monkeypatch, detail):
    _, pin = member("Ada")
    assert deny(door.sync().restart(), monkeypatch, detail).present(pin=pin) == "pin"


@pytest.mark.parametrize(("detail", "code"), [("No", "pin"), (FIRST_DENIAL, "rules-in-doubt")])
def test_the_first_consoles_own_401_still_counts(door, member, monkeypatch, detail, code):
    _, pin = member("Ada")
    DoorState(door.sync().config).remove(SIGNS)
    assert deny(door.restart(), monkeypatch, detail).present(pin=pin) == code


def test_a_401_over_pinned_tls_disowns_the_door_until_it_is_known_again(door, member, monkeypatch):
    _, pin = member("Ada")
    door.sync().config.write_text(SETTINGS + MQTT)
    assert decide(door.setup.rules, Remote(""), door.clock.known_time()).unlocks
    client = door.syncer.client
    client.pairing = msgspec.structs.replace(client.pairing, certificate="00")
    deny(door, monkeypatch, "whatever").restart()
    assert door.present(pin=pin) == "rules-in-doubt"
    assert not decide(door.setup.rules, Remote(""), door.clock.known_time()).unlocks
    assert door.sync().present(pin=pin) == "pin"


@pytest.mark.parametrize("where", ["in the console", "at the door"])
def test_an_unpaired_door_obeys_no_remote_unlock(local, door, where):
    door.config.write_text(SETTINGS + MQTT)
    assert decide(door.setup.rules, Remote(""), door.clock.known_time()).unlocks
    if where == "at the door":
        run("pair", "--undo", "--into", door.folder)
    else:
        local.call("DELETE", f"doors/{door.id}")
        door.sync()
    assert not decide(door.setup.rules, Remote(""), door.clock.known_time()).unlocks


def test_a_door_that_is_cut_off_keeps_its_alarms_and_says_what_it_dropped(local, door):
    door.config.write_text(SETTINGS + "[log]\nmax_events = 100")
    door.is_cut_off = True
    door.write_log(DURESS, *[REFUSAL] * 150)
    door.write_log(*[REFUSAL] * 50)
    door.is_cut_off = False
    door.sync()
    assert [each["code"] for each in local.get("events", event="alarm")] == ["duress"]
    (notice,) = local.get("events", event="fault")
    assert "dropped: 100," in notice["reason"]


def test_alarms_go_first_and_pass_a_console_that_has_no_room(local, door, monkeypatch):
    send = door.syncer.client.send

    def only_alarms(call, events):
        if any(each.event != "alarm" for each in events):
            raise LinkError("the console says: its disk is full")
        return send(call, events)

    monkeypatch.setattr(door.syncer.client, "send", only_alarms)
    door.write_log(*[REFUSAL] * 250, DURESS)
    door.sync()
    assert [each["code"] for each in local.get("events")] == ["duress"]


def test_an_alarm_does_not_wait_for_a_grant_that_may_be_taken_back(local, door):
    door.write_log(Event("granted", "pin", "PIN"), DURESS)
    assert not door.syncer.upload(door.log, mark=lambda: None)
    assert [each["code"] for each in local.get("events")] == ["duress"]


def test_an_unknown_keys_digest_is_sent_and_never_stored(door, sent):
    door.write_log(REFUSAL, Event("denied", "unknown", "a stranger"))
    door.syncer.upload(door.log, unknown_key=lambda time: f"digest at {time:%H:%M}")
    assert [each.key for each in sent[-1][1]] == ["digest at 12:00", None]
    with closing(AuditLog(door.log)) as log:
        assert [each.key for each in log.rows()] == [None, None]


@contextmanager
def later_console(secret, reply):
    """Serve one signed reply on loopback, again and again. Yield its URL and the polls."""
    polls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            polls.append(poll := msgspec.msgpack.decode(body, type=Poll))
            data = msgspec.msgpack.encode(reply)
            self.send_response(200)
            self.send_header(
                link_security.SIGNATURE, link_security.signature(secret, poll.nonce, data)
            )
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", polls
        server.shutdown()


def test_a_later_consoles_verbs_and_fields_fail_nothing(door, member):
    ada, _ = member("Ada")
    state = DoorState(door.sync().config)
    revision = msgspec.msgpack.decode(state.read("revision"))
    revision |= {"later": 1, "modes": {"palm_and_pin": ["always"]}}
    revision["members"][0][3] = True  # she is revoked
    revision["members"][0].append("a later field")
    commands = [{"verb": "ring", "tune": 3}, {"verb": "forgive", "by": "Olga", "later": 1}]
    reply = {"revision": msgspec.msgpack.encode(revision), "commands": commands, "later": 1}
    done, secret = [], state.pairing().secret
    with later_console(secret, reply) as (url, _):
        state.write(PAIRING, msgspec.json.encode(Pairing(url, None, secret)))
        reloader = Reloader(door.folder / "model.onnx", door.config)
        link = Link(
            state,
            reloader,
            SimpleNamespace(
                present=done.append, report=done.append, mark=int, sightings=SightingQueue()
            ),
            door.clock,
            status=lambda: Status("live", "", datetime.now(UTC).timestamp()),
            log=lambda: door.log,
            view=done.append,
            pictures=PictureSender(lambda: None, Clock()),
            unknown_key=lambda _: None,
            forgive=lambda: done.append("forgiven"),
        )
        with closing(link):
            link.start()
            assert set(wait_until(done.copy)) == {"forgiven"}
    assert reloader.updates.get().rules.site.objection(ada, None) == "revoked"
