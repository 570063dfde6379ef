"""What is sent, to whom and when. The console's clock is the test's, and Apprise is real."""

import base64
import io
import json
import random
import re
import zipfile
from datetime import timedelta
from unittest.mock import patch

import pytest

from alerting import Inbox
from consoles import words_on
from facevote_access.events import Event
from facevote_console.doors import doors, evacuation
from facevote_console.errors import DiskFailure
from facevote_console.notifications import webhooks
from facevote_console.notifications.alerts import batches
from facevote_console.notifications.alerts.kinds import KINDS
from facevote_console.site.core import TERMINAL
from facevote_console.site.since import newest_change
from restores import WITNESSES, back_up, restore

pytestmark = pytest.mark.slow  # the inbox has a port
FORCED, DURESS = "Alarm at Front door: forced open", "Duress alarm at Front door"


def drill(console):
    console.time.advance(seconds=1)
    evacuation.start(console.site, TERMINAL)
    evacuation.all_clear(console.site, TERMINAL)


def test_each_kind_reaches_only_those_who_chose_it(local, front, back, alerts):
    ada, ben = local.add("Ada"), local.add("Ben")
    front.saw("alarm", "held-open")  # before anyone had asked
    for kind in KINDS:
        alerts.add(kind, kinds=[kind], doors=[front.id], people=[ada] if kind == "arrival" else [])
    for door in (front, back):
        door.saw("ring", "bell-button")
        door.saw("alarm", "forced-open")
        door.saw("fault", "camera-lost")
        door.saw("denied", "unknown", nearest="Ben", nearest_id=ben)
        door.saw("denied", "spoof")
        door.saw("granted", "face", ada)
    front.saw("granted", "face", ben)
    front.saw("granted", "card", ada, way_out=True)
    front.saw("denied", "too-dark")
    front.saw("alarm", "tamper", replay=True)
    sent = alerts.sent()
    assert sorted((x["to"], x["title"]) for x in sent) == [
        ("alarm", FORCED),
        ("arrival", "Ada arrived at Front door"),
        ("fault", "Fault at Front door"),
        ("ring", "Doorbell at Front door"),
        ("stranger", "A picture at Front door"),
        ("stranger", "A stranger at Front door"),
    ]
    assert "Ben" not in str(sent) and "late" not in str(sent) and alerts.sent() == []
    owner = local.owner()
    for each in sent:
        path = each["message"].split("\nhttps://doors.test")[1]
        assert path.endswith("/answer") == (each["to"] == "ring") and owner.page(path)


def test_a_flood_is_folded_and_duress_never_is(local, front, back, alerts):
    ada = local.add("Ada")
    alerts.add()
    front.saw("alarm", "forced-open")
    assert alerts.titles() == [FORCED]
    for _ in range(30):
        front.saw("alarm", "forced-open")
        local.time.advance(seconds=1)
        assert alerts.sent() == []
    back.saw("alarm", "forced-open")
    for _ in range(3):
        front.saw("alarm", "duress", ada)
    assert alerts.titles() == [DURESS] * 3 + ["Alarm at Back door: forced open"]
    front.saw("alarm", "duress", ada)
    assert "Ada typed their duress PIN" in alerts.sent()[0]["message"]
    local.time.advance(seconds=30)
    (folded,) = alerts.sent()
    assert "This happened 30 times, on Mon 7 Jan at 12:00." in folded["message"]

    count = 0
    for _ in range(60):  # half an hour
        front.saw("alarm", "forced-open")
        local.time.advance(seconds=30)
        count += len(alerts.sent())
    assert count == 4
    assert re.search(
        r"from Mon 7 Jan at 12:\d\d to 12:\d\d\.", alerts.inbox.received[-1]["message"]
    )


def test_each_ring_goes_at_once(front, alerts):
    alerts.add(kinds=["ring"])
    for _ in range(3):
        front.saw("ring", "bell-button")
        assert alerts.titles() == ["Doorbell at Front door"]


def test_hours_hold_back_all_but_the_gravest_unless_the_time_is_unknown(local, front, alerts):
    local.call("PATCH", "settings", {"timezone": "Asia/Tokyo"})  # where it is 21:00
    alerts.add(hours=["Mon-Fri 08:00-18:00"])
    front.saw("alarm", "forced-open")
    front.saw("alarm", "duress")
    assert alerts.titles() == [DURESS]
    local.clock.known = False
    front.saw("fault", "log")
    assert alerts.titles() == ["Fault at Front door"]
    local.clock.known = True
    local.time.advance(hours=12)
    assert alerts.sent() == []
    front.saw("alarm", "forced-open")
    assert "That was at 09:00." in alerts.sent()[0]["message"]


