"""The closest real strangers in the data, against the rules of learning."""

import pytest

from benchmarks.learning import codes, look_alikes

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("data", "networks")]


def test_a_look_alike_is_never_learnt(tmp_path, monkeypatch):
    monkeypatch.setattr(codes, "KEPT", tmp_path)
    member, stranger = (codes.photos(codes.ours, f"cfp/{x}/frontal*") for x in ("028", "004"))
    pair = look_alikes.Pair(member.pop(8).source, member[:5], stranger)
    attempts = list(look_alikes.tries(codes.ours, [each.source for each in stranger]))
    counts, highest = look_alikes.trial(pair, attempts)

    assert highest > 0.5
    for story in ("at a new door", "after five visits"):
        assert (counts[f"{story}: learnt"], counts[f"{story}: pass"]) == (0, 0)
    for story in ("PIN once", "PIN all one day"):
        assert (counts[f"{story}: learnt"], counts[f"{story}: then pass"]) == (0, 0)
    # One wrong sighting would let them in, so it is the guards that kept them out.
    mistake = "PIN once, approved by mistake"
    assert counts[f"{mistake}: then pass"] > 50
    assert counts[f"{mistake}: pass after a new PIN"] == 0
