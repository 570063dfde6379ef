"""Withholding a person's face from the doors, while their models hold what they should not.

Call each function in the write that changes the photos. `training/bars.py` ends the withholding.
"""

from sqlalchemy import insert

from facevote_console.db.tables.faces import DISOWNED_FACES
from facevote_console.site.core import Site


def withhold_face(site: Site, person: str) -> None:
    """Have each door refuse this person's face, from now until it runs a model trained after now.

    Their PIN and cards go on working, except at a door that is too old to withhold only a face.
    """
    row = {"person": person, "is_barred": True}
    site.db.execute(insert(DISOWNED_FACES).prefix_with("OR REPLACE"), row)
    site.advance(retrain=True)


def withhold_face_if_training_fails(site: Site, person: str) -> None:
    """Note that the doors' models hold a photo that is gone, and that was probably a right one."""
    site.db.execute(insert(DISOWNED_FACES).prefix_with("OR IGNORE"), {"person": person})
