"""A change is a typed record. Older ones keep the words in which they were written."""

from alembic import op

revision, down_revision = "3", "2"

NEW_TABLE = """
CREATE TABLE typed_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER NOT NULL, stamp REAL NOT NULL,
    actor TEXT NOT NULL, kind TEXT NOT NULL, person TEXT, door TEXT, grp INTEGER, subject TEXT,
    before TEXT, after TEXT, old_sentence TEXT, old_detail TEXT
)
"""
# Only the kinds that later operations look for are told apart.
COPY = """
INSERT INTO typed_changes (id, number, stamp, actor, kind, person, door, subject, before,
    old_sentence, old_detail)
SELECT id, number, stamp, actor,
    CASE what
        WHEN 'renamed {}' THEN 'person-renamed'
        WHEN 'erased {}' THEN 'person-erased'
        WHEN 'imported an audit log' THEN 'log-imported'
        WHEN 'imported the rules of a door.toml' THEN 'rules-imported'
        WHEN 'imported a door''s PINs and cards' THEN 'keys-imported'
        ELSE 'untyped'
    END,
    iif(what LIKE '% a guest pass', NULL, person), door,
    iif(what LIKE '% a guest pass', person, NULL),
    iif(what = 'renamed {}' AND detail NOT NULL, json_object('name', substr(detail, 5)), NULL),
    replace(what, '{}', '{person}'), detail
FROM changes
"""


def upgrade() -> None:
    op.execute(NEW_TABLE)
    op.execute(COPY)
    op.drop_table("changes")
    op.rename_table("typed_changes", "changes")
    op.create_index("changes_by_number", "changes", ["number"])
    op.execute("CREATE INDEX changes_by_person ON changes (person) WHERE person IS NOT NULL")
    op.execute("CREATE INDEX changes_by_subject ON changes (subject) WHERE subject IS NOT NULL")
