"""Changes about the doorbell. The subject of an answer is the id of its ring's event."""

from facevote_console.changes.kind import Kind

RING_UNLOCKED = Kind("ring-unlocked", "answered a ring with Unlock")
RING_IGNORED = Kind("ring-ignored", "ignored a ring")
WAITING_RINGS = Kind("waiting-rings", "had a door ring for a visitor who waits")
WAITING_SILENT = Kind("waiting-silent", "stopped a door ringing for a visitor who waits")
