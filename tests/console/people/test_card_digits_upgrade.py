"""An upgrade leaves no digit of a card in a site's files."""

import json
from pathlib import Path

import msgspec
import sqlalchemy
from alembic import command
from alembic.config import Config

from consoles import traces
from facevote_console.db import migrations
from facevote_console.db.database import APPLICATION_ID, Database

DIGITS = "QZQZ"  # no digest or id can spell these


def site_of_format_9(path):
    engine = sqlalchemy.create_engine(f"sqlite:///{path}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "9")
        sql = connection.exec_driver_sql
        for pragma in ("secure_delete = ON", f"application_id = {APPLICATION_ID}"):
            sql(f"PRAGMA {pragma}")
        sql("PRAGMA user_version = 9")
        change = "INSERT INTO changes (number, stamp, actor, kind, before, after, old_detail) "
        change += "VALUES (1, 0, 'Olga', ?, ?, ?, ?)"
        ending, label = json.dumps({"ending": DIGITS}), f"card that ends in {DIGITS}"
        for n in map(str, range(500)):
            sql("INSERT INTO people (id, name, key, created) VALUES (?, ?, ?, 0)", (n, n, n))
            for at in (2, 1):
                id = f"{n}-{at}"
                sql(
                    "INSERT INTO keys VALUES (?, ?, 'card', ?, NULL, ?, ?)", (id, id, n, DIGITS, at)
                )
            sql(change, ("card-given", None, ending, None))
            sql(change, ("card-taken", ending, None, None))
            sql(change, ("untyped", None, None, f"it ends in {DIGITS}"))
        sql(change, ("person-held-back", "{}", json.dumps({"item": "key", "label": label}), None))
        removed = msgspec.msgpack.encode({"row": {"id": "held", "ending": DIGITS}})
        held = "INSERT INTO held_back (kind, label, number, removed) VALUES ('key', ?, 1, ?)"
        sql(held, (label, removed))
    engine.dispose()


def test_the_digits_are_gone_and_each_card_has_a_letter(tmp_path):
    site_of_format_9(path := tmp_path / "site.sqlite")
    assert traces(tmp_path, DIGITS.encode())
    db = Database(path)
    assert traces(tmp_path, DIGITS.encode()) == []
    cards = db.sqlite.execute("SELECT id, label FROM keys WHERE person = '7' ORDER BY id")
    assert cards.fetchall() == [("7-1", "A"), ("7-2", "B")]
    db.close()