def test_fire_and_an_evacuation_are_sent_at_any_hour(local, front, alerts):
    alerts.add(hours=["daily 20:00-21:00"])
    front.saw("alarm", "fire")
    evacuation.start(local.site, TERMINAL)
    assert alerts.titles() == ["Fire alarm at Front door", "Evacuation"]
    evacuation.all_clear(local.site, TERMINAL)
    assert alerts.titles() == ["All clear"]


def test_alerts_outlive_a_failure_and_a_restart_and_say_when(local, front, alerts):
    alerts.add(name="Desk")
    alerts.inbox.status = 307
    front.saw("fault", "camera-lost")
    front.saw("recovered", "camera-lost")
    assert alerts.sent() == alerts.sent() == [] and alerts.inbox.tries == 1
    front.saw("alarm", "duress")
    assert alerts.sent() == [] and alerts.inbox.tries == 2  # it waits for no retry
    assert "Alerts to Desk are failing" in words_on(local.owner().page("/"))
    assert local.get("alerts")[0]["failure"] == "it answered with status 307"
    local.restart()
    local.time.advance(hours=2)
    doors.rename(local.site, TERMINAL, front.id, "Lobby {door}")
    alerts.inbox.status = 200
    duress, fault = alerts.sent()
    assert duress["title"] == "Duress alarm at Lobby {door}"
    assert "That was on Mon 7 Jan at 12:00. This alert is late." in duress["message"]
    assert "It has ended since." in fault["message"]
    local.restart()
    assert alerts.sent() == [] and local.get("alerts")[0]["failure"] is None


def test_a_mended_address_gets_what_waited_and_outlives_a_restore(local, front, alerts):
    id, owner = alerts.add("old"), local.owner()
    backup, alerts.inbox.status = back_up(local), 404
    assert "would be lost" not in owner.page(f"/alerts/{id}")
    front.saw("alarm", "duress")
    front.saw("fault", "log")
    assert alerts.sent() == []
    assert "1 alarm that it has not got would be lost" in owner.page(f"/alerts/{id}")
    refused = owner.form(f"/alerts/{id}").send(url="ntfy://doors", name="Desk")
    assert refused.status_code == 400 and "is a public service" in refused.text
    assert local.api.patch(f"alerts/{id}", json={"url": "", "name": "Desk"}).status_code == 400
    assert local.get("alerts")[0]["name"] == ""
    alerts.inbox.status = 200
    owner.form(f"/alerts/{id}").save(url=alerts.inbox.address("mended"))
    assert alerts.titles() == [DURESS, "Fault at Front door"]
    assert {x["to"] for x in alerts.inbox.received} == {"mended"}

    local.call("PATCH", f"alerts/{id}", {"url": alerts.inbox.address("patched")})
    assert "patched" not in str(local.get("changes"))
    restore(local, backup)
    front.sync().saw("alarm", "forced-open")
    assert [x["to"] for x in alerts.sent()] == ["patched"]


def test_a_recipient_is_untested_until_its_address_has_taken_something(local, front, alerts):
    def marks():
        card, now = (words_on(owner.page(path)) for path in ("/alerts", "/"))
        return "Not tested yet" in card, "Alerts have not been tested yet." in now

    id, owner = alerts.add(), local.owner()
    assert marks() == (True, True)
    local.call("POST", f"alerts/{id}/test")
    assert marks() == (False, False)
    local.call("PATCH", f"alerts/{id}", {"url": alerts.inbox.address("new")})
    assert marks() == (True, True)
    front.saw("fault", "log")
    assert alerts.sent() and marks() == (False, False)
    alerts.add("second")
    assert marks() == (True, False)


def test_only_alarms_are_still_sent_after_a_day(local, front, alerts):
    alerts.add()
    alerts.inbox.status = 500
    front.saw("fault", "log")
    front.saw("alarm", "forced-open")
    local.time.advance(hours=25)
    front.saw("fault", "gpio", time=local.time.now - timedelta(hours=25))
    assert alerts.sent() == []
    alerts.inbox.status = 200
    local.time.advance(seconds=10)
    assert alerts.titles() == [FORCED]


def test_a_door_with_a_slow_clock_is_not_taken_to_be_late(front, alerts):
    alerts.add(kinds=["ring"])
    front.machine.has_network_time = True
    front.set_clock_error(days=-3).sync()
    front.saw("ring", "bell-button")
    assert "Someone rang. That was at 12:00.\n" in alerts.sent()[0]["message"]


