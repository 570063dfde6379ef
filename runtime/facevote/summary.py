"""What a model holds, and what its threshold rests on, in plain words."""

from typing import Any

import msgspec

from facevote.recognizer import Recognizer
from facevote_models.schema import Calibration, Trial

TRIED = {
    "enrolled": "enrolled people, each scored as a stranger to the others",
    "strangers": "strangers that you supplied",
}


def summarise(recognizer: Recognizer) -> dict[str, Any]:
    metadata = recognizer.metadata
    photos = {each.name: len(each.photos) for each in metadata.identities if each.name}
    settings = ("profile", "method", "grid", "weighting", "eta", "vote")
    return {
        "id": recognizer.id,
        "created": metadata.created.isoformat(),
        **{key: getattr(metadata, key) for key in settings},
        "people": list(photos),
        "photos": photos,
        "own_thresholds": metadata.own_thresholds,
        "known_strangers": len(metadata.identities) - len(photos),
        "strangers": metadata.strangers,
        "strangers_since": metadata.strangers_since and metadata.strangers_since.isoformat(),
        "spoof_check": metadata.spoof_check is not None,
        "calibration": msgspec.to_builtins(metadata.calibration),
        "evidence": evidence(metadata.calibration),
    }


def describe(recognizer: Recognizer) -> list[str]:
    facts = summarise(recognizer)
    since = facts["strangers_since"] or ""
    own = {name: f", own threshold {each:.3f}" for name, each in facts["own_thresholds"].items()}
    grid, eta = facts["grid"], "" if facts["eta"] is None else f" (eta {facts['eta']:g})"
    return [
        f"Model {facts['id']}, {facts['profile']} profile, trained {facts['created']}",
        f"Method: {facts['method']} on {grid} x {grid} regions, "
        f"{facts['weighting']} weights{eta}, {facts['vote']} votes",
        f"Spoof check: {'yes' if facts['spoof_check'] else 'none'}",
        f"People: {len(facts['people'])}; known strangers kept out: {facts['known_strangers']}",
        *(
            f"  {name} ({plural(count, 'photo')}{own.get(name, '')})"
            for name, count in facts["photos"].items()
        ),
        *([f"Strangers remembered: {facts['strangers']:,}, since {since[:10]}"] if since else []),
        *facts["evidence"],
    ]


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def first_of(names: list[str], most: int) -> str:
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most} more" if len(names) > most else listed


def evidence(calibration: Calibration) -> list[str]:
    lines = [
        f"Aim: let in a stranger at most once in {round(1 / calibration.fpir):,} searches.",
        f"Threshold {calibration.threshold:.3f}, set by {calibration.decided_by}; "
        f"the winner must lead by {calibration.margin:.3f}.",
        *(f"  {_trial(trial)}" for trial in calibration.trials),
    ]
    if calibration.genuine_tried:
        lines.append(
            f"  Held out in turn, {calibration.genuine_admitted:,} of "
            f"{calibration.genuine_tried:,} enrolled photos passed."
        )
    bound = min((each.bound for each in calibration.trials if each.bound is not None), default=1)
    if bound > calibration.fpir:
        lines.append(
            "These trials do not prove the aim, which is an estimate. Proof takes about "
            f"{round(3 / calibration.fpir):,} different strangers, and none let in."
        )
    return lines


def _trial(trial: Trial) -> str:
    if trial.kind == "shipped":
        return (
            f"Shipped statistics: {trial.searches:,} pictures of {trial.people:,} other people. "
            "They shape the threshold, and are no test of this model."
        )
    return (
        f"Tried {trial.people:,} {TRIED[trial.kind]} ({plural(trial.searches, 'face')}): "
        f"{trial.admitted:,} passed, so the rate for people like them is below "
        f"{trial.bound or 1:.2%} (95% confidence)."
    )
