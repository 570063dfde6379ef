"""Sightings as a door would send them, to a console in this process."""

import secrets
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from consoles import photo
from facevote.media.pictures import encode, read_picture
from facevote_access.keys import key_digest
from facevote_access.sightings import CELLS_TYPE, Sighting
from facevote_console.faces.looking import profile_for
from facevote_console.faces.values import Tools
from facevote_console.learning import batches, intake, judging
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_trainer.photos.shots import look_at_picture


def start_learning(console, networks):
    """Give an in-process console the deep profile, and have it learn."""
    console.site._networks = networks
    preferences.change(console.site, TERMINAL, profile="deep", learns=True)


@cache
def _cells(networks, person, number):
    with NamedTemporaryFile(suffix=".png") as file:
        file.write(photo(person, number))
        file.flush()
        shot = look_at_picture(Path(file.name), profile_for(Tools("deep", networks)))
    return shot.faces[0].descriptor


def cells_of(console, person, number=2):
    """Return the codes of one of ORL's photos."""
    return _cells(console.site.tools.networks, person, number)


def sighting(door, member, cells, kind="grant", score=0.8, pin=None, card=None, **more):
    """Return a visit that the door took for `member`, an id. It takes a second of the clock."""
    door.console.time.advance(seconds=1)
    salt = door.console.site.db.fact("salt")
    key = (pin and key_digest("pin", pin, salt)) or (card and key_digest("card", card, salt))
    fields = {
        "id": secrets.token_hex(8),
        "time": door.clock.calendar(),
        "cells": cells.astype(CELLS_TYPE).tobytes(),
        "key": key,
        "picture": None if kind == "grant" else encode(read_picture(photo(1)).pixels),
    }
    return Sighting(person=member, kind=kind, score=score, **fields | more)


def send(door, *sightings):
    """Have the console take sightings in. It does not judge them yet."""
    intake.take(door.console.site, door.id, sightings)


def deliver(door, *sightings):
    """Send sightings, and have them judged. Any batch that is due is trained at the next `sync`."""
    send(door, *sightings)
    door.console.train()
    while judging.has_work(door.console.site):
        judging.judge(door.console.site)
    batches.start_if_due(door.console.site)
