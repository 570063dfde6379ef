"""The closest strangers in the data try a member's door, a hundred times each."""

from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import staging
from benchmarks.data import DATA
from benchmarks.learning import rounds
from benchmarks.learning.admitted import teach
from benchmarks.learning.codes import kept, ours, photos, profile, shots, stock, visit
from benchmarks.learning.doors import Door, stock_answers

TRIES, PAIRS_A_SET = 100, 2
SETS = {
    "cfp": rounds.CFP,
    "lfw": rounds.LFW,
    "london": ("london/*/*",),
    "caltech": ("caltech/*/*/*",),
    "orl": ("study/orl/*/*",),
}


class Pair(NamedTuple):
    photo: str  # the member's one enrolled photo, which is the one most like the stranger
    visits: list  # the member's others
    stranger: list


def closest_pairs(patterns, count=PAIRS_A_SET):
    people = rounds.people_of(ours, *patterns)
    faces = [each for own in people.values() for each in own if len(each.codes)]
    codes = profile().neutral_space().sketch(np.array([each.codes[0] for each in faces]))[0]
    names, pairs = np.array([each.person for each in faces]), {}
    scores = np.where(names[:, None] == names, -1, codes @ codes.T)
    for at in np.argsort(-scores.max(1)):
        member, stranger = faces[at], faces[scores[at].argmax()].person
        both = frozenset((member.person, stranger))
        if both not in pairs and any(x.faces and not x.faces[0].flaw for x in shots(member.source)):
            others = [each for each in people[member.person] if each != member]
            pairs[both] = Pair(member.source, others[: rounds.VISITS], people[stranger])
        if len(pairs) == count:
            break
    return list(pairs.values())


def tries(system, sources):
    """Their few real photos in turn: as they are, and then mirrored, moved and lit afresh."""
    random = np.random.default_rng(0)
    for number in range(TRIES):
        path = DATA / sources[number % len(sources)]
        frames = [cv2.imread(str(path))]
        if number >= len(sources):
            frames = [cv2.flip(frames[0], 1)] if random.random() < 0.5 else frames
            frames = staging.moved(frames, 0, 0, random.uniform(-8, 8), random.uniform(0.85, 1.05))
            frames = staging.filmed(staging.lit(frames, random.uniform(0.7, 1.15)), random)
        yield visit(system, path, frames)


@kept
def tries_of(system, name, person):
    return list(tries(system, [x.source for x in rounds.people_of(ours, *SETS[name])[person]]))


def passes(answers):
    return sum(each.outcome == "grant" for each in answers)


def wrongly_learnt(door):
    return sum(each.truth != name for name, own in door.learnt.items() for each in own)


def patiently(door, attempts, key=None, is_daily=True):
    """Count the tries that pass. The door retrains after each one that it learns from."""
    passed = 0
    for number, attempt in enumerate(attempts):
        known = sum(map(len, door.learnt.values()))
        passed += door.meet(attempt, rounds.VISITS + number * is_daily, key).outcome == "grant"
        if sum(map(len, door.learnt.values())) > known:
            door.retrain()
    return passed


def trial(pair, attempts):
    """Count passes, and the stranger's sightings that were learnt, in each story."""
    member, counts = pair.visits[0].person, Counter()
    door = Door({member: [pair.photo]})
    counts["pass with no learning"] = passes(answers := door.answers(attempts))
    nearness = [each.score * (each.outcome == "near miss") for each in answers]
    best = [attempts[at] for at in np.argsort(nearness)[::-1]]

    for story, visits in (("at a new door", []), ("after five visits", pair.visits)):
        door.forget()
        teach(door, {member: visits})
        counts[f"{story}: pass"] = patiently(door, attempts)
        counts[f"{story}: learnt"] = wrongly_learnt(door)

    # The member's own visits first, the tries with their PIN, whether each is on another day, and
    # whether a manager approves them.
    stories = {
        "PIN once": ([], best[:1], False, False),
        "PIN all one day": ([], attempts, False, False),
        "PIN once, approved by mistake": ([], best[:1], False, True),
        "PIN on three days": ([], best[:3], True, False),
        "PIN on three days, after five visits": (pair.visits, best[:3], True, False),
    }
    for story, (visits, with_key, is_daily, is_approved) in stories.items():
        door.forget()
        teach(door, {member: visits})
        patiently(door, with_key, member, is_daily)
        if is_approved:
            door.approve()
            door.retrain()
        counts[f"{story}: learnt"] = wrongly_learnt(door)
        counts[f"{story}: then pass"] = patiently(door, attempts)
        door.change_key(member)
        counts[f"{story}: kept after a new PIN"] = wrongly_learnt(door)
        counts[f"{story}: pass after a new PIN"] = passes(door.answers(attempts))
    return counts, max(each.score for each in answers)


def main(_is_tuning):
    total = Counter()
    for name, patterns in SETS.items():
        for pair in closest_pairs(patterns):
            person = pair.stranger[0].person
            counts, highest = trial(pair, tries_of(ours, name, person))
            real = [each._replace(system=stock) for each in pair.stranger]
            answers = stock_answers(photos(stock, pair.photo), real)
            counts.update({"real photos": len(real), "real photos: pass stock": passes(answers)})
            print(f"{person} as {pair.photo}: highest {highest:.3f}, {dict(+counts)}", flush=True)
            total.update(counts, tries=TRIES)
    print(*(f"  {title:62}{count}" for title, count in total.items()), sep="\n")
