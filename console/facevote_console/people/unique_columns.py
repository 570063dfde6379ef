"""The columns for a person's name and external id, which nobody else may have."""

from sqlalchemy import bindparam, select

from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict
from facevote_console.site.checks import clean_external_id, external_key, free_name
from facevote_console.site.core import Site
from facevote_models.names import name_key, search_key

OTHER_HOLDER = select(PEOPLE.c.name).where(
    PEOPLE.c.external_key == bindparam("key"), PEOPLE.c.id != bindparam("id")
)


def free_name_columns(site: Site, name: str, id: str) -> dict[str, str | None]:
    return name_columns(free_name(site, PEOPLE, name, id)["name"])


def name_columns(name: str) -> dict[str, str | None]:
    key, found_by = name_key(name), search_key(name)
    return {"name": name, "key": key, "search_key": None if found_by == key else found_by}


def free_external_id_columns(site: Site, text: str | None, id: str) -> dict[str, str | None]:
    external_id = clean_external_id(text)
    key = external_id and external_key(external_id)
    if key and (holder := site.db.scalar(OTHER_HOLDER, {"key": key, "id": id})):
        raise Conflict(f"{holder} has the id “{external_id}”.", "external_id")
    return {"external_id": external_id, "external_key": key}
