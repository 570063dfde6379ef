"""The restore itself: its files, its refusals, its history, and being killed."""

import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from consoles import ADA, BEN, Console, traces
from facevote_access.protocol import Logged
from facevote_console.backup import backups
from facevote_console.notifications import webhooks
from facevote_console.site.core import TERMINAL
from restores import WITNESSES, back_up, dump, held, restore
from support import refusal, run, wait_until

# It kills itself at the given rename of a folder, as a power cut would.
KILLED_RESTORE = """
import os, signal, sys
from pathlib import Path
from facevote_console.backup import backups

renames, rename = [], Path.rename

def dying(path, target):
    renames.append(path)
    if len(renames) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
    return rename(path, target)

Path.rename = dying
backups.restore(Path(sys.argv[1]), Path(sys.argv[2]))
"""


def kill_a_restore(backup, root, at):
    command = [sys.executable, "-c", KILLED_RESTORE, backup, root, str(at)]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert hidden(root.parent)


def hidden(folder):
    return list(folder.glob(".restor*"))


@pytest.mark.parametrize(("at", "is_restored"), [(1, False), (2, False), (3, True)])
def test_a_killed_restore_leaves_one_whole_site_and_no_hidden_copy(local, at, is_restored):
    local.add("Ada")
    backup = back_up(local)
    local.add("Ben")
    local.close()
    kill_a_restore(backup, local.root, at)

    run("token", local.root)
    assert hidden(local.root.parent) == []
    local.start()
    assert [x["name"] for x in local.get("people")] == (["Ada"] if is_restored else ["Ada", "Ben"])
    replaced = [
        len(dump(x / "site.sqlite")["people"]) for x in local.root.parent.glob("*.before-*")
    ]
    assert replaced == ([2] if is_restored else [])


@pytest.mark.parametrize("then", ["a start", "a restore", "an erasure"])
def test_a_killed_restores_copy_outlives_nothing(local, tmp_path, then):
    ada = local.add("Ada Quillfeather", ADA, [1])
    backup = back_up(local)
    (of_the_first_console := tmp_path / ".restoring-x7k2m9qa").mkdir()
    (of_the_first_console / "site.sqlite").write_text("Ada Quillfeather")
    if then == "a start":
        local.restart()
    elif then == "a restore":
        restore(local, backup)
    else:
        kill_a_restore(backup, tmp_path / "elsewhere", 1)
        local.call("DELETE", f"people/{ada}")
    assert hidden(tmp_path) == []


def test_two_restores_in_one_second_keep_both_replaced_sites(local):
    backup = back_up(local)
    assert len({restore(local, backup).aside for _ in range(2)}) == 2


def test_a_second_restore_holds_what_the_first_did(local, front, member):
    ada = member("Ada")
    backup = back_up(local)
    local.change(ada, revoked=True)
    restore(local, backup)
    restore(local, back_up(local, "second.zip"))
    assert held(local) == [("revoked", "Ada")]
    restore(local, backup)
    assert held(local) == [("revoked", "Ada")] and not front.sync().admits(ada)


def test_a_damaged_site_is_replaced_and_that_is_said(local):
    local.add("Ada")
    backup = back_up(local)
    local.site.db.scrub()
    local.close()
    (local.root / "site.sqlite").write_bytes(b"no database" * 1000)
    assert "could not be read" in run("restore", backup, local.root).stdout
    local.start()
    assert [each["name"] for each in local.get("people")] == ["Ada"]


def test_a_site_that_is_damaged_in_part_still_holds_back_the_rest(local, front, member):
    ada = member("Ada")
    backup = back_up(local)
    local.change(ada, revoked=True)
    front.saw("denied", "revoked", ada)
    pages = local.sql("SELECT rootpage FROM sqlite_schema WHERE tbl_name IN ('photos', 'events')")
    ((size,),) = local.sql("PRAGMA page_size")
    local.site.db.scrub()
    local.close()
    with (local.root / "site.sqlite").open("r+b") as file:
        for (page,) in filter(all, pages):
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
    assert backups.restore(backup, local.root, local.clock).is_aside_unread
    local.start()
    assert held(local) == [("revoked", "Ada")]


