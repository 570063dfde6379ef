"""Running a state machine: briefly in every run of the tests, and for longer with `--all`."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test


def lengths(quick, slow):
    """Give a test each of these numbers of `examples`."""
    longer = pytest.param(slow, marks=pytest.mark.slow)
    return pytest.mark.parametrize("examples", [quick, longer], ids=["quick", "longer"])


def run(machine, examples, steps):
    """Each length has its own seed, so `FACEVOTE_EXAMPLES=200` is a long run of other moves."""
    examples = int(os.environ.get("FACEVOTE_EXAMPLES", examples))
    options = settings(
        max_examples=examples,
        stateful_step_count=steps,
        phases=[Phase.generate],  # shrinking would take minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(examples)(lambda: machine()), settings=options)
