"""A narrowed revision admits exactly whom the revision and the limits would both admit."""

import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
import pytest

from facevote_access.checker import check_pass
from facevote_access.policy import PAIRS
from facevote_access.protocol import GuestPass, Member, OwnRules, OwnTerms, Permit, Revision
from facevote_access.revisions import own_policy, site_policy
from facevote_access.rules import Rules
from facevote_console.site.narrowing import narrowed, together

ZONE = "Europe/Berlin"
START = datetime(2030, 3, 4, tzinfo=UTC)  # America and Europe change their clocks within 5 weeks
HOURS = [
    ("always",),
    (),
    ("Mon-Fri 08:00-18:00",),
    ("Sun 22:00-04:00",),
    ("01:00-05:30", "20:00-24:00"),
]
NO_LIMITS = own_policy(OwnRules(), ZoneInfo(ZONE))
NAMES = {id: id for id in "abcd"}


def moment(dice):
    return START + timedelta(minutes=dice.randrange(35 * 24 * 60))


def period(dice):
    return [dice.choice([None, None, moment(dice)]) for _ in range(2)]


def limits(dice, zone):
    def terms(refusals):
        return OwnTerms(dice.choice(HOURS), *period(dice), dice.choice(refusals))

    people = {id: terms([None, None, "revoked"]) for id in dice.sample("abcd", 2)}
    modes = {dice.choice(list(PAIRS)): list(dice.choice(HOURS[1:]))}
    return OwnRules(zone, terms([None]), people, modes)


def revision(dice):
    permits = {id: Permit(dice.choice(HOURS), *period(dice), id == 2) for id in (1, 2)}
    members = [Member(id, id, (dice.choice([1, 2, 3]), 1), False, *period(dice)) for id in NAMES]
    guest = GuestPass(
        "g", "Gus", "code", *sorted([moment(dice), moment(dice)]), False, False, False
    )
    return Revision(
        "site", ZONE, permits, members, [date(2030, 3, 12)], [], [], None, passes=[guest]
    )


@pytest.mark.parametrize("zone", [ZONE, "America/New_York", "Asia/Kolkata"])
def test_inherited_limits_never_widen_and_in_one_zone_lose_no_member(zone):
    dice, admitted = random.Random(zone), 0
    for _ in range(60):
        given, devices = revision(dice), [limits(dice, zone), limits(dice, ZONE)]
        sent = msgspec.msgpack.encode(narrowed(given, together(*devices, ZONE)))
        new = Rules(NO_LIMITS, site_policy(msgspec.msgpack.decode(sent, type=Revision)), NAMES)
        old = [Rules(own_policy(x, ZoneInfo(ZONE)), site_policy(given), NAMES) for x in devices]
        for now in [moment(dice) for _ in range(60)]:
            assert all(rules.needed(now) <= new.needed(now) for rules in old)
            if check_pass(new, "code", now) is None:
                assert all(
                    rules.own.others[0].objection(now, rules.own.zone) is None for rules in old
                )
                assert given.passes[0].starts <= now < given.passes[0].ends
            for name in NAMES:
                was = all(rules.objection(name, now) is None for rules in old)
                is_now = new.objection(name, now) is None
                assert is_now == was if zone == ZONE else is_now <= was
                admitted += is_now
    assert admitted > 50
