"""An opened reader, as the log, the console, a webhook and the broker tell of it."""

import json
from contextlib import closing

import pytest

from doors import broker, history, subscriber
from facevote_console.notifications import webhooks
from readers import Peripheral
from released.peers import Receiver
from support import free_port, lines, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("mosquitto")]


def test_an_opened_reader_is_told_of_everywhere_until_it_is_closed(paired, pins, tmp_path):
    def heard(leaf):
        return [text for topic, text in list(client.heard) if topic == f"facevote/front/{leaf}"]

    def is_on_now():
        return "has been opened, or taken off its wall. Look" in console.owner().get("/").text

    console, port = paired.console, free_port()
    console.call("POST", f"people/{paired.ada}/cards", {"number": "9100234567"})
    mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ndoor = "front"\ntls = false\n'
    with (
        closing(Peripheral(tmp_path / "bus")) as outside,
        broker(tmp_path, port),
        subscriber(port) as client,
        Receiver() as receiver,
    ):
        form = console.owner().form("/settings", "/settings/webhooks")
        form.save(url=receiver.url, topics=["alarm", "health"])
        paired.config.write_text(paired.config.read_text() + mqtt + outside.settings)
        with paired.running() as door:
            wait_until(lambda: heard("alarm"))
            outside.report(tamper=1)
            outside.report(tamper=1)
            paired.step_until(is_on_now)
            wait_until(lambda: door.events("denied") or outside.swipe(9100234567, 37), pause=0.7)
            assert {each.code for each in door.events("denied")} == {"tamper"}
            assert history(pins.pin(17)) == [False]
            assert "tamper" in json.loads(heard("faults")[-1])

            outside.report()
            outside.swipe(9100234567, 37)
            paired.step_until(lambda: not is_on_now() and console.get("events", event="granted"))
            wait_until(lambda: heard("alarm")[-2:] == ["ON", "OFF"])
        (hook,) = webhooks.ids(console.site)
        while webhooks.deliver_next(console.site, hook):
            pass
        assert len(receiver.with_code("tamper")) == 2
    assert [json.loads(each)["event_type"] for each in heard("alarm_event")] == ["tamper"]
    for log in (console.get("events"), lines("log", "--config", paired.config)):
        told = [each["event"] for each in log if each["code"] == "tamper"]
        assert sorted(kind for kind in told if kind != "denied") == ["alarm", "recovered"]
