"""Putting sightings straight into a site, for tests of what becomes of them."""

import secrets

from facevote_access.sightings import CELLS_BYTES
from facevote_console.db.tables.learning import SIGHTINGS, VISIT_SCORES
from facevote_console.people import keys


def key_of(console, person, kind="pin"):
    return next(row for row in keys.of(console.site, person) if row["kind"] == kind)


def sight(console, person, door, key=None, **columns):
    """Store a sighting that a model holds, with its score, and return its id."""
    site, id = console.site, secrets.token_hex(8)
    visit = {"person": person, "door": door, "stamp": site.clock.stamp(), "key": key}
    visit |= {"score": 0.8, "anchor_score": 0.7}
    cells = (id.encode() * CELLS_BYTES)[:CELLS_BYTES]
    row = {"kind": "key" if key else "grant", "cells": cells, "state": "learnt"} | columns
    is_learnt = row["state"] == "learnt"
    with site.db.write():
        site.db.insert(SIGHTINGS, id=id, is_trained=is_learnt, **visit, **row)
        site.db.insert(VISIT_SCORES, sighting=id, is_learnable=is_learnt, **visit)
    return id


def kept(console):
    """Return the id of each sighting of which the code or the score is stored."""
    return {
        id
        for (id,) in console.sql("SELECT id FROM sightings UNION SELECT sighting FROM visit_scores")
    }
