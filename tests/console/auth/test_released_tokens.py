"""The first console stored no maker with a token or a link. An upgrade finds them."""

import sqlite3
import time
from contextlib import closing
from importlib.resources import files

import pytest

from facevote_console.auth import accounts, links, tokens
from facevote_console.auth.hashes import hashed
from facevote_console.db.database import APPLICATION_ID
from facevote_console.errors import NotFound
from facevote_console.history import changes
from facevote_console.site.core import TERMINAL, Site

SCHEMA = files("facevote_console.db.migrations") / "versions" / "v1_first_site.sql"
MAKERS = "Olga", "Demoted", "Removed", "Namesake", TERMINAL.name


@pytest.fixture
def upgraded(tmp_path):
    """Each maker made an owner's token called "Script", a password link and an enrolment link."""
    now = time.time()
    with closing(sqlite3.connect(tmp_path / "site.sqlite")) as db, db:
        db.executescript(SCHEMA.read_text())
        db.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1")
        db.execute("INSERT INTO facts VALUES ('number', 1)")

        def add(table, *values):
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' for _ in values)})", values)

        def record(actor, what, stamp, person=None, detail=None):
            add("changes", None, 1, stamp, actor, what, person, None, detail, 0)

        for name, role in {"Olga": "owner", "Demoted": "manager", "Namesake": "owner"}.items():
            add("accounts", name, name, name.lower(), role, "a hash")
        for number, maker in enumerate(MAKERS):
            stamp, id = now + number, str(number)
            add("tokens", id, hashed(maker), "Script", "owner", stamp)
            record(maker, "made a token with the rights of owners", stamp + 0.001, detail="Script")
            add("accounts", id, id, id, "owner", None)
            add("links", hashed(f"password {maker}"), "password", now + 999, id, None)
            record(maker, "added an account, as owner", stamp, detail=id)
            db.execute("INSERT INTO people (id, name, key, created) VALUES (?1, ?1, ?1, 0)", [id])
            add("links", hashed(f"enrol {maker}"), "enrol", now + 999, None, id)
            record(maker, "made an enrolment link for {}", stamp, person=id)
        add("tokens", "lost", hashed("no record"), "Script", "owner", now - 9999)
        for name in ("Removed", "Namesake"):
            record("Olga", "removed an account", now + 9, detail=name)
        record("Olga", "added an account, as owner", now + 10, detail="Namesake")
    with closing(Site(tmp_path)) as site:
        yield site


def role_of(site, secret):
    actor = tokens.token_actor(site, secret)
    return actor and actor.role


def works(site, purpose, maker):
    try:
        return bool(links.find_link(site, purpose, f"{purpose} {maker}"))
    except NotFound:
        return False


def test_a_token_has_no_more_than_its_maker_has_now(upgraded):
    assert [role_of(upgraded, x) for x in MAKERS] == ["owner", "manager", None, None, "owner"]
    assert role_of(upgraded, "no record") == "owner"
    told = sorted((x.kind, x.detail) for x in changes.matching(upgraded, limit=3))
    assert told == [
        ("token-demoted", "Script, from owner to manager"),
        ("token-ended", "Script"),
        ("token-ended", "Script"),
    ]


def test_a_link_works_only_if_its_maker_could_still_make_it(upgraded):
    assert [works(upgraded, "password", x) for x in MAKERS] == [True, False, False, False, True]
    assert [works(upgraded, "enrol", x) for x in MAKERS] == [True, True, False, False, True]


def test_they_end_with_their_maker_from_then_on(upgraded):
    accounts.remove_account(upgraded, TERMINAL, "Olga")
    assert role_of(upgraded, "Olga") is None
    assert not works(upgraded, "password", "Olga") and not works(upgraded, "enrol", "Olga")
