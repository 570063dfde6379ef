"""Changes to who gets alerts, and what the console notices of its doors."""

from facevote.summary import plural
from facevote_console.changes.kind import Fields, Kind


def recipient_label(fields: Fields) -> str:
    """Several recipients often share a service, so the name comes first."""
    return f"{fields['name']} ({fields['service']})" if fields.get("name") else fields["service"]


def _service(before: Fields, after: Fields) -> str:
    return recipient_label({**before, **after})


def _edits(before: Fields, after: Fields) -> str:
    return f"{recipient_label(after)}: {', '.join(after['edited'])}"


def _unreceived(before: Fields, after: Fields) -> str:
    return f"{plural(after['count'], 'limit')} that it has not confirmed"


RECIPIENT_ADDED = Kind("recipient-added", "added a recipient of alerts", _service)
RECIPIENT_CHANGED = Kind("recipient-changed", "changed a recipient of alerts", _edits)
RECIPIENT_REMOVED = Kind("recipient-removed", "removed a recipient of alerts", _service)

DOOR_OFFLINE = Kind("door-offline", "found that a door is offline")
DOOR_BACK = Kind("door-back", "found that a door is back")
REVOCATION_LATE = Kind(
    "revocation-late", "found that a revocation has not reached a door", _unreceived
)
