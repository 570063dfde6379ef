"""The study's plots, as PNG."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from facevote.media.pictures import Array
from facevote_trainer.reporting.plots import png
from facevote_trainer.study.protocol import Row


class Axes(NamedTuple):
    across: str
    lines: tuple[str, ...]
    is_log: bool = False


AXES = {
    "grids": Axes("grid", ("method",)),
    "weightings": Axes("grid", ("weights", "chosen_on")),
    "eta": Axes("eta", ("weights",), is_log=True),
    "stability": Axes("share", ("grid", "damage")),
    "leave-one-out": Axes("dimensions", ("method",), is_log=True),
}


def chart(experiment: str, rows: list[Row]) -> bytes | None:
    """A panel for each data set and training size: lines where something varies, else bars."""
    panels = _grouped([row for row in rows if "std" in row], ("data", "train"))
    if not panels:
        return None
    columns = 2 if len(panels) in (2, 4) else min(3, len(panels))
    lines = -(-len(panels) // columns)
    height = 3.6 if experiment in AXES else max(3.6, len(rows) / len(panels) / 5)
    figure = Figure((5.5 * columns, height * lines), layout="constrained")
    for at, ((data, train), panel) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(lines, columns, at)
        axes.set_title(f"{data}, training on {train}", parse_math=False)
        if plan := AXES.get(experiment):
            colours = list(dict.fromkeys(row[plan.lines[0]] for row in panel))
            for key, line in _grouped(panel, plan.lines).items():
                style = "-" if len(key) < 2 or key[1] == panel[0][plan.lines[1]] else "--"
                label = ", ".join(
                    f"grid {part}" if isinstance(part, int) else str(part) for part in key
                )
                xs, ys = [row[plan.across] for row in line], [100 * row["accuracy"] for row in line]
                axes.plot(xs, ys, f"C{colours.index(key[0])}.{style}", label=label)
            axes.set(
                xlabel=plan.across, ylabel="accuracy, %", xscale="log" if plan.is_log else "linear"
            )
            axes.legend(fontsize=7, frameon=False)
        elif experiment == "suspects":
            gains = {_label(row): row["gain"] for row in reversed(panel) if row["gain"]}
            reach = [
                100 * (mean - (mean if low is None else low)) for mean, low, _ in gains.values()
            ]
            axes.barh(list(gains), [100 * each[0] for each in gains.values()], xerr=reach)
            axes.set(xlabel="gain over equal votes, points; 95% intervals")
        else:
            labels = [_label(row) for row in panel]
            values, spreads = ([100 * row[key] for row in panel] for key in ("accuracy", "std"))
            axes.barh(labels[::-1], values[::-1], xerr=spreads[::-1])
            axes.set(xlabel="accuracy, %; deviations over splits", xlim=(0, 100))
        axes.grid(alpha=0.3)
    return png(figure)


def _label(row: Row) -> str:
    how = f"grid {row['grid']}, {row['weights']}" if row["grid"] > 1 else "whole face"
    return f"{row['case']}: {row['rule']}" if "rule" in row else f"{row['method']}, {how}"


def confusion(matrix: Array, names: list[str]) -> bytes:
    axes = (figure := Figure((min(20, 2 + len(names) / 3),) * 2)).subplots()
    axes.imshow(matrix / np.maximum(1, matrix.sum(1, keepdims=True)), "Greens", vmax=1.6)
    for y, x in zip(*np.nonzero(matrix)):
        axes.text(x, y, str(matrix[y, x]), ha="center", va="center", fontsize=8)
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="answer", ylabel="shown")
    return png(figure)


def manifolds(maps: dict[str, Array], places: Array, faces: Array | None) -> bytes:
    """A panel for each method: dots by their place among a person's pictures, and some `faces`."""
    figure = Figure((11, 9), layout="constrained")
    for axes, (method, points) in zip(figure.subplots(2, 2).flat, maps.items()):
        spread = (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-12)
        dots = axes.scatter(*spread.T, s=14, c=places)
        axes.set(title=method, xticks=[], yticks=[], xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
        if faces is not None:
            cells, first = np.unique((spread * 9).round() / 9, axis=0, return_index=True)
            for (x, y), face in zip(cells, faces[first]):
                axes.imshow(
                    face,
                    "gray",
                    extent=(x - 0.04, x + 0.04, y - 0.04, y + 0.04),
                    zorder=2,
                    aspect="auto",
                )
    figure.colorbar(dots, ax=figure.axes, shrink=0.5, label="place among a person's pictures")
    return png(figure)


def _grouped(rows: list[Row], keys: tuple[str, ...]) -> dict[tuple[object, ...], list[Row]]:
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups
