"""A site from the first console deletes nothing new until an owner has agreed."""

import pytest
from msgspec import msgpack

from released.test_site import opened


@pytest.mark.parametrize("how", ["upgraded", "restored"])
def test_it_asks_first_and_names_the_doors_that_are_too_old(released_site, tmp_path, how):
    with opened(released_site, tmp_path, how) as console:
        front = released_site.doors["Front"]
        assert not msgpack.decode(front.offered(console))["retention"]["is_agreed"]
        outlook = console.get("retention")
        assert outlook["pause"] == "not-agreed" and outlook["leavers"]
        assert {door["name"]: door["state"] for door in outlook["doors"]}["Front door"] == "too-old"
        assert console.call("POST", "retention/agreement", {"seen": outlook["seen"]})["agreed"]
        retention = msgpack.decode(front.offered(console))["retention"]
        assert retention == {"days": 400, "snapshot_days": 21, "is_agreed": True}
