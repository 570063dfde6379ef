"""Changes about enrolling at a door."""

from facevote_console.changes.kind import Kind

ENROLLING_ALLOWED = Kind("enrolling-allowed", "allowed {person} to enrol at a door, for 24 hours")
ENROLLING_TAKEN_BACK = Kind("enrolling-taken-back", "stopped {person} from enrolling at a door")
DOOR_PHOTO_TAKEN = Kind("door-photo-taken", "took a photo of {person} for approval")
