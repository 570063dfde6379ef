"""A newcomer's first visit, at a door that has learnt others. Their templates might crowd in."""

from collections import Counter

from benchmarks.learning.admitted import ROWS, door_for, teach
from benchmarks.learning.codes import ours


def main(is_tuning):
    for row in ("lfw, one photo", "cfp, one photo"):
        counts, first = Counter(), next(ROWS[row](ours, is_tuning))
        door = door_for(first.enrolled)
        for newcomers in (door.names[::2], door.names[1::2]):
            theirs = [each for name in newcomers for each in first.visits[name]]
            theirs += [each for each in first.scored if each.person in newcomers]
            door.forget()
            alone = door.answers(theirs)
            teach(door, {name: first.visits[name] for name in door.names if name not in newcomers})
            for visit, before, after in zip(theirs, alone, door.answers(theirs)):
                was, still = (x[:2] == ("grant", visit.person) for x in (before, after))
                counts.update(tried=1, before=int(was), after=int(still), worse=int(was > still))
        print(f"{row}, newcomers admitted: {dict(counts)}", flush=True)
