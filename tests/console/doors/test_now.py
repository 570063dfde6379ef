"""Now: the doors' cards, alarms, and the time."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from consoles import secret_on, words_on
from facevote_access.protocol import Logged
from facevote_console.history import intake
from facevote_console.storage.folder import Folder
from facevote_device.sync.console_client import LinkError

SOUND = {"checks_pictures": True, "needs_turn": True}


def test_a_door_that_admits_nobody_or_opens_to_photos_is_not_green(local, front, member, card):
    assert card(front.sync(**SOUND))[0] == "warn" and "lets nobody in" in card(front)[1]
    ada, _ = member("Ada", ends="2030-01-07T13:00")
    assert card(front.sync(**SOUND))[0] == "good"
    assert card(front.sync())[0] == "warn" and "A photo passes" in card(front)[1]
    assert card(front.sync(**SOUND | {"needs_turn": False}))[0] == "warn"
    assert card(front.sync(**SOUND, troubles=(("log", "full"),)))[0] == "warn"
    local.time.advance(hours=2)
    assert card(front.sync(**SOUND))[0] == "warn"
    local.change(ada, ends=None, revoked=True)
    assert card(front.sync(**SOUND))[0] == "warn"


def test_a_card_shows_that_a_turn_is_awaited(front, card):
    assert "Waiting for a turn" in card(front.sync(is_awaiting_turn=True))[1]
    assert "Waiting for a turn" not in card(front.sync())[1]


def test_an_unlock_is_shown_as_the_door_confirmed_it(local, front, owner, card, cut_off):
    def unlock():
        return owner.form("/", f"/doors/{front.id}/unlock").send()

    unlock()
    assert "Waiting for its answer" in card(front.sync())[1]
    front.saw("remote", "remote", time=local.time.now - timedelta(hours=1))
    assert "Waiting for its answer" in card(front)[1]
    front.saw("remote", "remote")
    assert "It confirmed the unlock" in card(front)[1]
    unlock()
    front.saw("denied", "locked-down")
    assert (
        "It refused the unlock asked for at 12:00:00. The door was locked down." in card(front)[1]
    )

    front.sync(has_lock=False, is_unlocked=True)
    unlock()
    front.saw("remote", "remote")
    assert "it has no lock, so nothing opened" in card(front)[1]
    assert "Unlocked" not in card(front)[1]

    old_tab = owner.form("/", f"/doors/{front.id}/unlock")
    unlock()
    cut_off(front)
    assert "It did not confirm the unlock" in card(front)[1]
    local.time.advance(minutes=1)
    assert "unlock" not in card(front)[1]
    assert old_tab.send().status_code == 409 and "did not confirm the unlock" in card(front)[1]
    front.is_cut_off = False
    assert front.sync().commands == []


@pytest.mark.parametrize("slow", ["door", "both"])
def test_a_slow_clock_hides_no_duress_alarm(local, front, member, attention, slow):
    ada, _ = member("Ada")
    front.clock.error = timedelta(days=-2)
    if slow == "both":
        local.clock.error = timedelta(days=-2)
    front.saw("alarm", "duress", ada)
    local.clock.error = timedelta()
    assert "Ada typed their duress PIN at Front door" in attention("urgent")
    assert "1 alarm in the last day" in attention()
    for _ in range(5):
        local.time.advance(hours=5)
        said = attention()
    assert "duress" not in said and "in the last day" not in said


def test_an_alarm_is_stored_on_a_nearly_full_disk(local, front, member, attention, monkeypatch):
    ada, _ = member("Ada")
    batch = [
        Logged(row, local.time.now, event, code, "", "", person="Ada", person_id=ada)
        for row, (event, code) in enumerate([("granted", "pin"), ("alarm", "duress")])
    ]
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "is_nearly_full", True)
        with pytest.raises(LinkError, match="nearly full"):
            front.syncer.client.send("events", batch)
        assert "Ada typed their duress PIN" in attention("urgent")
    front.syncer.client.send("events", batch)
    assert sorted(each["code"] for each in local.get("events")) == ["duress", "pin"]


def test_now_says_whom_unknown_time_shuts_out(local, front, member, attention):
    member("Ada")
    front.sync(is_time_known=False)
    assert "nobody is shut out" in attention("note")
    member("Bob", ends="2031-01-01")
    front.sync(is_time_known=False)
    assert "does not know the time, so it refuses Bob," in attention("urgent")
    assert "Ada" not in attention()


def test_an_owner_confirms_the_consoles_clock(local, front, owner, attention, monkeypatch):
    def tells_the_door():
        return front.syncer.poll(front._status({}), hold=False).is_time_known

    monkeypatch.setattr(local.clock, "confirm", lambda: setattr(local.clock, "known", True))
    local.clock.known = False
    assert tells_the_door() is False and "The console's time is unknown" in attention()
    old_tab = owner.form("/", "/clock")
    local.time.advance(minutes=30)
    assert old_tab.send().status_code == 409 and not local.clock.is_known()
    assert "Is the console's clock right" not in owner.form("/", "/clock").save()
    assert tells_the_door() is True
    assert local.get("changes")[0]["kind"] == "clock-confirmed"


def test_a_viewer_is_linked_to_no_page_that_refuses_them(local, front, owner, monkeypatch):
    local.call("PATCH", "settings", {"snapshots": True})
    front.saw("denied", "unknown", snapshot=b"jpeg")
    viewer = local.browser(secret_on(owner.do("/settings/accounts", name="V", role="viewer")))
    local.clock.known = False
    assert "1 visit to review" in viewer.page("/")
    for path in ("/", "/doors", f"/doors/{front.id}"):
        for link in BeautifulSoup(viewer.page(path), "html.parser").select("main a[href]"):
            assert viewer.get(link["href"]).status_code == 200, link


def test_only_a_live_visit_ticks_the_last_step(local, front, owner):
    imported = Logged(99, local.time.now, "granted", "face", "", "")
    intake.take(local.site, front.id, [imported], is_news=False)
    front.saw("granted", "face", replay=True)
    assert "Walk up to it" in owner.page("/")
    front.saw("granted", "face")
    assert "Walk up to it" not in owner.page("/")


def test_a_missing_speaker_is_a_warning(front, attention):
    front.sync(troubles=(("listener", "the speaker: cannot play; `aplay -L` lists the devices"),))
    assert "aplay -L lists the devices. This keeps nobody out." in attention("warning")
    assert "`" not in attention() and not attention("urgent")


def test_a_lack_of_colour_is_said_once_and_names_the_tick(front, member, attention, owner):
    front.saw("denied", "no-colour", member("Ada")[0])
    front.sync(**SOUND, troubles=(("no-colour", "add a lamp, or allow modes.infrared_face"),))
    assert attention().count("“Let a face in under infrared”") == 1
    assert "infrared_face" not in attention()
    assert "infrared for two minutes" in owner.page(f"/doors/{front.id}")


@pytest.mark.parametrize(("key", "body"), [("pin", {}), ("cards", {"number": "98765432"})])
def test_someone_with_only_a_key_counts_as_the_first_person(local, owner, key, body):
    ada, done = local.add("Ada"), "Add the first person (done)"
    assert done not in words_on(owner.page("/"))
    local.call("POST", f"people/{ada}/{key}", body)
    assert done in words_on(owner.page("/"))
