"""Which sightings a door is asked for, which it sends, and which its console takes."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from facevote_access.protocol import Revision
from facevote_access.sightings import CELLS_BYTES, ENROLMENT, Sighting
from facevote_console.learning import intake
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_device.state.sighting_queue import SightingQueue
from facevote_device.sync.console_client import Declined, LinkError
from facevote_device.sync.sighting_sender import drop_unwanted, send_oldest
from in_process_door import InProcessDoor
from paired_doors import paired_site

NOW = datetime(2030, 1, 7, 12, tzinfo=UTC)
LEARNING = Revision("site", "UTC", {}, [], [], [], [], None, learns=True)


def sighting(id, person="ada", kind="grant", **more):
    return Sighting(str(id), NOW, person, kind, bytes(CELLS_BYTES), 0.7, **more)


def queue_of(*sightings):
    queue = SightingQueue()
    for each in sightings:
        queue.add(each)
    return queue


@pytest.fixture
def taken(monkeypatch):
    """The ids of the sightings that the console hands on, with their doors."""
    found = []
    monkeypatch.setattr(
        intake, "take", lambda site, door, seen: found.extend((door, x.id) for x in seen)
    )
    return found


@pytest.mark.parametrize(
    ("profile", "learns", "is_asked"),
    [("deep", True, True), ("deep", False, False), ("classic", True, False)],
)
def test_only_a_deep_site_that_learns_asks(local, door, member, profile, learns, is_asked):
    (ada, _), (ben, _) = member("Ada"), member("Ben")
    local.sql(f"UPDATE people SET learns = 0 WHERE id = '{ben}'")
    preferences.change(local.site, TERMINAL, profile=profile, learns=learns)
    revision = local.site.revisions.current().about_member(door.id, ada)
    assert (revision.learns, revision.not_learnt) == (is_asked, (ben,))


@pytest.mark.parametrize(
    ("revision", "kept"),
    [
        (LEARNING, ["1"]),
        (replace(LEARNING, keeps_snapshots=True), ["1", "3"]),
        (replace(LEARNING, learns=False, enrolling={"ada": NOW}), ["2"]),
        (replace(LEARNING, not_learnt=("ada",)), []),
        (replace(LEARNING, erased=["ada"], enrolling={"ada": NOW}), []),
        (None, []),
    ],
)
def test_a_door_keeps_only_what_is_asked_for(revision, kept):
    queue = queue_of(sighting(1), sighting(2, kind=ENROLMENT), sighting(3, picture=b"jpeg"))
    drop_unwanted(queue, revision)
    assert [each.id for each in queue.waiting()] == kept


def test_they_outlast_a_cut_link_and_go_twenty_at_a_time(door, taken):
    queue, door.is_cut_off = queue_of(*map(sighting, range(21))), True
    with pytest.raises(LinkError):
        send_oldest(queue, door.syncer.client, LEARNING)
    door.is_cut_off = False
    send_oldest(queue, door.syncer.client, LEARNING)
    assert taken == [(door.id, str(id)) for id in range(20)]
    assert queue.waiting() == [sighting(20)]


@pytest.mark.parametrize("trouble", ["replaced", "unpaired", "copied", "restored", "older"])
def test_what_is_refused_is_not_sent_again(local, door, taken, tmp_path, monkeypatch, trouble):
    if trouble == "replaced":
        InProcessDoor(local, tmp_path / "new", id=door.id)
    elif trouble == "unpaired":
        local.call("DELETE", f"doors/{door.id}")
    elif trouble == "copied":
        door.sync(run="one").sync(run="other").sync(run="one")
    elif trouble == "restored":
        local.sql("UPDATE doors SET must_reconcile = 1")
    else:
        post = door.post
        monkeypatch.setattr(door, "post", lambda _, *more: post("no-such-call", *more))
    queue = queue_of(sighting(1))
    send_oldest(queue, door.syncer.client, LEARNING)
    assert taken == queue.waiting() == []


@pytest.mark.parametrize(
    "message",
    [[sighting(x) for x in range(21)], [sighting(1, picture=bytes(100_001))], [bytes(2**22)], 7],
)
def test_too_much_or_nonsense_is_refused(door, taken, message):
    with pytest.raises(Declined):
        door.syncer.client.send("sightings", message)
    assert taken == []


@pytest.mark.slow
def test_a_live_door_says_that_it_learns_and_sends_its_queue(tmp_path, monkeypatch, pins, taken):
    monkeypatch.setattr("facevote_console.site.snapshot.read_learning", lambda db: (True, ()))
    with paired_site(tmp_path, monkeypatch) as site, site.running() as door:
        assert site.statuses[-1].learns
        door.core.gate.sightings.add(sighting(1, site.ada))
        site.step_until(lambda: not door.core.gate.sightings.waiting())
    assert taken == [(site.id, "1")]
