"""What needs someone's attention, the most urgent first."""

from facevote_console.doors.doors import Door
from facevote_console.notifications import (
    alarm_items,
    alert_items,
    door_items,
    learning_items,
    leaver_items,
    login_items,
    opening_items,
    refusal_items,
    roll_call_items,
    site_items,
    time_items,
    unreceived,
)
from facevote_console.notifications.items import LEVELS, Item
from facevote_console.site.core import Site


def items(site: Site, doors: list[Door]) -> list[Item]:
    found = [
        *alarm_items.of_site(site),  # first, so that no number of faults can push one out of sight
        *roll_call_items.of_site(site),
        *opening_items.of_evacuation(site, doors),
        *(item for door in doors for item in unreceived.items(site, door)),
        *(item for door in doors for item in door_items.of_door(site, door)),
        *door_items.of_waiting(doors),
        *time_items.of_console(site),
        *site_items.of_site(site),
        *alert_items.of_site(site, doors),
        *login_items.of_tokens(site),
        *login_items.of_accounts(site),
        *refusal_items.of_bars(site, doors),
        *refusal_items.of_turns(site, doors),
        *refusal_items.of_nights(site, doors),
        *site_items.of_people(site),
        *learning_items.of_site(site),
        *leaver_items.of_site(site),
    ]
    return sorted(found, key=lambda item: LEVELS.index(item.level))


def findings(site: Site, person: str) -> list[Item]:
    """Return what the last training noticed about one person."""
    return list(site_items.findings(site, person))