@pytest.mark.parametrize("witness", WITNESSES)
def test_a_webhook_hears_of_nothing_under_a_second_id(local, front, member, monkeypatch, witness):
    def deliver():
        while webhooks.deliver_next(local.site, hook):
            pass

    def send(rows):
        front.syncer.client.send("events", [events[row] for row in rows])

    heard, now = [], local.time.now
    monkeypatch.setattr(webhooks, "post", lambda url, secret, id, body, at: heard.append(id))
    webhooks.add(local.site, TERMINAL, "http://127.0.0.1:9/hook", ["visit"])
    (hook,) = webhooks.ids(local.site)
    events = {row: Logged(row, now, "denied", "unknown", "", "") for row in range(1, 5)}
    send([1])
    backup = back_up(local)
    send([2])
    deliver()
    send([3])  # it is not yet delivered when the console stops
    restore(local, backup, witness)
    front.sync()
    send([4, 3, 2, 1])
    deliver()
    assert len(set(heard)) == len(local.get("events")) == 4
    # With the site lost, nothing says that the second was sent. Its id tells the receiver.
    assert len(heard) == (4 if witness == "the replaced site" else 5)


def test_the_replaced_sites_visits_and_backups_are_kept(local, front, member):
    backup = back_up(local)
    local.time.advance(hours=1)
    back_up(local, "later.zip")
    front.saw("granted", "pin", member("Added since"))
    restore(local, backup)
    assert [(x["person"], x["person_id"]) for x in local.get("events")] == [("Added since", None)]
    assert len(backups.latest(local.site, 5)) == 2


def test_the_first_backup_is_listed(local):
    assert backups.latest(local.site, 3) == []
    back_up(local)
    assert backups.latest(local.site, 3) == [(local.time.now, TERMINAL.name)]


@pytest.mark.slow
def test_the_commands_restore_over_a_stopped_site_and_its_door_follows(console, door, ada, ben):
    run("backup", console.root, "-o", backup := console.root.with_name("old.zip"))
    assert "stop it first" in refusal("restore", backup, console.root)
    door.stop()
    console.change(ben, revoked=True)
    console.call("DELETE", f"people/{ada}")
    console.stop()
    assert "Held back 2 things" in run("restore", backup, console.root).stdout

    with Console(console.root, port=console.port) as door.console:
        door.start().sync()
        assert [door.visit(each) for each in (ADA, BEN)] == ["unknown", "revoked"]
        assert traces(console.root, b"Quillfeather") == []
        door.console.call("DELETE", f"people/{ben}")
        (aside,) = console.root.parent.glob("site.before-*")
        # Whichever thread commits next passes the erasure on, so the call may return first.
        wait_until(lambda: dump(aside / "site.sqlite")["people"] == [])


def test_a_bad_backup_or_a_newer_site_is_refused_and_nothing_is_lost(tmp_path):
    run("token", site := tmp_path / "site")
    run("backup", site, "-o", good := tmp_path / "good.zip")
    before = dump(site / "site.sqlite")
    (cut := tmp_path / "cut.zip").write_bytes(good.read_bytes()[:-300])
    with zipfile.ZipFile(newer := tmp_path / "newer.zip", "w") as archive:
        archive.writestr("facevote-backup.json", '{"version": 2, "made": "2030-01-01T00:00:00Z"}')
    assert "damaged" in refusal("restore", cut, site)
    assert "newer facevote" in refusal("restore", newer, site)
    assert "no site" in refusal("restore", good, tmp_path)
    assert "no site" in refusal("serve", tmp_path)
    assert "no site" in refusal("backup", tmp_path / "typo", "-o", good)
    assert dump(site / "site.sqlite") == before
    assert {path.name for path in tmp_path.iterdir()} == {
        "site",
        "good.zip",
        "cut.zip",
        "newer.zip",
    }
    with closing(sqlite3.connect(site / "site.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer facevote" in refusal("token", site)
