"""Changes to a card's label."""

from facevote_console.changes.kind import Fields, Kind


def _label(before: Fields, after: Fields) -> str:
    return f"now {after['label'] or 'none'}"


CARD_LABELLED = Kind("card-labelled", "changed the label of a card of {person}", _label)
