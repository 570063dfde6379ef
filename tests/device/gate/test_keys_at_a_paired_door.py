"""Duress PINs, unknown keys and remote unlocks, where the rules are in doubt or incomplete."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from doors import WIRING, SteppedDoor, history
from facevote_access.credentials import Remote
from facevote_access.keys import key_digest
from facevote_device.gate import unknown_keys
from facevote_device.state.folder import PAIRING, DoorState
from paired_doors import QuickClient
from readers import LOCAL, Peripheral
from support import free_port, run, wait_until


@pytest.mark.parametrize("restarts", [False, True])
def test_a_duress_pin_raises_its_alarm_despite_a_typo(model, config, pins, restarts):
    whom = "s12", "--config", config, "--model", model
    run("pin", *whom, "--choose", stdin="40719583\n" * 2)
    run("pin", *whom, "--duress", "--choose", stdin="86203947\n" * 2)
    door = SteppedDoor(model, config)
    config.write_text(WIRING + "[acess]")
    if restarts:
        door.door.close()
        door = SteppedDoor(model, config)
    with door:
        door.reload()
        door.core.gate.offer("pin", "86203947")
    assert [(each.code, each.person) for each in door.events("alarm", "denied")] == [
        ("duress", "s12"),
        ("rules-in-doubt", None),
    ]
    assert history(pins.pin(17)) == [False]


def test_a_duress_pin_reaches_the_console_despite_a_typo(paired):
    with paired.running() as door:
        paired.config.write_text(paired.config.read_text() + "[acess]")
        door.reload()
        door.core.gate.offer("pin", paired.duress)
        (alarm,) = wait_until(lambda: paired.console.get("events", event="alarm"))
    assert (alarm["code"], alarm["person"]) == ("duress", "Ada")


@pytest.mark.parametrize("where", ["in the console", "at the door"])
def test_an_unpaired_door_obeys_no_mqtt_unlock(paired, pins, where):
    broker = f'[mqtt]\nhost = "127.0.0.1"\nport = {free_port()}\ndoor = "a"\ntls = false\n'
    paired.config.write_text(f"{paired.config.read_text()}{broker}remote_unlock = true\n")
    unlock = Remote("unlock over MQTT")
    with paired.running() as door:
        assert door.core.gate.present(unlock)
        door.core.gate.relock()
        if where == "in the console":
            paired.console.call("DELETE", f"doors/{paired.id}")
        else:
            DoorState(paired.config).remove(PAIRING)
            door.reload()
        paired.step_until(lambda: door.core.rules.in_force.is_unpaired)
        assert not door.core.gate.present(unlock)
    with SteppedDoor(paired.device.folder / "model.onnx", paired.config) as door:
        assert not door.core.gate.present(unlock)
    assert history(pins.pin(17)) == [False, True, False]


def test_an_unknown_keys_digest_goes_to_the_console_and_onto_no_disk(paired, monkeypatch):
    sent, send = [], QuickClient.send

    def spy(client, call, message):
        if call == "events":
            sent.extend(row for row in message if row.event == "denied")
        return send(client, call, message)

    monkeypatch.setattr(QuickClient, "send", spy)
    with paired.running() as door:
        salt = door.core.rules.in_force.keys.salt
        for kind, text in (("pin", "11112222"), ("card", "4711"), ("pass", "nothing")):
            door.clock.now += 1.2345678
            door.core.gate.offer(kind, text)
        wait_until(lambda: len(sent) >= 3)
    pin, card = key_digest("pin", "11112222", salt), key_digest("card", "4711", salt)
    assert {row.code: row.key for row in sent} == {
        "wrong-pin": pin,
        "unknown-card": card,
        "unknown-pass": None,
    }
    files = [path for path in paired.device.folder.rglob("*") if path.is_file()]
    assert not any(pin.encode() in path.read_bytes() for path in files)
    assert pin not in repr(door.records)


def test_only_the_latest_unknown_keys_are_kept(monkeypatch):
    monkeypatch.setattr(unknown_keys, "MOST", 2)
    keys = unknown_keys.UnknownKeys()
    times = [datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=n) for n in range(3)]
    for time, digest in zip(times, "abc"):
        keys.add(time, digest)
    assert [keys.at(time) for time in times] == [None, "b", "c"]


@pytest.mark.slow
@pytest.mark.parametrize("groups", [[1], []], ids=["her door", "not her door"])
def test_a_duress_pin_at_an_opened_reader_raises_its_alarm_unseen(paired, pins, tmp_path, groups):
    def told(kind):
        return {(x["code"], x["person"]) for x in paired.console.get("events", event=kind)}

    paired.console.change(paired.ada, groups=groups)
    paired.device.sync()
    with closing(outside := Peripheral(tmp_path / "bus")):
        outside.status[LOCAL] = bytes([1, 0])
        paired.config.write_text(paired.config.read_text() + outside.settings)
        with paired.running() as door:
            wait_until(lambda: door.events("alarm"))
            # Keys are dropped until the door listens.
            wait_until(lambda: door.events("denied") or outside.type(f"{paired.pin}#"), pause=0.7)
            outside.type(f"{paired.duress}#")
            paired.step_until(lambda: ("duress", "Ada") in told("alarm"))
            assert door.core.gate.sign().sign == "refused"
    usual, *_, duress = door.events("denied")
    assert usual == duress and told("denied") == {("tamper", None)}
    assert told("alarm") == {("tamper", None), ("duress", "Ada")}
    assert history(pins.pin(17)) == [False]
