"""Withholding a person's face from the doors, while their models hold what they should not.

Call each function in the write that changes the photos. `training/bars.py` ends the withholding.
"""

from collections.abc import Collection

from facevote_console.db.bulk import among
from facevote_console.site import dropping
from facevote_console.site.core import Site


def withhold_face(site: Site, person: str) -> None:
    """Have each door refuse this person's face, from now until it runs a model trained after now.

    Their PIN and cards go on working, except at a door that is too old to withhold only a face.
    What doors have learnt of them is dropped, since it was judged by a face that may be wrong.
    """
    withhold_faces(site, [person])


def withhold_faces(site: Site, people: Collection[str]) -> None:
    dropping.drop(site, lambda table: table.c.person.in_(among(people)))
    dropping.withhold_until_trained(site, people)
