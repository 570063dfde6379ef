"""Sending a door's sightings. Later visits will do as well, so one that is lost is no fault."""

from contextlib import suppress

from facevote_access.protocol import Revision
from facevote_access.sightings import ENROLMENT, SIGHTINGS_AT_ONCE, Sighting
from facevote_device.state.sighting_queue import SightingQueue
from facevote_device.sync.console_client import ConsoleClient, Declined


def drop_unwanted(queue: SightingQueue, revision: Revision | None) -> None:
    """Forget the sightings that the console does not ask for, or no longer does."""
    queue.remove({each.id for each in queue.waiting() if not _is_wanted(each, revision)})


def send_oldest(queue: SightingQueue, client: ConsoleClient, revision: Revision) -> None:
    """Send one call's worth. They stay in the queue only if the console may take them later."""
    wanted = [each for each in queue.waiting() if _is_wanted(each, revision)]
    if oldest := wanted[:SIGHTINGS_AT_ONCE]:
        with suppress(Declined):
            client.send("sightings", oldest)
        queue.remove({each.id for each in oldest})


def _is_wanted(sighting: Sighting, revision: Revision | None) -> bool:
    if revision is None or sighting.person in revision.erased:
        return False
    if sighting.kind == ENROLMENT:
        return sighting.person in revision.enrolling
    if sighting.picture and not revision.keeps_snapshots:
        return False
    return revision.learns and sighting.person not in revision.not_learnt
