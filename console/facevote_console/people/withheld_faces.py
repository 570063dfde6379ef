"""Withholding a person's face from the doors, while their models hold what they should not.

Call each function in the write that changes the photos. `training/bars.py` ends the withholding.
"""

from collections.abc import Collection

from sqlalchemy import insert

from facevote_console.db.tables.faces import DISOWNED_FACES
from facevote_console.site.core import Site


def withhold_face(site: Site, person: str) -> None:
    """Have each door refuse this person's face, from now until it runs a model trained after now.

    Their PIN and cards go on working, except at a door that is too old to withhold only a face.
    """
    withhold_faces(site, [person])


def withhold_faces(site: Site, people: Collection[str]) -> None:
    rows = [{"person": person, "is_barred": True} for person in people]
    site.db.execute(insert(DISOWNED_FACES).prefix_with("OR REPLACE"), rows)
    site.advance(retrain=True)
