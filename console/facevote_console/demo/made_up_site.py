"""The demo's people, rules and history."""

import io
import random
import secrets
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count

from sqlalchemy import delete, select

from facevote.media.pictures import encode
from facevote_access.events import Code, Kind
from facevote_access.hours import parse_hours
from facevote_access.protocol import Logged
from facevote_console.access import groups, holidays
from facevote_console.access.groups import Rule
from facevote_console.auth import accounts, passwords
from facevote_console.db.tables.auth import ACCOUNTS, SESSIONS
from facevote_console.demo import comings_and_goings, doorbell, open_hours
from facevote_console.doors import doors
from facevote_console.history import intake
from facevote_console.people import changing, photos
from facevote_console.people.changing import PersonChange
from facevote_console.people.people import USUAL_GROUP
from facevote_console.people.photos import Upload
from facevote_console.site.core import Actor, Site
from facevote_trainer.photos.orl import read_orl

OWNER = Actor("Demo")
# Made-up names, for the numbers of ORL's people.
STAFF = {"Ada Moreno": 8, "Ben Okafor": 12, "Carl Weiss": 5, "Dev Patel": 6}
CLEANER, REVOKED = {"Emil Novak": 7}, {"Finn Larsen": 34}
CAST = STAFF | CLEANER | REVOKED
BY_HOUR = (0, 0, 0, 0, 0, 0, 1, 4, 12, 9, 4, 3, 7, 8, 3, 3, 4, 3, 2, 1, 1, 1, 0, 0)
REFUSALS: dict[Code, int] = {"unknown": 9, "outside-hours": 5, "too-dark": 3, "spoof": 1}


def make_up(site: Site) -> str:
    """Fill an empty site, and return the id of its owner's account."""
    link = accounts.add_account(site, OWNER, OWNER.name, "owner")
    passwords.set_password(site, link, "", secrets.token_hex(), "")
    site.db.execute(delete(SESSIONS))
    front, store = (doors.add(site, OWNER, name) for name in ("Front door", "Store room"))
    open_hours.set_up(site, OWNER, front, store)
    office = Rule(
        name="Office hours", doors=[store], hours=["Mon-Fri 08:00-18:00"], rests_on_holidays=True
    )
    cleaning = Rule(
        name="Cleaners", doors=[front, store], hours=["Mon-Fri 05:00-07:00", "Sat 04:00-06:00"]
    )
    by_day, cleaners = (groups.add(site, OWNER, rule) for rule in (office, cleaning))
    ids = {}
    for name, number in CAST.items():
        theirs = [cleaners] if name in CLEANER else [USUAL_GROUP, by_day]
        ids[name] = id = changing.add(site, OWNER, name, "made up for the demo", theirs)
        pictures = (encode(read_orl(number, photo), ".png") for photo in range(1, 6))
        photos.add(site, OWNER, id, [Upload("orl.png", io.BytesIO(each)) for each in pictures])
        changing.change(site, OWNER, id, PersonChange(revoked=name in REVOKED))
    doorbell.set_up(site, OWNER)
    new_year = date(site.clock.now().year + 1, 1, 1)
    holidays.add(site, OWNER, "New Year's Day", new_year, new_year)
    intake.take(site, front, _week(site, ids, 24), False)
    is_open = parse_hours(tuple(office.hours)).covers
    intake.take(site, store, (each for each in _week(site, ids, 7) if is_open(each.time)))
    comings_and_goings.make_up(site, OWNER, front, {name: ids[name] for name in STAFF})
    return site.db.scalar(select(ACCOUNTS.c.id))


def _week(site: Site, ids: dict[str, str], a_day: int) -> Iterator[Logged]:
    """Yield a week of visits at a door, in rows that the real door will never reach."""
    chance, rows = random.Random(a_day), count(10**9)
    now = site.clock.now().astimezone(site.zone)
    for days_ago in range(7, -1, -1):
        midnight = datetime.combine(now.date() - timedelta(days_ago), time(), site.zone)
        for hour in chance.choices(range(24), BY_HOUR, k=a_day):
            when = midnight + timedelta(hours=hour + chance.random())
            if when > now:
                continue
            (code,) = chance.choices(["face", *REFUSALS], [200, *REFUSALS.values()])
            name = {"face": chance.choice([*STAFF]), "outside-hours": next(iter(CLEANER))}.get(code)
            kind: Kind = "granted" if code == "face" else "denied"
            yield Logged(
                next(rows),
                when,
                kind,
                code,
                "simulated",
                "",
                person=name,
                person_id=ids.get(name or ""),
            )
