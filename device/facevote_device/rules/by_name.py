"""Each member's own terms at a door with no console, where a name is all that they have."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from facevote_access.compare import admits_more
from facevote_access.redaction import name_hash
from facevote_access.terms import EARLIEST, Terms
from facevote_device.settings.policy import named_terms, usual_terms
from facevote_device.settings.schema import Settings
from facevote_device.state.roster import Roster


def terms_by_name(
    members: list[str], settings: Settings, roster: Roster, revoked: set[str]
) -> dict[str, Terms]:
    """Someone with the photos of a restricted name is refused until the settings name them."""
    usual, named = usual_terms(settings), named_terms(settings)
    restricted = note_restricted(roster, settings, named, members)

    def terms(hashed: str) -> Terms:
        aliases = roster[hashed].aliases
        if hashed in revoked or aliases & revoked:
            return replace(usual, refusal="revoked")
        if hashed not in named and aliases & restricted:
            return replace(usual, refusal="renamed")
        return named.get(hashed, usual)

    return {name: terms(name_hash(name)) for name in members}


def note_restricted(
    roster: Roster, settings: Settings, named: Mapping[str, Terms], members: Iterable[str]
) -> set[str]:
    """Mark the names that the settings restrict, and return them. One that left keeps its mark."""
    usual, present = usual_terms(settings), set(map(name_hash, members))
    for hashed, known in roster.items():
        if hashed in present:
            known.is_restricted = False
        if hashed in named and admits_more(
            (usual,), (named[hashed],), EARLIEST, settings.access.zone
        ):
            known.is_restricted = True
    return {hashed for hashed, known in roster.items() if known.is_restricted}
