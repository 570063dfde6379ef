"""Judging new pictures before they are stored."""

from facevote.batch.workers import ordered_map
from facevote_console.faces.looking import DECODING_THREADS, profile_for, shots_of, source_id
from facevote_console.faces.values import DUPLICATE, Source, Tools, Verdict
from facevote_trainer.photos.mixtures import sort_out
from facevote_trainer.photos.selection import Photo, select
from facevote_trainer.photos.shots import Shot
from facevote_trainer.profiles.profile import Profile

UNLIKE = "it does not look like their other photos"
MIXED = "these show more than one person: choose only theirs"
BEHIND = "someone else is in front: choose a portrait"


def inspect(
    tools: Tools, sources: list[Source], old: list[Source] | None, will_wait: bool = False
) -> list[Verdict]:
    profile = profile_for(tools)
    new = _shots(sources, profile)
    if old is None:  # a poor picture of someone to keep out is still worth having
        kept = [Photo(name, shot.faces[0]) for name, shot in new.items() if shot.faces]
        reasons = {source_id(name): shot.problem or "" for name, shot in new.items()}
    else:
        kept, reasons = _choose(_shots(old, profile), new, profile)
    if will_wait:
        behind = {source_id(x.name) for x in kept if _is_behind_another(x, new, profile)}
        kept = [photo for photo in kept if source_id(photo.name) not in behind]
        reasons |= dict.fromkeys(behind, BEHIND)

    def verdict(source: Source) -> Verdict:
        if own := [photo for photo in kept if source_id(photo.name) == source.id]:
            smallest = new[own[0].name].faces[-1].size
            return Verdict(len(own), None, own[0].face.thumbnail, smallest)
        faces = new[f"{source.id} 0"].faces
        return Verdict(0, reasons.get(source.id, MIXED), faces[0].thumbnail if faces else None)

    return [verdict(source) for source in sources]


def _is_behind_another(photo: Photo, new: dict[str, Shot], profile: Profile) -> bool:
    """Say whether its picture, if approved alone, would enrol a face that was never shown."""
    alone, _ = select({photo.name: new[photo.name]} if photo.name in new else {}, profile)
    return any(each.face is not photo.face for each in alone)


def _shots(sources: list[Source], profile: Profile) -> dict[str, Shot]:
    seen = ordered_map(lambda source: shots_of(source, profile), sources, DECODING_THREADS)
    return {name: shot for shots in seen for name, shot in shots.items()}


def _choose(
    old: dict[str, Shot], new: dict[str, Shot], profile: Profile
) -> tuple[list[Photo], dict[str, str]]:
    """New photos never outvote the old ones: that would hand someone's access to another."""
    before = {photo.name for photo in sort_out(select(old, profile)[0], profile).subject}
    usable, left_out = select(old | new, profile)
    reasons = {}
    for name, reason in left_out:
        is_copy = any(other.name in reason for other in usable)
        reasons[source_id(name)] = DUPLICATE if is_copy else reason
    subject, others = sort_out(usable, profile)
    if before:
        subject = max([subject, *others], key=lambda each: sum(x.name in before for x in each))
    if subject:
        reasons |= {source_id(photo.name): UNLIKE for photo in usable if photo not in subject}
    files = {source_id(photo.name) for photo in subject}
    joined = old | {name: shot for name, shot in new.items() if source_id(name) in files}
    final = sort_out(select(joined, profile)[0], profile).subject  # a clip may show two people
    if before and before.isdisjoint(photo.name for photo in final):
        return [], reasons
    return final, reasons
