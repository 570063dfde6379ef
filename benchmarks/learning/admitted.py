"""Members admitted and strangers let in, before and after learning."""

from collections import Counter, defaultdict
from functools import partial
from itertools import zip_longest

from benchmarks.learning import rounds
from benchmarks.learning.codes import ours, photos, stock
from benchmarks.learning.doors import Door, stock_answers

ROWS = {
    "lfw, one photo": partial(rounds.web_photos, rounds.LFW, 1),
    "cfp, one photo": partial(rounds.web_photos, rounds.CFP, 1),
    "lfw, three photos": partial(rounds.web_photos, rounds.LFW, 3),
    "real masks": rounds.masks,
    "60 pixels": partial(rounds.webcam, "60 pixels"),
    "1080p": partial(rounds.webcam, "1080p"),
}


def door_for(enrolled):
    return Door({name: [each.source for each in own] for name, own in enrolled.items()})


def teach(door, visits, is_approved=True):
    """Everyone comes once a day and shows their own key if asked. The door retrains each night."""
    for day, today in enumerate(zip_longest(*visits.values())):
        for visit in filter(None, today):
            door.meet(visit, day, key=visit.person)
        if is_approved:
            door.approve()
        door.retrain()


def strangers_of(system, own, is_tuning):
    """Stock is slow, and lets so many in that a sample of the photos shows it."""
    lfw = rounds.half(photos(system, "lfw/strangers/*/*"), is_tuning)
    strangers = {"of the set": own, "of lfw": lfw}
    for cover in ("mask", "sunglasses"):
        strangers[f"in {cover}"] = [each._replace(cover=cover) for each in lfw[::2]]
    return {
        title: x[:: 1 if system is ours else 1 + len(x) // 100] for title, x in strangers.items()
    }


class Tally:
    """One system's answers at one stage, over all rounds."""

    def __init__(self):
        self.passed, self.tried, self.asked, self.highest = Counter(), Counter(), Counter(), -1.0
        self.admitted = []

    def add(self, answer, members, strangers):
        own = [(x, visit.person) for x, visit in zip(answer(members), members)]
        self.admitted += [(x.outcome, x.person) == ("grant", name) for x, name in own]
        self.passed["as another"] += sum(x.outcome == "grant" and x.person != y for x, y in own)
        self.tried["as another"] += len(own)
        for title, visits in strangers.items():
            answers = answer(visits)
            outcomes = Counter(each.outcome for each in answers)
            self.passed[title] += outcomes["grant"]
            self.asked[title] += outcomes["near miss"]
            self.tried[title] += len(visits)
            self.highest = max(self.highest, *(each.score for each in answers))

    def __str__(self):
        count, total = sum(self.admitted), len(self.admitted)
        wrong = ", ".join(f"{x} {self.passed[x]}/{self.tried[x]}" for x in self.tried)
        close = f"; highest stranger {self.highest:.3f}, asked for a key {self.asked.total()}"
        said = f"admitted {count}/{total} ({count / total:.1%}); let in {wrong}"
        return said + close if self.asked else said


def measure(row, is_tuning):
    """Strangers try the first round's door only, so none is counted twice."""
    tallies = defaultdict(Tally)
    for number, each in enumerate(ROWS[row](ours, is_tuning)):
        door = door_for(each.enrolled)
        scored = [visit for visit in each.scored if visit.person in door.names]
        strangers = {} if number else strangers_of(ours, each.strangers, is_tuning)
        tallies["before"].add(door.answers, scored, strangers)
        for stage, is_approved in (("after", True), ("with no approval", False)):
            door.forget()
            teach(door, each.visits, is_approved)
            tallies[stage].add(door.answers, scored, strangers if is_approved else {})
    return tallies


def measure_stock(row, is_tuning):
    """Stock refuses no photo, and has no way to learn but to enrol every visit."""
    tallies = defaultdict(Tally)
    for number, each in enumerate(ROWS[row](stock, is_tuning)):
        strangers, known = {} if number else strangers_of(stock, each.strangers, is_tuning), []
        for stage, added in (("stock", each.enrolled), ("stock, visits added", each.visits)):
            known += [visit for own in added.values() for visit in own]
            tallies[stage].add(partial(stock_answers, known), each.scored, strangers)
    return tallies


def show(row, tallies):
    print(row, *(f"  {stage:20}{tally}" for stage, tally in tallies.items()), sep="\n", flush=True)


def main(is_tuning):
    for row in ROWS:
        show(row, tallies := measure(row, is_tuning))
        pairs = zip(tallies["before"].admitted, tallies["after"].admitted)
        print(f"  admitted before but not after: {sum(a > b for a, b in pairs)}")
    for row in ROWS:
        show(row, measure_stock(row, is_tuning))
