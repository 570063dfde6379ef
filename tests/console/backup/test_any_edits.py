"""After any edits, a restore gives nothing back, and accepting it whole gives everything back."""

import random
import shutil
from contextlib import closing, suppress
from datetime import date

import msgspec
import pytest

from facevote_access.compare import compare
from facevote_access.policy import PAIRS
from facevote_access.protocol import Revision
from facevote_access.revisions import site_policy
from facevote_console.access import groups, holidays, passes
from facevote_console.backup import backups, held_back, reconciling
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.people import changing, keys, people
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL, Site
from facevote_console.sync import door_service
from in_process import ConsoleClock, Time
from restores import WITNESSES

HOURS = [["always"], [], ["Mon-Fri 08:00-18:00"], ["Tue-Sat 12:00-20:00"], ["Fri 22:00-02:00"]]
STARTS = [None, None, "2030-01-09", "2030-02-01 08:30"]
ENDS = [None, None, "2030-03-01", "2030-02-15T10:00:30+02:00"]


def edit(site, chance):
    def some(ids):
        return [id for id in ids if chance.random() < 0.6]

    def rule():
        return groups.Rule(
            name=f"Group {chance.random()}",
            doors=some(door_ids),
            hours=pick(HOURS),
            starts=pick(STARTS),
            ends=pick(ENDS),
            rests_on_holidays=flip(),
        )

    def change(**wanted):
        changing.change(site, by, person, changing.PersonChange(**wanted))

    def flip():
        return pick([True, False])

    pick, by = chance.choice, TERMINAL
    door_ids, group_ids = list(groups.door_names(site)), [x.id for x in groups.every(site)]
    person, door = pick(people.search(site)[0]).id, pick(door_ids)
    day = date(2030, 2, chance.randint(1, 6))
    moves = [
        lambda: changing.add(site, by, f"Person {chance.random()}", None, some(group_ids)),
        lambda: change(revoked=flip()),
        lambda: change(starts=pick(STARTS), ends=pick(ENDS)),
        lambda: change(groups=some(group_ids)),
        lambda: keys.give_pin(site, by, person, is_duress=flip()),
        lambda: [keys.take_away(site, by, x["id"]) for x in keys.of(site, person)[:1]],
        lambda: groups.add(site, by, rule(), pick([None, person])),
        lambda: groups.change(site, by, pick(group_ids), rule()),
        lambda: groups.remove(site, by, pick(group_ids)),
        lambda: holidays.add(site, by, "Holiday", day, date(2030, 2, 6)),
        lambda: holidays.remove(site, by, day, day),
        lambda: passes.make(site, by, "Guest", None, "2030-03-01", some(door_ids), flip()),
        lambda: [passes.withdraw(site, by, x.id) for x in passes.latest(site, 1)],
        lambda: doors.lock_down(site, by, door, flip()),
        lambda: doors.set_mode(site, by, door, pick(list(PAIRS)), pick(HOURS)),
        lambda: preferences.change(site, by, timezone=pick(["UTC", "UTC", "Asia/Tokyo"])),
    ]
    with suppress(Refused):
        pick(moves)()


def revisions(site):
    return {id: site.revisions.current().issue(id).data for id in groups.door_names(site)}


def difference(site, before, after):
    policies = (site_policy(msgspec.msgpack.decode(x, type=Revision)) for x in (before, after))
    return compare(*policies, site.clock.now())


@pytest.mark.parametrize("witness", WITNESSES)
@pytest.mark.parametrize("seed", range(3))
def test_nobody_gains_until_an_owner_accepts(tmp_path, seed, witness):
    chance, clock = random.Random(seed), ConsoleClock(Time())
    root, backup = tmp_path / "site", tmp_path / "backup.zip"
    with closing(Site.open_or_make(root, clock=clock)) as site:
        for name in ("Front", "Back"):
            code = doors.new_code(site, TERMINAL, doors.add(site, TERMINAL, name))
            door_service.pair(site, code.replace("-", ""), "127.0.0.1")
            changing.add(site, TERMINAL, f"At the {name}", None)
        for _ in range(50):
            edit(site, chance)
        with backup.open("wb") as file:
            backups.back_up(site, TERMINAL, file)
        in_the_backup = revisions(site)
        for _ in range(30):
            edit(site, chance)
        later = revisions(site)
    if witness == "the door":
        shutil.rmtree(root)

    backups.restore(backup, root, clock)
    with closing(Site(root, clock=clock)) as site:
        for door, memory in later.items():
            reconciling.reconcile(
                site, site.row(DOORS, door), memory if witness == "the door" else b""
            )
        for door, restored in revisions(site).items():
            assert not difference(site, later[door], restored).gained
        revoked = {x.id for x in people.search(site, only="held")[0]}
        for memory in later.values():
            members = msgspec.msgpack.decode(memory, type=Revision).members
            assert revoked.isdisjoint(x.id for x in members if not x.is_revoked)

        assert held_back.accept_all(site, TERMINAL, held_back.newest(site)).obstacles == []
        for door, accepted in revisions(site).items():
            assert not any(difference(site, in_the_backup[door], accepted))
