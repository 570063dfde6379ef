"""The demo's roll call and attendance: people leave by a reader inside the front door."""

import random
from datetime import datetime, time, timedelta
from itertools import count

from facevote_access.events import Code
from facevote_access.protocol import Logged
from facevote_console.access import passes
from facevote_console.history import intake
from facevote_console.site.core import Actor, Site

GUEST = "Greta Lind"


def make_up(site: Site, by: Actor, front: str, staff: dict[str, str]) -> None:
    """Leave a guest and most of the staff inside, at whatever hour the demo is started."""
    now, chance, rows = site.clock.now().astimezone(site.zone), random.Random(0), count(2 * 10**9)

    def grant(when: datetime, code: Code, name: str, id: str, way_out: bool = False) -> Logged:
        return Logged(
            next(rows),
            when,
            "granted",
            code,
            "simulated",
            "",
            person=name,
            person_id=id,
            way_out=way_out,
        )

    events = []
    for days_ago in range(7, 0, -1):
        evening = datetime.combine(now.date() - timedelta(days_ago), time(17), site.zone)
        for name, id in staff.items():
            left = evening + timedelta(minutes=chance.randrange(150))
            events.append(grant(left, "card", name, id, way_out=True))
    for name, id in staff.items():
        events.append(grant(now - timedelta(minutes=chance.randrange(45, 120)), "face", name, id))
    events.append(grant(now - timedelta(minutes=20), "card", *next(iter(staff.items())), True))

    arrived, tomorrow = now - timedelta(minutes=30), now.date() + timedelta(days=1)
    given = passes.make(site, by, GUEST, str(arrived.date()), str(tomorrow), [front], once=False)
    intake.take(site, front, [*events, grant(arrived, "pass", GUEST, given.id)], is_news=False)
