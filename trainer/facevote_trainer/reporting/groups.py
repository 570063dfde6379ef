"""Misses and false accepts by group, so that an owner can see whom a model fails."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facevote.batch.table import read_rows
from facevote.summary import plural
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key
from facevote_models.private import StrPath
from facevote_trainer.method.metrics import Rate

Group = tuple[str, str]  # a column and a value, such as gender and female
Groups = dict[str, list[Group]]  # by the key of each person's name
MOST_VALUES = 12  # in a column; more, and it holds notes or ages


class Attempt(NamedTuple):
    who: str  # the name of their folder
    is_member: bool
    is_wrong: bool


class GroupRates(NamedTuple):
    column: str
    group: str
    people: int
    fnir: Rate | None
    fpir: Rate | None

    def __str__(self) -> str:
        rates = (
            f"{what} {rate.count:,} of {rate.trials:,}, {rate}"
            for what, rate in (("missed", self.fnir), ("strangers let in", self.fpir))
            if rate
        )
        people = plural(self.people, "person", "people")
        return f"{self.column} {self.group} ({people}): {'; '.join(rates)}"


def read_groups(path: StrPath) -> Groups:
    """Every column but `person` is a grouping. One of many whole numbers is taken in tens."""
    people: dict[str, dict[str, str]] = {}
    for line, cells, problem in read_rows(path, ["person"]):
        values = {key: x.casefold() for key, x in cells.items() if key and x and key != "person"}
        twice = f"{cells['person']} is listed twice, with different groups"
        if problem or people.setdefault(name_key(cells["person"]), values) != values:
            raise FacevoteError(f"{path}, line {line}: {problem or twice}")
    for column in {column for values in people.values() for column in values}:
        rows = [values for values in people.values() if column in values]
        if len({row[column] for row in rows}) > MOST_VALUES:
            for row in (row for row in rows if re.fullmatch(r"\d{1,9}(\.0+)?", row[column])):
                row[column] = f"{(tens := int(float(row[column])) // 10 * 10)} to {tens + 9}"
    return {who: list(values.items()) for who, values in people.items()}


def by_group(attempts: Iterable[Attempt], groups: Groups) -> Iterator[GroupRates]:
    sorted_in: dict[Group, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        for group in groups.get(name_key(attempt.who), ()):
            sorted_in[group].append(attempt)
    for group, own in sorted(sorted_in.items()):
        rates = (_rate([x for x in own if x.is_member == side]) for side in (True, False))
        yield GroupRates(*group, len({each.who for each in own}), next(rates), next(rates))


def _rate(attempts: list[Attempt]) -> Rate | None:
    """One person's pictures go wrong together, so people set the interval."""
    wrong = sum(each.is_wrong for each in attempts)
    return Rate.of(wrong, len(attempts), len({each.who for each in attempts}))
