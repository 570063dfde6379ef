"""An old page always takes access away, and never gives back what was taken after it was opened."""

from collections.abc import Callable
from typing import NamedTuple

import pytest

from consoles import words_on
from in_process_door import SETTINGS, InProcessDoor
from restores import back_up, restore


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


@pytest.mark.parametrize("restriction", ["revocation", "lock-down"], indirect=True)
def test_an_old_page_does_not_lift_what_was_repeated_since(local, front, owner, restriction):
    page, action, impose, is_in_force = restriction
    bob = local.add("Bob")
    local.change(bob, revoked=True)
    impose()
    old = owner.form(page, action)
    revision, changes = front.sync().syncer.digest, local.get("changes")
    for _ in range(3):
        impose()
    assert (front.sync().syncer.digest, local.get("changes")) == (revision, changes)
    assert old.send().status_code == 409 and is_in_force()

    new = owner.form(page, action)
    local.change(bob, revoked=True)  # a repeat of another limit is no conflict
    new.save()
    assert not is_in_force()


@pytest.mark.parametrize("restriction", ["revocation", "lock-down"], indirect=True)
@pytest.mark.parametrize("is_repeated", [False, True])
def test_accepting_a_backup_does_not_lift_what_was_repeated(local, restriction, is_repeated):
    backup = back_up(local)
    restriction.impose()
    restriction.impose()
    restore(local, backup)
    old = local.owner().form("/restore", "/restore/accept-all")
    if is_repeated:
        restriction.impose()
    old.save()
    assert restriction.is_in_force() == is_repeated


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


@pytest.mark.parametrize("how", ["seen to end", "between polls", "out of touch", "restarted"])
def test_an_old_page_does_not_clear_a_pause_after_one_that_ran_out(local, front, owner, how):
    paused, button = {"troubles": (("pin-paused", ""),)}, ("/", f"/doors/{front.id}/clear-pause")
    front.sync(**paused)
    old = owner.form(*button)
    {
        "seen to end": front.sync,
        "between polls": lambda: front.saw("denied", "wrong-pin"),
        "out of touch": lambda: local.time.advance(minutes=10),
        "restarted": front.restart,
    }[how]()
    front.sync(**paused)
    assert old.send().status_code == 409 and front.sync(**paused).commands == []

    new = owner.form(*button)
    front.sync(**paused).saw("denied", "pin-paused")  # the same pause goes on
    new.save()
    assert len(front.sync(**paused).commands) == 1
