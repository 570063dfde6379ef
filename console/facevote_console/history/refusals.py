"""Members whom a door knows, and has lately refused for something that the site can mend."""

from facevote_console.db.database import Row
from facevote_console.site.core import Site

LATELY = 7 * 86400  # seconds
OFTEN = 3  # refusals; anyone may miss the turn once or twice

# A door's events arrive in order, so "since" goes by their ids, whatever its clock said.
# The code of every grant that a face had a part in begins with "face".
FAILING_TO_TURN = f"""
    SELECT people.id, people.name, e.door, count(*) AS count,
    EXISTS (SELECT 1 FROM keys WHERE person = people.id AND kind != 'duress') AS has_key
    FROM events AS e INDEXED BY events_by_code JOIN people ON people.id = e.person
    WHERE e.code = 'no-turn' AND e.stamp > ?1 AND NOT e.replay AND NOT people.revoked
    AND NOT EXISTS (
        SELECT 1 FROM events AS later INDEXED BY events_by_person
        WHERE later.person = e.person AND later.stamp > ?1 AND later.door = e.door
        AND later.id > e.id AND later.event = 'granted' AND later.code LIKE 'face%'
        AND NOT later.replay
    )
    GROUP BY people.id, e.door HAVING count >= {OFTEN} ORDER BY has_key, count DESC, people.key
"""
WITHOUT_COLOUR = """
    SELECT door, count(DISTINCT person) FROM events INDEXED BY events_by_code
    WHERE code = 'no-colour' AND stamp > ? AND person NOT NULL AND NOT replay GROUP BY door
"""


def failing_to_turn(site: Site) -> list[Row]:
    """Return each member and door at which no turn has been seen, time after time."""
    return site.db.all(FAILING_TO_TURN, site.clock.stamp() - LATELY)


def without_colour(site: Site) -> dict[str, int]:
    """Return, by door, how many members it refused because its camera saw no colour."""
    return dict(map(tuple, site.db.all(WITHOUT_COLOUR, site.clock.stamp() - LATELY)))
