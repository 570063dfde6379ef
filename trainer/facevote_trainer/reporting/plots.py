"""The report's figures, as PNG."""

import io

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from facevote.media.pictures import Array
from facevote_trainer.method.metrics import error_curve

OWN, OTHER = "#1b7f5c", "#c2571a"
DET_TICKS = np.array([1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8])


def png(figure: Figure) -> bytes:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=130, bbox_inches="tight")
    return buffer.getvalue()


def distributions(genuine: Array, impostors: Array, threshold: float) -> bytes:
    axes = (figure := Figure((5.5, 3.6))).subplots()
    genuine = genuine[genuine > -1]
    bins = np.linspace(
        np.concatenate([genuine, impostors, [threshold]]).min() - 0.02, 1, 60
    ).tolist()
    for scores, colour, label in ((impostors, OTHER, "someone else"), (genuine, OWN, "own")):
        if len(scores):
            label = f"{label} ({len(scores):,})"
            axes.hist(scores, bins, density=True, color=colour, alpha=0.7, label=label)
    axes.axvline(threshold, color="black", linestyle="--", label=f"threshold {threshold:.3f}")
    axes.set(xlabel="score", yticks=[])
    axes.legend(frameon=False)
    return png(figure)


def det_curve(genuine: Array, impostors: Array, threshold: float) -> bytes:
    def probit(rates: Array) -> Array:
        return ndtri(np.clip(rates, DET_TICKS[0], 0.9))

    axes = (figure := Figure((5.5, 3.6))).subplots()
    axes.plot(*map(probit, error_curve(genuine, impostors)), color=OWN, linewidth=2)
    point = np.array([(impostors >= threshold).mean(), (genuine < threshold).mean()])
    axes.plot(*probit(point), "o", color="black", label="at the threshold")
    labels = ["0", *(f"{100 * tick:g}" for tick in DET_TICKS[1:])]
    ends = tuple(probit(np.array([0, 1])) + np.array([-0.15, 0]))
    axes.set_xticks(probit(DET_TICKS), labels)
    axes.set_yticks(probit(DET_TICKS), labels)
    axes.set(xlabel="false matches, %", ylabel="false non-matches, %", xlim=ends, ylim=ends)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    return png(figure)


def weight_map(cells: Array, face: Array | None = None) -> bytes:
    """`cells` is grid x grid, drawn over the face if there is one."""
    axes = (figure := Figure((4.6, 3.6))).subplots()
    if face is not None:
        axes.imshow(face, cmap="gray", extent=(0, 1, 0, 1), interpolation="bicubic")
    opacity = 1.0 if face is None else 0.45
    image = axes.imshow(100 * cells, "inferno", alpha=opacity, extent=(0, 1, 0, 1), vmin=0)
    figure.colorbar(image, label="weight, %")
    axes.set_axis_off()
    return png(figure)
