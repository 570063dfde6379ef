"""Changes to photos, and answers about visitors."""

from facevote.summary import plural
from facevote_console.changes.kind import Fields, Kind


def _how_many(before: Fields, after: Fields) -> str:
    return plural(len(after.get("photos") or before["photos"]), "photo")


PHOTOS_ADDED = Kind("photos-added", "added photos of {person}", _how_many)
PHOTO_DELETED = Kind("photo-deleted", "deleted a photo of {person}")
PHOTOS_SENT = Kind("photos-sent", "sent photos of {person} for approval", _how_many)
PHOTOS_APPROVED = Kind("photos-approved", "approved the photos that {person} sent", _how_many)
PHOTOS_DECLINED = Kind("photos-declined", "declined the photos that {person} sent", _how_many)
LINK_CONSENT_DROPPED = Kind(
    "link-consent-dropped", "took back the consent that came with the photos of {person}"
)

VISITOR_NAMED = Kind("visitor-named", "said that a visitor was {person}")
VISITOR_RULED_OUT = Kind("visitor-ruled-out", "said that a visitor was not {person}")
ANSWER_UNDONE = Kind("answer-undone", "undid an answer about a visitor")
FACE_KEPT_OUT = Kind("face-kept-out", "chose to keep a face out")
KEPT_OUT_RENEWED = Kind("kept-out-renewed", "chose to go on keeping a face out")
KEPT_OUT_ERASED = Kind("kept-out-erased", "erased a face that was kept out")