def test_pictures_go_only_on_the_owners_word_and_never_cost_the_alert(local, front, alerts):
    id = alerts.add(pictures=True)
    assert "None, since snapshots are off" in local.owner().page("/alerts")
    local.call("DELETE", f"alerts/{id}")
    local.call("PATCH", "settings", {"snapshots": True})
    alerts.add("plain", kinds=["stranger"])
    owner, told = local.owner(), "A picture of a visit may be sent"
    assert told not in owner.page("/settings/notice")
    alerts.add("pictured", kinds=["stranger"], pictures=True)
    assert told in owner.page("/settings/notice")
    front.saw("denied", "unknown", snapshot=b"a face")
    sent = {x["to"]: [y["base64"] for y in x["attachments"]] for x in alerts.sent()}
    assert sent == {"plain": [], "pictured": [base64.b64encode(b"a face").decode()]}
    alerts.inbox.takes_pictures = False
    front.saw("denied", "spoof", snapshot=b"a face")
    assert [x["attachments"] for x in alerts.sent()] == [[], []]


def test_what_waits_follows_an_erasure_and_an_edit(local, front, alerts):
    ada = local.add("Ada")
    id = alerts.add(kinds=["arrival", "fault", "alarm"], people=[ada])
    with zipfile.ZipFile(io.BytesIO(local.api.get(f"people/{ada}/export").content)) as export:
        assert json.loads(export.read("about.json"))["recipients_of_arrivals"] == 1
    alerts.inbox.status = 500
    front.saw("granted", "face", ada)
    front.saw("fault", "log")
    front.saw("alarm", "forced-open")
    assert alerts.sent() == []
    local.call("DELETE", f"people/{ada}")
    front.saw("denied", "unknown")  # before it asks for these
    edited = local.call("PATCH", f"alerts/{id}", {"kinds": ["arrival", "alarm", "stranger"]})
    alerts.inbox.status = 200
    local.time.advance(seconds=10)
    assert alerts.titles() == [FORCED] and edited["people"] == []


@pytest.mark.parametrize("is_restored", [False, True])
def test_an_erased_persons_duress_alarm_is_sent_with_no_name(local, front, alerts, is_restored):
    ada = local.add("Ada")
    alerts.add()
    backup, alerts.inbox.status = back_up(local), 500
    front.saw("alarm", "duress", ada)
    assert alerts.sent() == []
    local.call("DELETE", f"people/{ada}")
    if is_restored:
        restore(local, backup)
    alerts.inbox.status = 200
    local.time.advance(seconds=10)
    (sent,) = alerts.sent()
    assert sent["title"] == DURESS and sent["message"].startswith("Someone typed their duress PIN")
    assert "Ada" not in str(sent) and local.get("events", event="alarm") == []


def test_a_full_disk_does_not_repeat_an_alert(front, alerts):
    alerts.add()
    front.saw("alarm", "duress")
    with patch.object(batches, "remove", side_effect=DiskFailure):
        for _ in range(3):
            with pytest.raises(DiskFailure):
                alerts.sent()
    assert alerts.sent() == [] and len(alerts.inbox.received) == 1


def test_an_evacuation_is_an_alarm_for_every_door(local, front, alerts):
    alerts.add(doors=[front.id])
    for _ in range(2):  # the second is not folded
        evacuation.start(local.site, TERMINAL)
        (started,) = alerts.sent()
        assert started["title"] == "Evacuation" and started["message"].endswith("/roll-call")
        assert "ended" not in started["message"]
        evacuation.all_clear(local.site, TERMINAL, newest_change(local.site))
        assert alerts.titles() == ["All clear"]


def test_an_overtaken_evacuation_or_all_clear_says_so_in_its_title(local, front, alerts):
    alerts.add()
    drill(local)
    ended, clear = alerts.sent()
    assert (ended["title"], clear["title"]) == ("Ended: an evacuation", "All clear")
    assert ended["message"].startswith("It is over.")
    drill(local)
    evacuation.start(local.site, TERMINAL)
    assert alerts.titles() == ["Evacuation", "An evacuation is going on"]
    evacuation.all_clear(local.site, TERMINAL)
    evacuation.start(local.site, TERMINAL)
    local.time.advance(hours=3)  # it runs out, and nobody has said that all is clear
    assert alerts.titles() == ["Ended: an evacuation"]


