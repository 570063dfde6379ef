"""People are found without their accents, and without what cannot be seen in their names."""

from alembic import op
from sqlalchemy import text

from facevote_models.names import search_key

revision, down_revision = "4", "3"


def upgrade() -> None:
    op.execute("ALTER TABLE people ADD COLUMN search_key TEXT")
    op.execute("CREATE INDEX people_by_search_key ON people (search_key) WHERE search_key NOT NULL")
    connection = op.get_bind()
    store = text("UPDATE people SET search_key = nullif(:found_by, key) WHERE id = :id")
    for person in connection.execute(text("SELECT id, name FROM people")).all():
        connection.execute(store, {"found_by": search_key(person.name), "id": person.id})
