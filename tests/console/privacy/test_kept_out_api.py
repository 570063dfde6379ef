"""A program can find and erase a face that is kept out, as the pages can."""

import pytest

from consoles import ADA


@pytest.mark.parametrize("is_by_receipt", [False, True])
def test_a_kept_out_face_is_erased(local, is_by_receipt):
    ada = local.add("Ada", ADA, range(1, 2))
    local.call("PATCH", f"people/{ada}", {"revoked": True})
    local.train()
    local.call("POST", f"leavers/{ada}/keep-out", {})
    (face,) = local.get("review/kept-out")
    assert face["person_id"] == ada
    path = f"review/kept-out/{face['id']}"
    if is_by_receipt:
        number = local.api.delete(f"people/{ada}").headers["facevote-receipt"]
        path = f"receipts/{number}/kept-out"
    assert local.api.delete(path).status_code == 204
    assert local.get("review/kept-out") == []
    assert list((local.root / "photos").iterdir()) == []
    assert local.get("changes")[0]["kind"] == "kept-out-erased"
    assert local.api.delete(path).status_code == 404
