"""Cards lose their last digits, wherever those were kept."""

import msgspec
from alembic import op
from sqlalchemy import text

revision, down_revision = "11", "10"

STATEMENTS = (
    "ALTER TABLE keys DROP COLUMN ending",
    "ALTER TABLE keys ADD COLUMN number_digest TEXT",
    "ALTER TABLE keys ADD COLUMN label TEXT",
    # Each person's cards are lettered from A, oldest first.
    """UPDATE keys SET label = char(unicode('A') + (
        SELECT count(*) FROM keys AS older WHERE older.person = keys.person
        AND older.kind = 'card' AND (older.created, older.id) < (keys.created, keys.id)
    )) WHERE kind = 'card'""",
    "CREATE UNIQUE INDEX keys_by_number ON keys (number_digest)",
    "UPDATE changes SET old_detail = NULL WHERE old_detail LIKE 'it ends in %'",
    """UPDATE changes
    SET before = json_remove(before, '$.ending'), after = json_remove(after, '$.ending')
    WHERE kind IN ('card-given', 'card-taken')""",
    # What a restore held back was named by its digits too.
    """UPDATE changes SET after = json_set(after, '$.label', 'card')
    WHERE json_extract(after, '$.item') = 'key' AND json_extract(after, '$.label') LIKE 'card %'""",
    "UPDATE held_back SET label = 'card' WHERE kind = 'key' AND label LIKE 'card %'",
)
HELD_KEYS = text("SELECT id, removed FROM held_back WHERE kind = 'key' AND removed IS NOT NULL")
REWRITE = text("UPDATE held_back SET removed = :removed WHERE id = :id")


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
    connection = op.get_bind()
    for id, data in connection.execute(HELD_KEYS).all():
        removed = msgspec.msgpack.decode(data)
        removed["row"].pop("ending", None)
        connection.execute(REWRITE, {"id": id, "removed": msgspec.msgpack.encode(removed)})
    for table in ("keys", "changes", "held_back"):
        _write_anew(table)


def _write_anew(table: str) -> None:
    """A page keeps stale copies of the rows that have left it, until the whole page is freed."""
    op.execute(f"CREATE TABLE copied AS SELECT * FROM {table} ORDER BY rowid")
    op.execute(f"DELETE FROM {table}")
    op.execute(f"INSERT INTO {table} SELECT * FROM copied ORDER BY rowid")
    op.execute("DROP TABLE copied")
