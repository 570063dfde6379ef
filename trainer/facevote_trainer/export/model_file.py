"""A gallery and its metadata as one sealed ONNX file."""

import msgspec
import numpy as np

from facevote_models.schema import Metadata
from facevote_models.seal import METADATA_KEY, seal
from facevote_trainer.export.graph import Graph, Shape
from facevote_trainer.export.search import Exportable, write_search


def export(gallery: Exportable, metadata: Metadata) -> bytes:
    graph, alignment = Graph(), metadata.alignment
    shape: Shape = [alignment.side, alignment.side, *([3] if alignment.colour else [])]
    model = graph.model(write_search(gallery, graph, graph.input("face", np.uint8, shape)))
    model.graph.doc_string = metadata.outline
    model.metadata_props.add(key=METADATA_KEY, value=msgspec.json.encode(metadata))
    return seal(model.SerializeToString())
