"""What a console does by itself, one turn at a time."""

import sqlite3
from contextlib import closing

import msgspec

from consoles import BEN, STRANGER, Console, photo
from facevote_access.protocol import Revision
from facevote_console.errors import Unavailable
from facevote_console.jobs import Jobs, deliveries
from facevote_console.jobs.timer import TICK
from facevote_console.notifications import webhooks
from facevote_console.people import review
from released.peers import ProtocolDoor
from support import wait_until
from visitors import visit


def test_visits_are_sorted_when_review_asks_and_otherwise_now_and_then(local, front):
    jobs = Jobs(local.site)
    visit(front, STRANGER)
    jobs.sort_visits()
    assert review.needs_sorting(local.site)
    local.time.advance(minutes=5)
    jobs.sort_visits()
    assert not review.needs_sorting(local.site)
    visit(front, STRANGER)
    jobs.ask_for_sorting()
    jobs.sort_visits()
    assert not review.needs_sorting(local.site)


def test_a_sorting_that_fails_says_why(local, front, monkeypatch):
    def fail(task):
        raise Unavailable("It broke.")

    visit(front, STRANGER)
    jobs = Jobs(local.site)
    monkeypatch.setattr(local.site.inspector, "do", fail)
    jobs.ask_for_sorting()
    jobs.sort_visits()
    assert jobs.sorting_failure == "It broke."


def test_old_snapshots_are_pruned_and_tidied_away(local, front):
    jobs = Jobs(local.site)
    visit(front, STRANGER)
    for _ in range(15):
        assert local.sql("SELECT count(*) FROM snapshots") == [(1,)]
        local.time.advance(hours=23)
        jobs.prune()
    assert local.sql("SELECT count(*) FROM snapshots") == [(0,)]
    jobs.tidy()
    assert not local.site.is_untidy


def test_a_failing_webhook_is_tried_less_and_less_often(local, monkeypatch):
    results = iter([*[False] * 8, True, None])
    monkeypatch.setattr(webhooks, "deliver_next", lambda site, id: next(results))
    pauses = [0]
    for _ in range(10):
        pauses.append(deliveries.deliver(local.site, "an id", pauses[-1]))
    assert pauses[1:] == [1, 2, 4, 8, 16, 32, 60, 60, 0, TICK]


def test_a_door_of_the_first_release_has_its_bar_lifted_once_it_confirms(tmp_path):
    with Console(tmp_path / "site") as console:
        ben, made = console.add("Ben", BEN), console.call("POST", "doors", {"name": "Front"})
        door = ProtocolDoor(made["id"]).pair(console, made["code"])
        door.sync(console)
        with closing(sqlite3.connect(console.root / "site.sqlite")) as db, db:
            db.execute("INSERT INTO disowned_faces VALUES (?)", [ben])  # as after a failure
        console.upload(ben, photo(BEN, 6))

        def refuses_ben():
            revision = msgspec.msgpack.decode(door.offered(console), type=Revision)
            return revision.members[0].is_revoked

        assert refuses_ben()
        door.sync(console)
        wait_until(lambda: not refuses_ben())
