"""Whether a face stands in the door's own scene."""

from typing import Literal

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array
from facevote_device.vision.scene.motion import farthest_move, find_nudge, nudged
from facevote_device.vision.scene.ring import Window, judge
from facevote_device.vision.scene.silhouette import Silhouette

Finding = Literal["seen", "framed", "no body", "hidden", "plain"]
BEST_FIRST: tuple[Finding, ...] = ("seen", "framed", "no body", "hidden", "plain")
SWAY = 0.008  # of the view's width: what a camera may have shifted since the scene was last empty


def check_scene(pictures: list[Array], view: Array, face: Detection, scale: float) -> Finding:
    """`scale` takes the face's pixels to those of the view and the scene's pictures."""
    findings: list[Finding] = []
    for picture in (each for each in pictures if each.shape == view.shape):
        if (finding := _check(picture, view, face, scale)) == "seen":
            return finding
        findings.append(finding)
    if findings[0] == "hidden":
        sway = find_nudge(pictures[0], view, SWAY)
        if sway is not None and farthest_move(sway, view) > 1:
            findings.append(_check(nudged(pictures[0], sway), view, face, scale))
    return min(findings, key=BEST_FIRST.index)


def _check(scene: Array, view: Array, face: Detection, scale: float) -> Finding:
    window = Window.round(face, scale)
    if (verdict := judge(window.cut(scene), window.cut(view), window)) == "hidden":
        return verdict
    # A head may lean within a picture that does not.
    shapes = [
        Silhouette.of(scene, view, face, scale, lean) for lean in dict.fromkeys((face.lean, 0))
    ]
    if verdict == "seen" and shapes[0].has_no_body:
        return "no body"
    return "framed" if any(shape.is_framed for shape in shapes) else verdict
