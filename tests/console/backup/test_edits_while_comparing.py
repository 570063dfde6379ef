"""A door's memory is compared outside any write, so the site can change meanwhile."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from facevote_console.backup import holding, newer_door, reconciling
from facevote_console.errors import DiskFailure
from restores import back_up, held, restore


@pytest.fixture
def ended(local, front, member):
    """Ada, Ben and Carl. Only the door knows that their access has an end."""
    ids = [member(name) for name in ("Ada", "Ben", "Carl")]
    backup = back_up(local)
    for id in ids:
        local.change(id, ends="2030-02-01")
    front.sync()
    restore(local, backup, "the door")
    return ids


def after_each_call(monkeypatch, module, name, act):
    """Run `act` on another thread. It must not have to wait for the caller's transaction."""
    original = getattr(module, name)

    def call(*arguments):
        result = original(*arguments)
        threads = ThreadPoolExecutor(1)
        try:
            threads.submit(act).result(timeout=10)
        finally:
            threads.shutdown(wait=False)
        return result

    monkeypatch.setattr(module, name, call)


@pytest.mark.parametrize("slow", [(newer_door, "stricter_values"), (holding, "gains")])
def test_no_lock_down_waits_for_a_comparison(local, front, ended, slow, monkeypatch):
    path = f"doors/{front.id}"
    after_each_call(monkeypatch, *slow, lambda: local.call("PATCH", path, {"locked_down": True}))
    assert front.sync().setup.rules.is_locked_down
    assert held(local) == [("person-ends", name) for name in ("Ada", "Ben", "Carl")]


def test_an_edit_or_an_erasure_during_the_comparison_stays(local, front, ended, monkeypatch):
    ada, ben, carl = ended

    def edit():
        local.change(ada, ends="2030-06-01")
        local.call("DELETE", f"people/{ben}")

    after_each_call(monkeypatch, newer_door, "_stricter_items", edit)
    front.sync()
    assert held(local) == [("person-ends", "Carl")]
    ends = {each["id"]: each["ends"] for each in local.get("people")}
    assert ends == {ada: "2030-06-01", carl: "2030-02-01"}
    assert front.admits(ada) and reconciling.unheard_doors(local.site) == []


def test_holding_back_that_is_cut_short_goes_on_at_the_next_call(local, front, ended, monkeypatch):
    note = holding.note

    def fail_on_the_second(site, *arguments):
        if held(local):
            raise DiskFailure
        note(site, *arguments)

    monkeypatch.setattr(newer_door, "ITEMS_A_WRITE", 1)
    with monkeypatch.context() as full_disk:
        full_disk.setattr(holding, "note", fail_on_the_second)
        front.sync()
    assert (len(held(local)), reconciling.unheard_doors(local.site)) == (1, ["Front door"])
    front.sync()
    assert held(local) == [("person-ends", name) for name in ("Ada", "Ben", "Carl")]
