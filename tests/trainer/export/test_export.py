from typing import get_args

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator

from benchmarks.make_layer import layer
from facevote import Recognizer
from facevote.session import ONE_LAYER, open_session
from facevote_trainer import Recipe
from facevote_trainer.export import surgery
from facevote_trainer.export.graph import Graph
from facevote_trainer.export.products import write_layer
from facevote_trainer.export.search import write_search
from facevote_trainer.method.gallery import PHOTOS_SEARCHED, Gallery
from facevote_trainer.method.recipe import Method, Weighting
from facevote_trainer.method.regions import unit
from facevote_trainer.method.space import compare
from facevote_trainer.method.visibility import Visibility
from facevote_trainer.photos.collection import collect
from facevote_trainer.photos.orl import write_orl
from facevote_trainer.photos.review import stack
from facevote_trainer.profiles.classic import Classic, ClassicSpace
from facevote_trainer.profiles.deep import Backbone, Deep, DeepSpace
from facevote_trainer.training import fit
from support import portrait

RECIPES = [
    Recipe(method, 5, weighting, shift=1)
    for method in get_args(Method)
    for weighting in get_args(Weighting)
]
RECIPES += [Recipe(), Recipe(vote="hard"), Recipe(grid=1), Recipe(grid=20, shift=0)]


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """More people than the shortlist holds, with one to seven photos each."""
    folder = tmp_path_factory.mktemp("uneven")
    for person in range(1, 11):
        write_orl(folder, [person], range(1, 2 + person % 7))
    return collect(folder, None, Classic(Recipe()), use_cache=False)


def assert_graph_agrees(session, gallery, aligned, descriptors):
    for face, ranking in zip(aligned, gallery.search(descriptors), strict=True):
        identities, scores, votes = session.run(["identities", "scores", "votes"], {"face": face})
        ours, theirs = np.argsort(identities), np.argsort(ranking.identities)
        assert identities[0] == ranking.identities[0]
        assert (identities[ours] == ranking.identities[theirs]).all()
        assert scores[ours] == pytest.approx(ranking.scores[theirs], abs=1e-4)
        assert votes[ours] == pytest.approx(ranking.votes[theirs], abs=0.03)  # a region may tie


@pytest.mark.parametrize(
    "recipe", RECIPES, ids=lambda r: f"{r.method}-{r.weighting}-{r.grid}-{r.vote}"
)
def test_plain_onnxruntime_agrees_with_the_trainer(
    collection, recognizer, recipe, tmp_path, monkeypatch
):
    monkeypatch.setattr(ClassicSpace, "shortlist", 8)
    model = fit(collection, Classic(recipe))
    model.save(path := tmp_path / "model.onnx")
    onnx.checker.check_model(path)
    faces = np.array(
        [recognizer.identify(portrait(person, 9))[0].aligned for person in (2, 4, 7, 30)]
    )
    assert_graph_agrees(onnxruntime.InferenceSession(path), model.gallery, faces, faces)

    # The stored 8-bit codes and the shortlist change little against the full search in floats.
    full = (
        compare(model.gallery.space, faces, *stack(list(collection.people.values())))
        @ model.gallery.weights
    )
    for row, ranking in zip(full[:3], model.gallery.search(faces)):
        if model.gallery.sizes[best := ranking.identities[0]] <= PHOTOS_SEARCHED:
            assert ranking.scores[0] == pytest.approx(row[best], abs=0.01)


def test_the_deep_graph_agrees_with_the_trainer(photos, networks, tmp_path):
    profile = Deep(Recipe(), networks)
    model = fit(collect(photos, None, profile, use_cache=False), profile)
    model.save(path := tmp_path / "model.onnx")
    onnx.checker.check_model(path, full_check=True)
    faces = [Recognizer.load(path).identify(portrait(person))[0].aligned for person in (5, 27)]
    cells = np.array([profile.backbone.cells(face) for face in faces])
    assert_graph_agrees(onnxruntime.InferenceSession(path), model.gallery, faces, cells)
    # Twenty photos are too few to move the weights far.
    assert model.gallery.weights == pytest.approx(profile.prior.weights, rel=0.25)


