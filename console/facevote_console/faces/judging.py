"""Comparing sightings with their person's photos, with everyone else's, and with one another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from facevote.media.pictures import Array
from facevote_access.sightings import CELLS_SHAPE, CELLS_TYPE
from facevote_console.faces.comparing import Known, known_in_batches, own_faces
from facevote_console.faces.looking import profile_for
from facevote_console.faces.sighting_values import Match, Sighted, Weight
from facevote_console.faces.values import Gallery, Source, Tools
from facevote_models.learning import SIGHTINGS_USED, is_contested, standing
from facevote_trainer.learning.sightings import Seen, confirmed, scores_against, to_use
from facevote_trainer.learning.templates import blend
from facevote_trainer.method.gallery import Gallery as Templates
from facevote_trainer.photos.review import stack
from facevote_trainer.photos.selection import descriptors
from facevote_trainer.profiles.profile import Profile

MOST_FAVOURED = 3  # of the sightings in a template, so that there is room for everyday ones


def match(tools: Tools, sightings: Sequence[Sighted], gallery: Gallery) -> dict[str, Match]:
    """Return how each sighting compares with the site's photos, by its id."""
    if not sightings:
        return {}
    profile, cells = profile_for(tools), cells_of(sightings)
    owners = np.array([each.person for each in sightings])
    anchors = np.zeros(len(sightings))
    places = defaultdict(list)
    for at, each in enumerate(sightings):
        places[each.person].append(at)
    for person in gallery.people:
        if (theirs := places[person.id]) and (photos := own_faces(person.photos, profile)):
            anchors[theirs] = scores_against(profile, descriptors(photos), cells[theirs])
    rivals = _rival_scores(profile, owners, cells, known_in_batches(gallery, profile))
    return {
        each.id: Match(anchor, is_contested(anchor, rival))
        for each, anchor, rival in zip(sightings, anchors.tolist(), rivals.tolist())
    }


def _rival_scores(
    profile: Profile, owners: Array, cells: Array, batches: Iterable[list[Known]]
) -> Array:
    """Return each sighting's best score against anyone but its owner, as a door would score it."""
    space, weights, vote = profile.neutral_space(), profile.prior.weights, profile.recipe.vote
    best = np.zeros(len(cells))
    for batch in batches:
        people = np.array([known.person or "" for known in batch])
        templates = Templates.build(space, weights, vote, *stack([x.photos for x in batch]))
        for at, ranking in enumerate(templates.search(cells)):
            best[at] = ranking.scores[people[ranking.identities] != owners[at]].max(
                initial=best[at]
            )
    return best


def still_holds(sighting: Sighted, found: Match) -> bool:
    """Say whether a sighting that was learnt would pass with today's photos."""
    verdict = standing(sighting.kind, sighting.score, found.anchor_score, earlier=[])
    return verdict != "refused" and not found.has_rival


def choose(learnt: Sequence[Sighted]) -> list[Sighted]:
    """Return the sightings for a template. Daily grants do not push out a recent approval."""
    favoured = [each for each in learnt if each.is_favoured]
    first = sorted(favoured, key=lambda each: not each.is_trained)[-MOST_FAVOURED:]
    others = {each.id: each for each in learnt if each not in first}
    usual = [others[seen.id] for seen in to_use(_as_seen(others.values()))]
    return [*usual, *first][-SIGHTINGS_USED:]


def weigh(
    tools: Tools, photos: list[Source], vouched: list[Sighted], learnt: list[Sighted]
) -> Weight:
    profile = profile_for(tools)
    ids = [each.id for each in confirmed(profile, _as_seen(vouched))] if vouched else []
    if not learnt or not (own := own_faces(photos, profile)):
        return Weight(ids, likeness=1.0)

    def template(sightings: list[Sighted]) -> Array:
        return blend(descriptors(own), cells_of(sightings)) if sightings else descriptors(own)

    held, better = template([each for each in learnt if each.is_trained]), template(choose(learnt))
    return Weight(ids, float(scores_against(profile, held, better.mean(0, keepdims=True))[0]))


def cells_of(sightings: Iterable[Sighted]) -> Array:
    codes = np.frombuffer(b"".join(each.cells for each in sightings), CELLS_TYPE)
    return codes.reshape(-1, *CELLS_SHAPE).astype(np.float32)


def _as_seen(sightings: Iterable[Sighted]) -> list[Seen]:
    return [Seen(each.id, each.day, cells_of([each])[0]) for each in sightings]
