"""Tokens and links end with the account that made them. Webhooks can hear of changes."""

import json
import time

from alembic import op
from sqlalchemy import Connection, RowMapping, text

revision, down_revision = "7", "6"

SCHEMA = (
    "ALTER TABLE tokens ADD COLUMN account TEXT REFERENCES accounts ON DELETE CASCADE",
    "ALTER TABLE links ADD COLUMN maker TEXT REFERENCES accounts ON DELETE CASCADE",
    "ALTER TABLE webhooks ADD COLUMN sent_change INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX alarms_by_arrival ON events (max(stamp, received), door) WHERE topic = 'alarm'",
    "CREATE INDEX changes_by_actor ON changes (actor)",
)
ROLES = ("viewer", "manager", "owner")
TERMINAL = "the server's terminal"

# A token or a link was stored in one transaction with the change that names its maker.
TOKENS = """
SELECT tokens.id, name, role, actor, changes.id AS change, min(abs(stamp - created))
FROM tokens JOIN changes ON old_sentence LIKE 'made a token %' AND old_detail = name
WHERE abs(stamp - created) < 60 GROUP BY tokens.id
"""
LINKS = """
SELECT hash, purpose, actor, max(changes.id) AS change
FROM links LEFT JOIN accounts ON accounts.id = account JOIN changes ON CASE purpose
    WHEN 'enrol' THEN old_sentence LIKE 'made an enrolment link %' AND changes.person = links.person
    WHEN 'password' THEN old_detail = accounts.name AND (
        old_sentence LIKE 'added an account%' OR old_sentence = 'made a link for a new password'
    )
END GROUP BY hash
"""
# An account cannot be renamed, but a new one can take the name of one that was removed.
MAKER = """
SELECT id, role FROM accounts WHERE name = :actor AND NOT EXISTS (
    SELECT 1 FROM changes
    WHERE id > :change AND old_sentence = 'removed an account' AND old_detail = :actor
)
"""
RECORD = """
INSERT INTO changes (number, stamp, actor, kind, subject, before, after)
SELECT value, :stamp, 'an upgrade', :kind, :id, :before, :after FROM facts WHERE name = 'number'
"""


def upgrade() -> None:
    for statement in SCHEMA:
        op.execute(statement)
    db = op.get_bind()
    for token in db.execute(text(TOKENS)).mappings().all():
        if token["actor"] != TERMINAL:
            _give_token_to_maker(db, token)
    for link in db.execute(text(LINKS)).mappings().all():
        # Which account stands behind a token's link is not known.
        if link["actor"] != TERMINAL and not link["actor"].startswith("the token “"):
            _give_link_to_maker(db, link)


def _give_token_to_maker(db: Connection, token: RowMapping) -> None:
    maker = db.execute(text(MAKER), dict(token)).first()
    if maker is None:
        db.execute(text("DELETE FROM tokens WHERE id = :id"), dict(token))
        _record(db, "token-ended", token, None)
        return
    role = min(token["role"], maker.role, key=ROLES.index)
    db.execute(
        text("UPDATE tokens SET account = :account, role = :role WHERE id = :id"),
        {"account": maker.id, "role": role, "id": token["id"]},
    )
    if role != token["role"]:
        _record(db, "token-demoted", token, json.dumps({"role": role}))


def _give_link_to_maker(db: Connection, link: RowMapping) -> None:
    maker = db.execute(text(MAKER), dict(link)).first()
    needed = "manager" if link["purpose"] == "enrol" else "owner"
    if maker is None or ROLES.index(maker.role) < ROLES.index(needed):
        db.execute(text("DELETE FROM links WHERE hash = :hash"), dict(link))
    else:
        values = {"maker": maker.id, "hash": link["hash"]}
        db.execute(text("UPDATE links SET maker = :maker WHERE hash = :hash"), values)


def _record(db: Connection, kind: str, token: RowMapping, after: str | None) -> None:
    before = json.dumps({"name": token["name"], "role": token["role"]})
    values = {"kind": kind, "id": token["id"], "before": before, "after": after}
    db.execute(text(RECORD), {"stamp": time.time(), **values})
