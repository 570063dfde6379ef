"""An old page always takes access away, and never gives back what was taken after it was opened."""

from collections.abc import Callable
from typing import NamedTuple

import pytest

from consoles import words_on
from in_process_door import SETTINGS, InProcessDoor


class Restriction(NamedTuple):
    page: str
    action: str
    impose: Callable
    is_in_force: Callable


@pytest.fixture(params=["revocation", "lock-down", "holiday"])
def restriction(request, local, front, member, owner):
    ada, _ = member("Ada")
    return {
        "revocation": Restriction(
            f"/people/{ada}",
            f"/people/{ada}/revoke",
            lambda: local.change(ada, revoked=True),
            lambda: local.get(f"people/{ada}")["revoked"],
        ),
        "lock-down": Restriction(
            "/",
            f"/doors/{front.id}/lock-down",
            lambda: local.call("PATCH", f"doors/{front.id}", {"locked_down": True}),
            lambda: front.state["locked_down"],
        ),
        "holiday": Restriction(
            "/access",
            "/holidays/delete",
            lambda: owner.form("/access", "/holidays").save(name="Fair", first="2030-07-15"),
            lambda: bool(local.get("holidays")),
        ),
    }[request.param]


def test_an_old_page_does_not_undo_a_newer_restriction(local, owner, restriction):
    page, action, impose, is_in_force = restriction
    impose()
    old, other = owner.form(page, action), owner.form(page, action)
    local.add("Bob")  # an unrelated change is no conflict
    other.save()
    assert not is_in_force()
    impose()
    refused = old.send()
    assert refused.status_code == 409 and "again since" in words_on(refused.text)
    for token in ("", "x", "1@2", "9" * 30, "²"):
        assert old.send(_since=token).status_code == 409
    assert is_in_force()
    owner.form(page, action).save()
    assert not is_in_force()


@pytest.mark.parametrize("restriction", ["revocation", "lock-down"], indirect=True)
def test_an_old_page_still_takes_access_away(owner, restriction):
    page, action, impose, is_in_force = restriction
    old = owner.form(page, action)
    impose()
    owner.form(page, action).save()
    old.save()
    assert is_in_force()


def test_an_old_page_does_not_lift_the_same_limit_inherited_again(
    local, front, member, owner, tmp_path
):
    _, pin = member("Ada")
    lifting = f"/doors/{front.id}", f"/doors/{front.id}/lift-limits"

    def revoke_and_replace(door, folder):
        door.sync().revoke("Ada")
        door.sync()
        return InProcessDoor(local, tmp_path / folder, settings=SETTINGS, id=front.id).sync()

    second = revoke_and_replace(front, "second")
    old = owner.form(*lifting)
    owner.form(*lifting).save()
    third = revoke_and_replace(second, "third")
    assert old.send().status_code == 409 and third.sync().present(pin=pin) == "revoked"


def test_an_old_page_does_not_clear_the_next_pause_of_pins(front, owner):
    paused = {"troubles": (("pin-paused", ""),)}
    front.sync(**paused)
    old, other = (owner.form("/", f"/doors/{front.id}/clear-pause") for _ in range(2))
    other.save()
    assert len(front.sync(**paused).commands) == 1
    assert old.send().status_code == 409 and front.sync(**paused).commands == []
