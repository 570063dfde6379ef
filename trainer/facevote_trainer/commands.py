"""The trainer's commands: train, evaluate, erase, demo."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

import facevote_trainer
from facevote.cli.terminal import (
    PATH,
    check_output,
    emit,
    jobs_option,
    json_option,
    progress,
    say,
    tell,
)
from facevote.summary import evidence, plural
from facevote_models.names import printable
from facevote_models.schema import ProfileName
from facevote_trainer.erasing import Doors, Erasure
from facevote_trainer.method.calibration import DEFAULT_FPIR
from facevote_trainer.method.recipe import MAX_GRID, MAX_SHIFT, Method, Recipe, Vote, Weighting
from facevote_trainer.photos.strangers import forget
from facevote_trainer.reporting.evaluation import Evaluation

strangers_option = click.option(
    "--strangers", type=PATH, metavar="DIR", help="Pictures of people who must stay out."
)
report_option = click.option("--report", type=PATH, metavar="FILE", help="Write an HTML report.")
models_option = click.option(
    "--models", type=PATH, metavar="DIR", help="Folder of networks, for offline use."
)


def choice(kind: Any) -> click.Choice[str]:
    return click.Choice(get_args(kind), case_sensitive=False)


@click.command(context_settings={"show_default": True})
@click.argument("photos", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="MODEL", help="File to write.")
@click.option("--profile", type=choice(ProfileName), default="deep")
@strangers_option
@click.option("--forget-strangers", is_flag=True, help="Erase those remembered with the photos.")
@click.option("--fpir", default=DEFAULT_FPIR, help="Risk of letting a stranger in, per search.")
@models_option
@report_option
@click.option("--weights", "weighting", type=choice(Weighting), default=Recipe.weighting)
@click.option("--vote", type=choice(Vote), default=Recipe.vote)
@click.option("--method", type=choice(Method), default=Recipe.method, help="Classic only.")
@click.option("--grid", type=click.IntRange(1, MAX_GRID), default=Recipe.grid, help="Classic only.")
@click.option(
    "--shift", type=click.IntRange(0, MAX_SHIFT), default=Recipe.shift, help="Classic only."
)
@click.option("--cache/--no-cache", default=True, help="Reuse work on unchanged photos.")
@jobs_option
@json_option
def train(photos: Path, output: Path, report: Path | None, as_json: bool, **options: Any) -> None:
    """Fit a model to PHOTOS, which holds a folder of photos or clips for each person."""
    check_output(output, is_model=True)
    check_output(report, output)
    recipe = Recipe(
        **{key: options.pop(key) for key in ("method", "grid", "weighting", "vote", "shift")}
    )
    if options.pop("forget_strangers"):
        forget(photos)
    tell(f"Reading {photos}")
    model = facevote_trainer.train(photos, recipe=recipe, progress=progress, **options)
    model.save(output)
    if report:
        _write_report(model.evaluation(), report)
    _show(model, output, as_json)


def _show(model: facevote_trainer.Model, output: Path, as_json: bool) -> None:
    tell(*(f"Left out {photo}: {reason}" for photo, reason in model.left_out))
    tell(*(f"Warning: {each.message}" for each in model.findings if each.kind != "misfiled"))
    people, calibration = model.metadata.people, model.metadata.calibration
    used = sum(len(each.photos) for each in model.metadata.identities if each.name)
    if as_json:
        left_out, findings = ([x._asdict() for x in xs] for xs in (model.left_out, model.findings))
        facts = {"model": str(output), "people": people, "photos": used}
        emit(
            facts | {"threshold": calibration.threshold, "left_out": left_out, "findings": findings}
        )
    else:
        enrolled = f"{plural(len(people), 'person', 'people')}, {plural(used, 'photo')}"
        missing = sum(each.kind == "not enrolled" for each in model.findings)
        note = f"; {plural(missing, 'person', 'people')} left out, as said above"
        lacking = note if missing else ""
        say(f"Wrote {output}: {enrolled}{lacking}.", *evidence(calibration))


@click.command()
@click.argument("model", type=PATH)
@click.argument("photos", type=PATH)
@strangers_option
@click.option(
    "--groups", type=PATH, metavar="CSV", help="A person column, and one for each grouping."
)
@report_option
@jobs_option
@json_option
def evaluate(model: Path, photos: Path, report: Path | None, as_json: bool, **options: Any) -> None:
    """Measure MODEL on PHOTOS, a folder per person. Exits 1 if any could not be read."""
    check_output(report, model)
    evaluation = facevote_trainer.evaluate(model, photos, progress=progress, **options)
    if as_json:
        emit(evaluation.to_json())
    else:
        say(*evaluation.lines())
    if report:
        _write_report(evaluation, report)
    sys.exit(any(probe.error for probe in evaluation.probes))


def _write_report(evaluation: Evaluation, path: Path) -> None:
    from facevote_trainer.reporting.report import write_report  # matplotlib is slow to import

    write_report(evaluation, path)
    tell(f"Wrote {path}")


@click.command()
@click.argument("name")
@click.argument("hosts", nargs=-1, metavar="[HOST]...")
@click.option("--photos", type=PATH, required=True, metavar="DIR", help="The training folder.")
@click.option("--model", type=PATH, required=True, help="The model that was trained on it.")
@click.option("--config", type=PATH, metavar="door.toml", help="Of a door on this machine.")
@strangers_option
@models_option
@click.option("--ssh", help="As for deploy.")
@click.option("--receiver", help="As for deploy.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
def erase(
    name: str,
    hosts: tuple[str, ...],
    photos: Path,
    model: Path,
    config: Path | None,
    strangers: Path | None,
    models: Path | None,
    yes: bool,
    **how: str | None,
) -> None:
    """Remove NAME from the photos, the cache, the model and the door at each HOST.

    Exits 1 if a door failed; the same command then finishes the job.
    """
    doors = Doors(hosts, [f"--{key}={value}" for key, value in how.items() if value], config)
    erasure = Erasure(name, photos, model, doors, strangers, models)
    if erasure.folder and not yes:
        click.confirm(printable(f"Delete {erasure.folder} for good?"), abort=True, err=True)
    failed = False
    for place, ok, message in erasure.run(progress):
        failed |= not ok
        say(f"{place}: {'' if ok else 'FAILED: '}{message}")
    elsewhere = (
        "doors that were not named" if hosts or config else "any door (name its HOST or --config)"
    )
    say(f"Not reached: {elsewhere}, other people's photos, and copies, reports and exports.")
    sys.exit(failed)


@click.command()
@click.option(
    "-o", "--output", type=PATH, default="facevote-demo", show_default=True, metavar="DIR"
)
def demo(output: Path) -> None:
    """Train on the ORL faces, test on held-out photos and strangers, and replay a door."""
    from facevote_trainer.demo import run_demo

    for line in run_demo(output):
        say(line)
