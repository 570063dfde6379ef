"""Sightings are their person's data: named, exported, erased, and kept no longer than is said."""

import io
import json
import zipfile

import numpy as np
import pytest

from consoles import ADA, Browser, photo, traces, words_on
from facevote_console.history import pruning
from facevote_console.people import changing, consent_text
from facevote_console.privacy import erasing, exporting, receipts, withdrawing
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from learnt_rows import kept, sight
from restores import back_up, restore

PICTURE = b"\xff\xd8\xff a picture that waits"


def waiting(console, person, door, kind="offer"):
    preferences.change(console.site, TERMINAL, snapshots=True)
    return sight(console, person, door.id, state="pending", kind=kind, picture=PICTURE)


def test_they_are_named_only_while_the_site_learns(local, owner):
    for profile, learns in (("deep", True), ("deep", False), ("classic", True)):
        preferences.change(local.site, TERMINAL, profile=profile, learns=learns)
        for text in (
            consent_text.current(local.site).whole,
            words_on(owner.page("/settings/notice")),
        ):
            assert ("sightings" in text) == (learns and profile == "deep")


def test_an_invitee_can_decline_and_a_link_never_allows_it_again(local, ada):
    for number, ticks in enumerate([{"declines_learning": "on"}, {}], 6):
        link = f"/enrol/{changing.invite(local.site, TERMINAL, ada)}"
        form = Browser(local.url, local.transport).form(link)
        form.save(files=[("file", ("me.png", photo(ADA, number)))], consent="on", **ticks)
        assert local.sql("SELECT learns FROM people") == [(0,)]


def test_an_export_has_them_but_for_a_face_that_may_be_a_strangers(local, ada, front):
    id = sight(local, ada, front.id)
    for kind in ("key", "offer"):
        local.time.advance(seconds=1)
        waiting(local, ada, front, kind)
    exporting.export(local.site, TERMINAL, ada, file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    about = json.loads(archive.read("about.json"))
    assert [(x["door"], x["pending"], x["files"]) for x in about["sightings"]] == [
        ("Front door", False, ["sightings/1.npy"]),
        ("Front door", True, ["sightings/2.npy", "sightings/2.jpg"]),
        ("Front door", True, []),
    ]
    assert [x["score"] for x in about["scores"]] == [0.8] * 3
    assert np.load(archive.open("sightings/1.npy")).tobytes().startswith(id.encode())


@pytest.mark.parametrize("erase", [erasing.erase, withdrawing.withdraw])
def test_they_leave_the_disk_and_the_site_that_was_set_aside(local, ada, front, erase):
    ids = [sight(local, ada, front.id).encode(), waiting(local, ada, front).encode()]
    aside = restore(local, back_up(local)).aside
    number = erase(local.site, TERMINAL, ada)
    assert receipts.get(local.site, number).erased.sightings == 2
    assert "2 sightings" in words_on(local.owner().page(f"/receipts/{number}"))
    assert traces(local.root, PICTURE, *ids) == traces(aside, PICTURE, *ids) == []


def test_switching_snapshots_off_deletes_the_pictures_that_wait(local, ada, front):
    id = waiting(local, ada, front)
    preferences.change(local.site, TERMINAL, snapshots=False)
    assert (traces(local.root, PICTURE), kept(local)) == ([], {id})


def test_pictures_and_scores_are_kept_as_long_as_snapshots_and_history(local, ada, front):
    waiting(local, ada, front)
    preferences.change(local.site, TERMINAL, days=4, snapshot_days=2)
    counts = []
    for _ in range(3):
        for _ in range(36):  # pruning distrusts a clock that jumps
            local.time.advance(hours=1)
            pruning.prune(local.site)
        counts += local.sql(
            "SELECT count(picture), (SELECT count(*) FROM visit_scores) FROM sightings"
        )
    assert counts == [(1, 1), (0, 1), (0, 0)]
