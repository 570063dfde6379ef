"""Changes to photos, and answers about visitors."""

from facevote_console.changes.kind import Kind

PHOTO_DELETED = Kind("photo-deleted", "deleted a photo of {person}")
