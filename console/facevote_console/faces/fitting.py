"""One training for the whole site, and from it a model for each door."""

from pathlib import Path

from facevote.batch.workers import ordered_map
from facevote_console.faces.looking import nobody, profile_for, shots_of
from facevote_console.faces.tasks import Progress, Source, Tell, Trained, Training
from facevote_device.rules.loading import load_model
from facevote_models.errors import FacevoteError
from facevote_models.private import replacing
from facevote_models.seal import checksum_in
from facevote_trainer.photos.collection import Collection, sort_members, sort_strangers
from facevote_trainer.photos.shots import Shot
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.training import Model, fit


def train(order: Training, tell: Tell) -> Trained:
    profile = profile_for(order.tools)
    owned = [*(person.photos for person in order.people), *order.kept_out]
    if sum(map(len, owned)) > profile.max_photos:
        raise FacevoteError(f"more than the {profile.name} limit of {profile.max_photos:,} photos")
    shots = _read(owned, profile, tell)

    tell(Progress("Learning the faces"))
    ids = {person.name: person.id for person in order.people}
    people, _, findings, _ = sort_members(dict(zip(ids, shots)), profile)
    strangers = sort_strangers(shots[len(ids) :])[0]
    site = (
        fit(Collection(people, strangers, [], findings, None), profile, order.risk)
        if people
        else None
    )

    models: dict[frozenset[str], str] = {}
    for audience in order.audiences:
        tell(Progress("Making each door's model", len(models), len(order.audiences)))
        own = {name: ids[name] for name in people if ids[name] in audience}
        models[audience] = _save(site if site and own else _empty(profile), own, order)
    return Trained(
        models,
        [
            (each.kind, ids[each.people[0]], ids[each.people[1]] if each.people[1:] else None)
            for each in (site.findings if site else findings)
            if each.people
        ],
        site.metadata.calibration.threshold if site else None,
    )


def _read(owned: list[list[Source]], profile: Profile, tell: Tell) -> list[dict[str, Shot]]:
    def read(sources: list[Source]) -> dict[str, Shot]:
        return {name: x for source in sources for name, x in shots_of(source, profile).items()}

    shots = []
    for own in ordered_map(read, owned):
        shots.append(own)
        tell(Progress("Reading photos", len(shots), len(owned)))
    return shots


def _empty(profile: Profile) -> Model:
    return fit(Collection({"-": [nobody(profile)]}, [], [], [], None), profile)


def _save(model: Model, ids: dict[str, str], order: Training) -> str:
    """It gets its name only once it has run."""
    data = model.export_for(order.site, ids)
    with replacing(order.into / f"{checksum_in(data)}.onnx") as file:
        file.write(data)
        file.flush()
        load_model(Path("/dev/fd", str(file.fileno())))
    return checksum_in(data)
