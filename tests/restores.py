"""Backing up and restoring a console that runs in this process."""

import shutil
import sqlite3
from contextlib import closing

from facevote_console.backup import backups, held_back, set_aside
from facevote_console.site.core import TERMINAL

WITNESSES = ["the replaced site", "the door"]


def back_up(console, name="backup.zip"):
    path = console.root.with_name(name)
    with path.open("wb") as file:
        backups.back_up(console.site, TERMINAL, file)
    return path


def restore(console, backup, witness="the replaced site"):
    """With "the door" as the witness the site is lost first, so only doors know what came later."""
    console.close()
    if witness == "the door":
        shutil.rmtree(console.root)
    restored = backups.restore(backup, console.root, console.clock)
    console.start()
    set_aside.follow_erasures(console.site)
    return restored


def held(console):
    """Return the kind of each thing that is held back, with the name that it is listed under."""
    return sorted((each.kind, each.name or "") for each in held_back.listed(console.site))


def accept(console, *kinds):
    """Accept these kinds of thing, or else everything."""
    ids = [x.id for x in held_back.listed(console.site) if not kinds or x.kind in kinds]
    return held_back.accept(console.site, TERMINAL, ids)


def dump(path):
    """Return all that a restore must keep of a database."""
    kept = "accounts tokens people erased groups memberships admissions"
    kept += " holidays photos thumbnails events snapshots"
    with closing(sqlite3.connect(path)) as db:
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in kept.split()}
