"""An experiment that is no part of the product: subtracting the site's own mean code.

Each site draws its members from one camera's people, with one picture each. A third of the rest
lend a picture for the mean of others, and the remainder are the strangers, whichever mean is used.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.learning import rounds
from benchmarks.learning.codes import films, ours, profile
from facevote_trainer.method.space import compare

SITES, THRESHOLD = 10, 0.55
CENTRES = ("shipped",), ("members",), ("others",), ("shipped", "others")  # each pair is averaged


def cameras():
    """Yield each camera's people, and the sizes of site to try."""
    yield "imm (tuning)", rounds.people_of(ours, "imm/*/*"), (3,)
    yield "orl (tuning)", rounds.people_of(ours, "study/orl/*/*"), (20,)
    yield "london", rounds.people_of(ours, "london/*/*"), (3, 20)
    yield "caltech", rounds.people_of(ours, "caltech/*/*/*"), (3,)
    yield "webcam at 60 pixels", rounds.by_person(films("60 pixels")["ours"]), (3,)


def scores_at(people, order, size, centre):
    """Return the members' own scores on their other files, and each stranger's best."""
    members, lenders = order[:size], order[size:][::3]
    enrolled, lent = (
        np.array([people[name][0].codes[0] for name in names], np.float32)
        for names in (members, lenders)
    )
    space = profile().neutral_space()
    means = {"shipped": space.mean, "members": enrolled.mean(0), "others": lent.mean(0)}
    space = replace(space, mean=np.mean([means[each] for each in centre], 0))
    sources = {people[name][0].source for name in members}
    tried = [x for name in order if name not in lenders for x in people[name]]
    tried = [each for each in tried if each.source not in sources]
    codes = np.array([each.codes[0] for each in tried], np.float32)
    scores = compare(space, codes, enrolled, np.arange(size)) @ profile().prior.weights
    is_own = np.array([each.person for each in tried])[:, None] == members
    return scores[is_own], scores[~is_own.any(1)].max(1)


def main(_is_tuning):
    for camera, everyone, sizes in cameras():
        people = {name: [x for x in own if len(x.codes)] for name, own in everyone.items()}
        random = np.random.default_rng(0)
        orders = [random.permutation(list(people)) for _ in range(SITES)]
        for size, centre in product(sizes, CENTRES):
            found = (scores_at(people, order, size, centre) for order in orders)
            own, others = map(np.concatenate, zip(*found))
            print(
                f"{camera:20}{size:3} members, {' and '.join(centre):20}"
                f"admitted at {THRESHOLD} {np.mean(own >= THRESHOLD):6.1%}; "
                f"highest stranger {others.max():.3f}; "
                f"members' 5th percentile less that {np.quantile(own, 0.05) - others.max():.3f}",
                flush=True,
            )
