"""Keep the later half of a .mat file's people: python -m benchmarks.later_half IN OUT

The rule for the weights was tuned on the earlier half of Yale B and of PIE.
"""

import sys
from pathlib import Path

import scipy.io

from facevote_trainer.study.datasets import load_faces

if __name__ == "__main__":
    faces = load_faces(Path(sys.argv[1]), 64)
    kept = faces.labels > faces.labels.max() // 2
    columns = faces.pixels[kept].mT.reshape(kept.sum(), -1)
    scipy.io.savemat(sys.argv[2], {"fea": columns, "gnd": faces.labels[kept]})
