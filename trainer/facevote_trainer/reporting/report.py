"""One self-contained HTML page about an evaluation."""

import base64
from collections import Counter

import jinja2
import numpy as np

from facevote.media.pictures import read_picture, to_grey
from facevote.summary import evidence, first_of
from facevote_models.names import printable
from facevote_models.private import StrPath, write_private
from facevote_models.schema import Metadata
from facevote_trainer.reporting import plots
from facevote_trainer.reporting.evaluation import RATES, Evaluation, Probe

MATRIX_PEOPLE = 30
WORST = 12


def write_report(evaluation: Evaluation, path: StrPath) -> None:
    """The page shows faces, so the file is private to its owner."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("facevote_trainer.reporting", "."), autoescape=True
    )
    pages.filters["base64"] = lambda data: base64.b64encode(data).decode()
    pages.filters["printable"] = printable
    metadata, found = evaluation.metadata, [each for each in evaluation.probes if each.thumbnail]
    scores = evaluation.genuine_scores, evaluation.impostor_scores, metadata.calibration.threshold
    faces = [to_grey(read_picture(each.thumbnail or b"").pixels) for each in found[:1000]]
    cells = np.reshape(metadata.weights[: metadata.grid**2], (metadata.grid, -1))
    own = [each for each in found if each.truth]
    page = pages.get_template("report.html").render(
        metadata=metadata,
        rates={RATES[name]: rate for name, rate in evaluation.rates.items()},
        groups=evaluation.group_rates,
        notes=evaluation.notes,
        evidence=[*evidence(metadata.calibration), *_own_thresholds(metadata)],
        distributions=plots.distributions(*scores),
        det=plots.det_curve(*scores) if len(scores[0]) and len(scores[1]) else None,
        weights=plots.weight_map(cells, np.mean(faces, axis=0) if faces else None),
        **_confusion([*evaluation.enrolled, *evaluation.strangers]),
        weakest=sorted(own, key=lambda each: (each.person in (None, each.truth), each.genuine))[
            :WORST
        ],
        closest=sorted(evaluation.strangers, key=lambda each: -each.score)[:WORST],
    )
    write_private(path, page.encode())


def _own_thresholds(metadata: Metadata) -> list[str]:
    own = [f"{name} ({each:.3f})" for name, each in metadata.own_thresholds.items()]
    said = f"The rates obey people's own thresholds, which no plot shows: {first_of(own, 30)}."
    return [said] if own else []


def _confusion(probes: list[Probe]) -> dict[str, object]:
    """Of many people, those with the most mistakes; the rest share a row and a column."""
    trouble: Counter[str] = Counter()
    for probe in probes:
        for name in {probe.truth, probe.person}:
            if name is not None:
                trouble[name] += (probe.truth != probe.person) * (10 if probe.person else 1)
    names = sorted(name for name, _ in trouble.most_common(MATRIX_PEOPLE))
    headings = [*names, *(["(the others)"] if len(trouble) > len(names) else []), "(stranger)"]
    places: dict[str | None, int] = {None: -1, **{name: at for at, name in enumerate(names)}}
    matrix = np.zeros((len(headings), len(headings)), int)
    for probe in probes:
        matrix[places.get(probe.truth, -2), places.get(probe.person, -2)] += 1
    return {"headings": headings, "matrix": matrix.tolist()}
