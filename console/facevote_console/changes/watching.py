"""Looking through a door's camera."""

from facevote_console.changes.kind import Kind

PICTURE_WATCHED = Kind("live-picture-watched", "looked at a door's live picture")
AIMING_WATCHED = Kind("aiming-view-watched", "looked through a door's camera, to aim it")
