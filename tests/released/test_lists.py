"""What was done by hand in the first console outlasts a list."""

from contextlib import closing

import pytest

from consoles import Console
from in_process import InProcessConsole
from listing import codes, imported

pytestmark = pytest.mark.slow


def test_a_list_undoes_nothing_from_before_an_upgrade(first_console, tmp_path):
    with Console(tmp_path / "site", program=first_console) as old:
        old.change(old.add("Ada"), revoked=True)
        old.change(old.add("Ben"), name="Banned", revoked=True)
        old.change(old.add("Cy", ends="2040-01-31"), ends="2039-01-31")
        old.add("Di", ends="2040-01-31")
    rows = [f"{name},yes,2041-01-31" for name in ("Ada", "Ben", "Cy", "Di")]
    with closing(InProcessConsole(tmp_path / "site")) as console:
        result = imported(console, "\n".join(["name,enabled,ends", *rows]))
        assert codes(result) == ["revoked-by-hand", "former-name", "dates-by-hand"]
        ends = {x["name"]: x["ends"] for x in console.get("people", revoked=False)}
        assert ends == {"Cy": "2039-01-31", "Di": "2041-01-31"}