def test_the_evacuation_page_says_who_was_not_alerted(local, front, alerts):
    def page():
        return words_on(local.owner().page("/evacuation"))

    assert "Nobody would be alerted, since no recipient" in page()
    evacuation.start(local.site, TERMINAL)
    assert "Nobody was alerted, since no recipient" in page()
    alerts.add()  # too late
    assert alerts.sent() == [] and "Nobody was alerted." in page()
    evacuation.all_clear(local.site, TERMINAL)
    assert alerts.sent() and "alerted" not in page()

    alerts.inbox.status = 500
    evacuation.start(local.site, TERMINAL)
    assert "Nobody has been alerted yet" in page()
    assert alerts.sent() == [] and "Nobody has been alerted yet" in page()
    alerts.inbox.status = 200
    local.time.advance(seconds=10)
    assert alerts.sent() and "alerted" not in page()

    evacuation.all_clear(local.site, TERMINAL)
    with Inbox() as broken:
        broken.status = 500
        local.call("POST", "alerts", {"url": broken.address()})
        local.time.advance(seconds=10)
        evacuation.start(local.site, TERMINAL)
        assert alerts.sent() and "The alert has not reached 1 recipient." in page()


@pytest.mark.parametrize("witness", WITNESSES)
def test_a_restore_repeats_nothing_and_loses_no_alarm(local, front, alerts, witness):
    alerts.add()
    backup = back_up(local)
    front.write_log(Event("alarm", "duress", "a duress PIN"), Event("fault", "log", "full"))
    front.sync()
    assert alerts.titles() == [DURESS, "Fault at Front door"]
    local.time.advance(minutes=5)
    front.write_log(Event("alarm", "forced-open", "while the console was away"))
    local.time.advance(minutes=5)
    restore(local, backup, witness)
    front.sync()
    assert len(local.get("events", event="alarm")) == 2
    assert alerts.titles() == [FORCED]


def test_what_waited_in_the_replaced_site_is_sent_once(local, front, alerts):
    alerts.add()
    alerts.inbox.status = 500
    front.saw("alarm", "forced-open")
    assert alerts.sent() == []
    backup = back_up(local)
    front.saw("alarm", "duress")
    restore(local, backup)
    alerts.inbox.status = 200
    assert alerts.titles() == [DURESS, FORCED]
    restore(local, backup)
    assert alerts.sent() == []


@pytest.mark.parametrize("ran_apart", [False, True])
def test_changes_that_a_restore_carries_over_are_told_once(
    local, front, alerts, monkeypatch, ran_apart
):
    def hooked():
        heard.clear()
        while webhooks.deliver_next(local.site, *webhooks.ids(local.site)):
            pass
        return [kind for kind in heard if kind != "item-held-back"]

    heard = []
    monkeypatch.setattr(webhooks, "post", lambda *sent: heard.append(sent[3]["kind"]))
    backup = back_up(local)
    drill(local)  # before anyone had asked
    alerts.add()
    webhooks.add(local.site, TERMINAL, "http://127.0.0.1:9/hook", ["change"])
    if ran_apart:  # the two sites then give the same ids to different changes
        older = back_up(local, "older.zip")
        for _ in range(3):
            drill(local)
        backup = back_up(local, "newer.zip")
        restore(local, older, "the door")
        front.sync()
    drill(local)
    alerts.watch(80)
    alerts.watch(2, front.sync())
    assert len(alerts.sent()) == 4 and "door-back" in hooked()
    restore(local, backup)
    assert alerts.sent() == [] and hooked() == ["backup-restored"]

    evacuation.start(local.site, TERMINAL)  # the console stops before it has read this
    restore(local, backup)
    (sent,) = alerts.sent()
    assert sent["title"] == "Evacuation" and "times" not in sent["message"]
    assert hooked() == ["evacuation-started", "backup-restored"]


@pytest.mark.parametrize("seed", range(2))
def test_every_alarm_is_counted_once_whatever_goes_wrong(local, front, back, alerts, seed):
    chance, raised = random.Random(seed), {"duress": 0, "forced-open": 0}
    alerts.add()
    for _ in range(60):
        move = chance.choices(["raise", "wait", "fail", "restart"], [10, 4, 2, 1])[0]
        if move == "raise":
            raised[code := chance.choice(list(raised))] += 1
            chance.choice([front, back]).saw("alarm", code)
        elif move == "wait":
            local.time.advance(seconds=chance.choice([1, 40, 600]))
        elif move == "fail":
            alerts.inbox.status = chance.choice([200, 500])
        else:
            local.restart()
        alerts.sent()
        if move == "raise" and code == "duress" and alerts.inbox.status == 200:
            assert sum("Duress" in x["title"] for x in alerts.inbox.received) == raised["duress"]
    alerts.inbox.status = 200
    local.time.advance(hours=1)
    alerts.sent()
    counted = dict.fromkeys(raised, 0)
    for each in alerts.inbox.received:
        times = re.search(r"happened (\d+) times", each["message"])
        if "Duress" in each["title"]:
            counted["duress"] += 1
        else:
            counted["forced-open"] += int(times[1]) if times else each["title"].count(" door")
    assert counted == raised
