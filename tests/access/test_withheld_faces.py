"""A withheld face is no factor, and withholding it is a loss."""

from dataclasses import replace

from facevote_access.compare import Excess, compare
from facevote_access.credentials import Face, Key
from facevote_access.decide import Context, decide
from facevote_access.policy import Keyring, Policy, parse_modes
from facevote_access.rules import Rules
from facevote_access.terms import ALWAYS

USUAL = Policy(people={"1": (ALWAYS,)}, keys=Keyring(people={"digest": "1"}))
WITHHELD = replace(USUAL, withheld_faces=frozenset({"1"}))


def test_a_face_that_was_shown_before_it_was_withheld_is_no_first_factor():
    context = Context((Face("Ada", "face", "", is_live=True),))
    for policy, unlocks in ((USUAL, True), (WITHHELD, False)):
        policy = replace(policy, modes=parse_modes({"face_and_pin": ["always"]}))
        rules = Rules(policy, names={"1": "Ada"})
        assert decide(rules, Key("pin", "digest"), None, context).unlocks == unlocks


def test_withholding_a_face_is_a_loss_only_to_someone_who_got_in():
    assert compare(USUAL, WITHHELD) == (Excess(), Excess(people=["1"]))
    revoked = {"1": (replace(ALWAYS, refusal="revoked"),)}
    assert not any(compare(replace(USUAL, people=revoked), replace(WITHHELD, people=revoked)))
