"""Who enrols with what, which visits follow, and which other ones are scored."""

from collections import defaultdict
from typing import NamedTuple

from benchmarks.learning.codes import enrolment_clips, films, photos

VISITS = 5
STARTS = 0, 2, 4, 6, 8  # of each person's ten photos, the one that a round begins with
LFW, CFP = ("lfw/enrol/*/*", "lfw/probe/*/*"), ("cfp/*/frontal*",)


class Round(NamedTuple):
    """The first two are by person."""

    enrolled: dict
    visits: dict
    scored: list
    strangers: list  # from the same set


def by_person(visits):
    people = defaultdict(list)
    for each in visits:
        people[each.person].append(each)
    return dict(sorted(people.items()))


def people_of(system, *patterns):
    return by_person(each for pattern in patterns for each in photos(system, pattern))


def half(items, is_tuning):
    """Every other one is for tuning, as in benchmarks.accuracy."""
    return list(items)[0 if is_tuning else 1 :: 2]


def web_photos(patterns, count, system, is_tuning):
    """Of ten photos, `count` are enrolled, the next five are visits, and the rest are scored."""
    people = people_of(system, *patterns)
    strangers = [each for name in half(people, not is_tuning) for each in people[name]]
    for start in STARTS:
        turned = {x: people[x][start:] + people[x][:start] for x in half(people, is_tuning)}
        yield Round(
            {name: own[:count] for name, own in turned.items()},
            {name: own[count : count + VISITS] for name, own in turned.items()},
            [each for own in turned.values() for each in own[count + VISITS :]],
            strangers,
        )


def masks(system, is_tuning):
    """Each masked photo is scored once, after up to three of that person's others."""
    bare, masked = (people_of(system, f"masks/{part}/*/*") for part in ("enrol", "probe"))
    members = half(bare, is_tuning)
    strangers = [each for name in half(bare, not is_tuning) for each in masked[name]]
    for at in range(max(len(masked[name]) for name in members)):
        yield Round(
            {name: bare[name] for name in members},
            {name: (masked[name][at + 1 :] + masked[name][:at])[:3] for name in members},
            [each for name in members for each in masked[name][at : at + 1]],
            strangers,
        )


def day_of(visit):
    """NUAA numbers its sittings, which were weeks apart."""
    return visit.source.split("_")[-2]


def webcam(view, system, _is_tuning):
    """One day is scored, after visits on another. Too few people to split: none was tuned on."""
    first, later, strangers = (
        [each for each in films(view)[system.__name__] if f"/{part}/" in each.source]
        for part in ("enrol", "visits", "strangers")
    )
    enrolled = by_person(enrolment_clips(system))
    for day in sorted(set(map(day_of, later))):
        others = by_person(first) | by_person(each for each in later if day_of(each) != day)
        visits = {name: own[:: max(1, len(own) // VISITS)][:VISITS] for name, own in others.items()}
        yield Round(enrolled, visits, [each for each in later if day_of(each) == day], strangers)
