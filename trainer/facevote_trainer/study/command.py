"""The `study` command."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from facevote.cli.terminal import PATH, emit, jobs_option, json_option, progress, say
from facevote_models.errors import FacevoteError
from facevote_models.private import private_folder, write_private
from facevote_trainer.commands import choice
from facevote_trainer.method.recipe import (
    MAX_GRID,
    MAX_SHIFT,
    Method,
    Normalisation,
    Vote,
    Weighting,
)
from facevote_trainer.study import face_space, finder, nonlinear, suspects, voting_experiments
from facevote_trainer.study.datasets import joined, load_faces
from facevote_trainer.study.protocol import Experiment, Study
from facevote_trainer.study.table import table
from facevote_trainer.study.trial import OURS, PAPER

EXPERIMENTS: dict[str, Experiment] = {
    experiment.__name__.replace("_", "-"): experiment
    for experiment in (
        voting_experiments.accuracy,
        voting_experiments.grids,
        voting_experiments.weightings,
        voting_experiments.eta,
        voting_experiments.maps,
        voting_experiments.compare,
        voting_experiments.stability,
        voting_experiments.locality,
        suspects.suspects,
        nonlinear.nonlinear,
        face_space.leave_one_out,
        face_space.pictures,
        face_space.rejection,
        finder.finder,
    )
}
ABOUT = "\b\nExperiments:\n" + "\n".join(
    f"  {name:15}{run.__doc__}" for name, run in EXPERIMENTS.items()
)


@click.command(epilog=ABOUT, context_settings={"show_default": True})
@click.argument("data", type=PATH, nargs=-1, required=True)
@click.option(
    "--experiment",
    type=click.Choice(EXPERIMENTS, case_sensitive=False),
    default="accuracy",
    metavar="NAME",
)
@click.option(
    "--train",
    type=click.IntRange(1),
    multiple=True,
    default=[5],
    help="Pictures a person; repeatable.",
)
@click.option("--method", type=choice(Method), help="[default: srda]")
@click.option("--grid", type=click.IntRange(1, MAX_GRID), help="[default: 16; 1 to 20 in a sweep]")
@click.option("--weights", "weighting", type=choice(Weighting), help="[default: exponential]")
@click.option("--vote", type=choice(Vote), help="[default: hard]")
@click.option("--shift", type=click.IntRange(0, MAX_SHIFT), help="[default: 2]")
@click.option("--normalisation", type=choice(Normalisation), help="[default: centred]")
@click.option("--paper", is_flag=True, help="Yule's pixels, ridge, distance and weights.")
@click.option("--splits", type=click.IntRange(1, 1000), default=50)
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--size", type=click.IntRange(8, 128), default=64, help="Faces are resized to this.")
@click.option("--together", is_flag=True, help="Also run on all DATA as one set.")
@click.option("--photos", type=PATH, metavar="DIR", help="For `finder`: pictures and an eyes.csv.")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Write JSON and plots here.")
@jobs_option
@json_option
def study(
    data: list[Path],
    experiment: str,
    train: list[int],
    paper: bool,
    size: int,
    together: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run an experiment on each DATA: a .mat file with fea and gnd, or a folder per person.

    The faces must be cropped and aligned already. For ordinary photos, use train and evaluate.
    """
    choices = {
        key: options.pop(key)
        for key in ("method", "grid", "weighting", "vote", "shift", "normalisation")
    }
    recipe = replace(
        PAPER if paper else OURS, **{k: v for k, v in choices.items() if v is not None}
    )
    grids = (recipe.grid,) if choices["grid"] else Study.grids[:size]
    if recipe.grid > size:
        raise FacevoteError(f"--grid is {recipe.grid}, and cannot be finer than --size {size}")
    sets = [load_faces(path, size) for path in data]
    output = options["output"] and private_folder(options["output"])
    rows = []
    for faces in [*sets, joined(sets)] if together else sets:
        for count in train:
            setup = Study(faces, recipe, count, grids=grids, progress=progress, **options)
            for row in EXPERIMENTS[experiment](setup):
                rows.append(row | {"settings": "paper" if paper else "ours"})
                if as_json:
                    emit(rows[-1])
    if not as_json:
        say(*table(rows))
    if output:
        from facevote_trainer.study.figures import chart  # matplotlib is slow to import

        write_private(
            output / f"{experiment}.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode()
        )
        if picture := chart(experiment, rows):
            write_private(output / f"{experiment}.png", picture)