@pytest.fixture(scope="module")
def tiny_network():
    """SFace in small: block-quantised weights, batch norms, PRelus (some steep) and its head."""
    random, graph = np.random.default_rng(0), Graph()

    def quantised(*shape):
        rows, columns = shape[0], int(np.prod(shape[1:]))
        blocks = rows, -(-columns // 4)
        parts = (
            random.integers(-99, 99, (rows, columns), np.int8),
            random.uniform(1e-3, 4e-3, blocks),
        )
        weights = graph.DequantizeLinear(
            *parts, random.integers(-9, 9, blocks, np.int8), axis=1, block_size=4
        )
        return graph.Reshape(weights, list(shape))

    def batch_norm(source, size):
        return graph.BatchNormalization(source, *random.uniform(0.5, 1.5, (4, size)), epsilon=1e-3)

    x = graph.Mul(graph.Sub(graph.input("data", np.float32, [1, 3, 12, 12]), 127.5), 1 / 128)
    for inputs, groups, steepest in ((3, 1, 0.8), (1, 8, 1.2)):
        x = graph.Conv(x, quantised(8, inputs, 3, 3), pads=[1] * 4, strides=[2, 2], group=groups)
        x = graph.PRelu(batch_norm(x, 8), np.linspace(-0.5, steepest, 8)[:, None, None])
    flat = graph.Flatten(batch_norm(x, 8))
    x = batch_norm(graph.Gemm(flat, quantised(6, 72), random.random(6), transB=1), 6)
    model = graph.model({"embedding": (x, np.float32, [1, 6])})
    model.opset_import[0].version, model.ir_version = 21, 10
    return model


def as_batch(face):
    return face[:, :, ::-1].transpose(2, 0, 1)[None].astype(np.float32)


def test_surgery_changes_no_output(tiny_network):
    face = np.random.default_rng(1).integers(256, size=(12, 12, 3), dtype=np.uint8)
    (expected,) = ReferenceEvaluator(tiny_network).run(None, {"data": as_batch(face)})
    cells = Backbone(tiny_network.SerializeToString(), side=12).cells(face)
    assert cells.shape == (9, 6) and cells.sum(0) == pytest.approx(expected[0], abs=0.02)  # 8 bits
    quick = surgery.speed_up(tiny_network.SerializeToString())
    assert not {"PRelu", "DequantizeLinear"} & {
        node.op_type for node in onnx.load_from_string(quick).graph.node
    }
    assert onnxruntime.InferenceSession(quick).run(None, {"data": as_batch(face)})[
        0
    ] == pytest.approx(expected, abs=1e-4)


def test_a_tiny_backbone_goes_through_the_same_gallery(tiny_network):
    faces = np.random.default_rng(2).integers(256, size=(30, 12, 12, 3), dtype=np.uint8)
    backbone = Backbone(tiny_network.SerializeToString(), side=12)
    cells = np.array([backbone.cells(face) for face in faces])
    own, whole = np.random.default_rng(1).normal(size=(2, *cells.shape[1:]))
    sight = Visibility(cells.mean(0), own, whole, np.zeros(9))
    gallery = Gallery.build(
        DeepSpace(backbone, cells.mean(0), sight),
        np.full(10, 0.1),
        "soft",
        cells[:24],
        np.arange(24) // 2,
    )
    graph = Graph()
    model = graph.model(write_search(gallery, graph, graph.input("face", np.uint8, [12, 12, 3])))
    assert_graph_agrees(
        onnxruntime.InferenceSession(model.SerializeToString()), gallery, faces, cells
    )


def test_the_real_networks_give_their_own_outputs(networks):
    import cv2

    face = cv2.cvtColor(cv2.resize(portrait(5)[30:254, 60:244], (112, 112)), cv2.COLOR_GRAY2BGR)
    face[:, :, 0] //= 2
    profile = Deep(Recipe(), networks)
    stock = cv2.FaceRecognizerSF.create(
        str(networks / "face_recognition_sface_2021dec_int8bq.onnx"), ""
    )
    code, exact = profile.backbone.cells(face).sum(0), stock.feature(face)[0]
    assert unit(code) @ unit(exact) > 0.997  # most weights are bytes
    feed = {"input": as_batch(face[16:96, 16:96])}
    ours, theirs = (
        onnxruntime.InferenceSession(each).run(None, feed)[0]
        for each in (profile.spoof_check, networks / "MiniFASNetV2.onnx")
    )
    assert ours == pytest.approx(theirs, abs=0.01)


def test_a_wide_layer_has_two_forms_and_neither_overflows():
    random, graph = np.random.default_rng(0), Graph()
    matrix, bias = random.normal(size=(256, 32)), random.normal(size=32)
    matrix[:, 0] = 1  # with the brightest pixel, the largest sums that there can be
    pixels = random.uniform(-1, 1, (1, 3, 3, 256)).astype(np.float32)
    pixels[0, 0, 0] = 1
    sums = write_layer(graph, graph.input("pixels", np.float32, [1, 3, 3, 256]), matrix, bias)
    model = graph.model({"sums": (sums, np.float32, [1, 3, 3, 32])}).SerializeToString()
    floats, in_bytes = (
        open_session(model, in_floats=form).run(None, {"pixels": pixels})[0]
        for form in (True, False)
    )
    assert floats == pytest.approx(pixels @ matrix + bias, abs=0.5, rel=0.01)
    assert 0 < abs(in_bytes - floats).max() < 1.1


def test_the_layer_that_is_timed_is_todays():
    assert ONE_LAYER.read_bytes() == layer()
