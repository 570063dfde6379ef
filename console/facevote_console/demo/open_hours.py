"""The demo's open hours, and what its doors do in a fire."""

from facevote_console.doors import editing
from facevote_console.doors.editing import DoorPatch
from facevote_console.site.core import Actor, Site

OPENS, CLOSES = 7, 19  # o'clock


def set_up(site: Site, by: Actor, front: str, store: str) -> None:
    """Have the front door wait for its first member, at whatever hour the demo is started."""
    hour = site.clock.now().astimezone(site.zone).hour
    if OPENS <= hour < CLOSES - 1:
        span = f"{OPENS:02}:00-{CLOSES}:00"
    else:
        span = f"{CLOSES - 1}:00-{OPENS + 1:02}:00"
    hours = [f"Mon-Sun {span}"]
    entrance = DoorPatch(may_stand_open=True, unlock_hours=hours, on_fire="release")
    editing.apply_patch(site, by, front, entrance)
    editing.apply_patch(site, by, store, DoorPatch(on_fire="stay-locked"))
