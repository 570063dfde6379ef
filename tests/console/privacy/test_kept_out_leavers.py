"""A leaver's face that is kept out, through withdrawals, erasures and restores."""

import io
import zipfile

import pytest

from consoles import ADA, BEN, photo, traces, words_on
from facevote_console.privacy import erasing
from facevote_console.site.core import TERMINAL
from restores import back_up, held, restore


def revoked(local, name="Leo", face=ADA):
    id = local.add(name, face, photos=(1, 2))
    local.change(id, revoked=True)
    local.train()
    return id


def keep_out(local, id):
    local.call("POST", f"leavers/{id}/keep-out")
    return id


def faces_kept(local):
    receipt = local.get("receipts")[0]
    return receipt["faces_kept_out"], receipt["faces_still_kept_out"]


@pytest.mark.parametrize("verb", ["withdraw", "erase"])
def test_a_receipt_says_that_the_copy_stays_and_can_erase_it(local, owner, verb):
    leo = keep_out(local, revoked(local))
    page = f"/people/{leo}/withdraw" if verb == "withdraw" else f"/people/{leo}"
    assert 'id="kept-out"' in owner.page(page)
    owner.form(page, f"/people/{leo}/{verb}").save()
    path = f"/receipts/{local.get('receipts')[0]['number']}"
    assert faces_kept(local) == (1, 1) and traces(local.root, photo(ADA))
    assert "Not erased" in owner.page(f"{path}/file")

    owner.form(path, f"{path}/erase-kept-out").save()
    assert faces_kept(local) == (1, 0) and not traces(local.root, photo(ADA))
    assert "Erased later" in owner.page(f"{path}/file")
    assert owner.submit(f"{path}/erase-kept-out").status_code == 404


def test_a_receipt_of_many_reaches_only_their_faces(local, owner):
    leo, mia = revoked(local), revoked(local, "Mia", BEN)
    keep_out(local, leo)
    keep_out(local, mia)
    number = erasing.erase_many(local.site, TERMINAL, [leo, local.add("Max", face=False)])
    assert faces_kept(local) == (1, 1)
    assert local.sql("SELECT person FROM kept_out ORDER BY person") == [(None,), (mia,)]
    owner.do(f"/receipts/{number}/erase-kept-out")
    assert local.sql("SELECT person FROM kept_out") == [(mia,)]


def test_their_export_has_the_copy_and_their_page_erases_it(local, owner):
    leo = keep_out(local, revoked(local))
    with zipfile.ZipFile(io.BytesIO(owner.submit(f"/people/{leo}/export").content)) as export:
        assert sum(name.startswith("photos/") for name in export.namelist()) == 2
    page = owner.form(f"/people/{leo}", f"/people/{leo}/erase-kept-out").save()
    assert 'id="kept-out"' not in page and not traces(local.root, photo(ADA))
    local.call("DELETE", f"people/{leo}")
    assert faces_kept(local) == (0, 0)


@pytest.mark.parametrize("is_erased", [False, True])
def test_accepting_the_whole_backup_leaves_the_only_copy(local, is_erased):
    leo = revoked(local)
    local.owner()
    backup = back_up(local)
    keep_out(local, leo)
    if is_erased:
        local.call("DELETE", f"people/{leo}")
    restore(local, backup)
    local.owner().do("/restore/accept-all", newest=10**6)
    erasure = ("erased", "") if is_erased else ("face-erased", "Leo")
    assert held(local) == [erasure, ("kept-out", "")]
    assert local.sql("SELECT person FROM kept_out") == [(None if is_erased else leo,)]
    assert local.sql("SELECT count(*) FROM photos WHERE kept_out NOT NULL") == [(2,)]


def test_erasing_the_copy_reaches_the_site_that_a_restore_set_aside(local):
    backup = back_up(local)
    leo = keep_out(local, revoked(local))
    number = erasing.erase(local.site, TERMINAL, leo)
    aside = restore(local, backup)[1]
    assert faces_kept(local) == (1, 1) and traces(aside, photo(ADA))
    local.owner().do(f"/receipts/{number}/erase-kept-out")
    assert not traces(aside, photo(ADA)) and not traces(local.root, photo(ADA))


def test_a_restore_keeps_the_time_of_a_withdrawal_and_names_it(local, ada):
    backup = back_up(local)
    local.time.advance(days=1)
    local.call("DELETE", f"people/{ada}/face")
    consents = local.get(f"people/{ada}/consents")
    local.time.advance(days=3)
    restore(local, backup)
    assert consents[0]["withdrawn"] and local.get(f"people/{ada}/consents") == consents
    page = local.owner().page("/restore")
    assert held(local) == [("face-withdrawn", "Ada")] and "face withdrawn" in words_on(page)
    assert 'id="lost-changes"' in page
