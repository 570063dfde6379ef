"""Changes to doors."""

from facevote_console.changes.kind import Kind

DOOR_ADDED = Kind("door-added", "added a door")
