"""Would a face-space test cut the classic finder's false detections?

A detection is model-labelled false if YuNet sees no face there.
"""

import numpy as np

from benchmarks.data import DATA, NETWORKS
from benchmarks.peers import pictures
from facevote.batch.workers import ordered_map
from facevote.faces.alignment import align
from facevote.media.pictures import read_picture
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.profiles.classic import Classic
from facevote_trainer.profiles.deep import Deep
from facevote_trainer.study.face_space import FaceSpace


def main():
    classic, deep = Classic(Recipe()), Deep(Recipe(), NETWORKS)

    def detections(path):
        pixels = read_picture(path).pixels
        real = deep.finder.find(pixels)
        return [
            (align(pixels, face, classic.alignment), any(face.overlap(each) > 0.5 for each in real))
            for face in classic.finder.find(pixels)
        ]

    def labelled(paths):
        return map(
            np.array, zip(*(each for found in ordered_map(detections, paths) for each in found))
        )

    faces, is_real = labelled(pictures(DATA / "lfw/background")[:800])
    space = FaceSpace(faces[is_real])
    limit = np.quantile(space.project(faces[is_real])[1], 0.995)
    faces, is_real = labelled(pictures(DATA / "lfw/strangers"))
    cut = space.project(faces)[1] > limit
    print(
        f"cuts {cut[~is_real].sum()} of {(~is_real).sum()} false detections, "
        f"{cut[is_real].sum()} of {is_real.sum()} faces"
    )


if __name__ == "__main__":
    main()
