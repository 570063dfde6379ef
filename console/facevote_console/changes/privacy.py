"""Changes to what people have agreed to."""

from facevote_console.changes.kind import Kind

FACE_WITHDRAWN = Kind("face-withdrawn", "erased the face of {person}, who withdrew their consent")
FACE_ERASED_AGAIN = Kind("face-erased-again", "erased the face of {person} again")
CONSENT_TEXT_CHANGED = Kind("consent-text-changed", "changed the consent text")
DOOR_NOTICE_CHANGED = Kind("door-notice-changed", "changed the notice for the door")
