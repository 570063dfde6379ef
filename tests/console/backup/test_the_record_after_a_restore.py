"""A restore keeps who changed what since the backup, and the consents that were given since."""

import pytest

from consoles import ADA, traces, words_on
from restores import back_up, restore


def told(console):
    return [(each["actor"], each["what"]) for each in console.get("changes")]


def test_the_changes_since_the_backup_stay_once_and_name_nobody_who_is_gone(local):
    ada, bob = local.add("Ada"), local.add("Bob Quillfeather")
    backup = back_up(local)
    local.call("PATCH", f"people/{ada}", {"revoked": True})
    local.call("PATCH", f"people/{bob}", {"name": "Rob Quillfeather"})
    local.call("DELETE", f"people/{bob}")
    cy = local.add("Cy Quillfeather")
    local.call("PATCH", f"people/{cy}", {"name": "Si Quillfeather", "revoked": True})
    guest = {"name": "Di Quillfeather", "starts": "2090-01-01", "ends": "2090-01-02"}
    local.call("POST", "passes", guest)
    before = local.get("changes")
    actor = before[0]["actor"]
    for _ in range(2):
        restore(local, backup)
        after = {each["id"]: each for each in local.get("changes")}
        for change in before:
            assert all(after[change["id"]][x] == change[x] for x in ("time", "actor", "kind"))
        for what in ("revoked Ada", "erased someone", "revoked someone (removed by a restore)"):
            assert told(local).count((actor, what)) == 1
        assert (actor, "renamed someone (erased since)") in told(local)
        assert traces(local.root, b"Quillfeather") == []


def test_the_restore_page_says_where_the_later_changes_are(local):
    ada = local.add("Ada")
    backup = back_up(local)
    local.change(ada, revoked=True)
    restore(local, backup)
    owner = local.owner()
    words = words_on(owner.page("/restore"))
    assert "also shows the changes between" in words
    assert "only in the site" not in words and "only record" not in words
    owner.form("/restore", "/restore/delete-copy").save()
    assert "revoked Ada" in words_on(owner.page("/history?show=changes"))


def test_two_copies_that_ran_apart_lose_no_change(local):
    ada, bob = local.add("Ada"), local.add("Bob")
    first = back_up(local)
    local.call("PATCH", f"people/{ada}", {"revoked": True})
    second = back_up(local, "second.zip")
    restore(local, first, "the door")
    local.call("PATCH", f"people/{bob}", {"revoked": True})
    restore(local, second)
    assert {"revoked Ada", "revoked Bob"} <= {what for _, what in told(local)}


@pytest.mark.parametrize("is_withdrawn_in_backup", [False, True])
def test_a_renewed_consent_stays_and_the_withdrawn_face_does_not(local, is_withdrawn_in_backup):
    ada = local.add("Ada", ADA, range(1, 2))
    backup = back_up(local)
    local.call("DELETE", f"people/{ada}/face")
    if is_withdrawn_in_backup:
        backup = back_up(local)
    person = local.call("POST", f"people/{ada}/consents", {})
    consents = local.get(f"people/{ada}/consents")
    restore(local, backup)
    assert local.get(f"people/{ada}/consents") == consents
    assert [each["withdrawn"] is None for each in consents] == [True, False]
    now = local.call("GET", f"people/{ada}")
    assert (now["consent"], now["photos"]) == (person["consent"], 0)


def test_an_older_sites_consent_ends_no_withdrawal_in_a_newer_backup(local):
    ada = local.add("Ada", ADA, range(1, 2))
    older = back_up(local)
    local.call("DELETE", f"people/{ada}/face")
    newer = back_up(local, "newer.zip")
    restore(local, older, "the door")
    restore(local, newer)
    assert not local.call("GET", f"people/{ada}")["consent"]
    assert all(each["withdrawn"] for each in local.get(f"people/{ada}/consents"))
