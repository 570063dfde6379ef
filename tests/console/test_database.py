"""The tables that queries see are the ones that the migrations make."""

import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest
from sqlalchemy import inspect, select

from facevote_console import web
from facevote_console.db import tables
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import metadata
from in_process_door import InProcessDoor


def test_every_column_is_declared(site):
    for module in iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    stored = inspect(site.db.connection)
    names = set(stored.get_table_names()) - {"alembic_version"}
    assert {name: {x["name"] for x in stored.get_columns(name)} for name in names} == {
        name: set(table.c.keys()) for name, table in metadata.tables.items()
    }


def test_a_write_that_fails_leaves_nothing(site):
    with pytest.raises(ZeroDivisionError), site.db.write():
        site.db.set_fact("half", 1)
        site.db.connection.exec_driver_sql("CREATE TABLE half (x)")
        raise ZeroDivisionError
    assert site.db.fact("half") is None
    assert "half" not in inspect(site.db.connection).get_table_names()


def test_people_and_their_keys_outlive_a_restart(local, tmp_path):
    ada = local.add("Ada")
    pin = local.call("POST", f"people/{ada}/pin", {})["pin"]
    local.restart()
    door = InProcessDoor(local, tmp_path / "front")
    assert door.present(pin=pin) == "pin" and door.admits(ada) and door.state["in_sync"]
    assert local.owner().form(f"/people/{ada}", f"/people/{ada}/revoke").send().status_code == 303
    assert door.sync().present(pin=pin) == "revoked"


def test_no_page_or_call_touches_the_database():
    """The import contracts cannot see a use of the site's own attributes."""
    for path in Path(web.__file__).parent.rglob("*"):
        if path.suffix in (".py", ".html"):
            assert not re.search(r"site\.(db|row|record)\b", path.read_text()), path


def test_a_scan_gives_what_a_query_gives(site):
    columns = PEOPLE.c.id, PEOPLE.c.name, PEOPLE.c.revoked, PEOPLE.c.ends
    assert list(site.db.scan(*columns)) == []
    for n, name in enumerate(["Zoë 李 🙂", 'a "b", \\c', "null", "[1]", "007"]):
        ends = "2031-01-01" if n % 2 else None
        site.db.insert(PEOPLE, id=str(n), name=name, key=name, revoked=n < 2, ends=ends, created=0)
    expected = [tuple(row) for row in site.db.execute(select(*columns))]
    assert repr(list(site.db.scan(*columns))) == repr(expected)  # which tells 1 from True
