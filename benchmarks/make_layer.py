"""Write the layer that the runtime times in both forms: python -m benchmarks.make_layer"""

import numpy as np

from facevote.session import ONE_LAYER
from facevote_trainer.export.graph import Graph
from facevote_trainer.export.products import write_layer

SIDE, INPUTS, OUTPUTS = 10, 256, 256


def layer():
    graph = Graph()
    pixels = graph.input("pixels", np.float32, [1, SIDE, SIDE, INPUTS])
    sums = write_layer(graph, pixels, np.ones((INPUTS, OUTPUTS)), np.zeros(OUTPUTS))
    return graph.model({"sums": (sums, np.float32, [1, SIDE, SIDE, OUTPUTS])}).SerializeToString()


if __name__ == "__main__":
    ONE_LAYER.write_bytes(layer())
