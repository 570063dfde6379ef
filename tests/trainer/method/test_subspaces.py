"""Each method against scikit-learn, or against the plain generalised eigenproblem."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import kneighbors_graph

from facevote_trainer.method.recipe import Recipe, weighed_as_published
from facevote_trainer.method.regions import cut, layout, shifted
from facevote_trainer.method.subspaces import METHODS, fit_subspaces
from facevote_trainer.method.voting import regional_similarity
from facevote_trainer.method.weights import Prior, choose_weights, folds, rivals_ahead, weigh

LABELS = np.repeat(np.arange(4), [3, 5, 6, 8])
RIDGE = 0.01


@pytest.fixture(params=[9, 60], ids=["tall", "wide"])
def samples(request):
    random = np.random.default_rng(0)
    return random.random((3, 4, request.param))[:, LABELS] + random.random(
        (3, len(LABELS), request.param)
    )


def fitted(samples, method):
    _, projections = fit_subspaces(
        samples, LABELS, Recipe(method, ridge=RIDGE, dimensions=None, fisher_ridge=False)
    )
    return [(region, matrix[:, matrix.any(0)]) for region, matrix in zip(samples, projections)]


def assert_same_span(ours, reference):
    assert ours.shape == reference.shape
    assert subspace_angles(ours, reference).max() < 1e-3


def test_eigenfaces(samples):
    for region, ours in fitted(samples, "eigenfaces"):
        count = int(np.ceil(0.8 * min(len(region) - 1, region.shape[1])))
        assert abs(ours.T @ PCA(count).fit(region).components_.T) == pytest.approx(
            np.eye(count), abs=1e-4
        )


def test_fisherfaces(samples):
    for region, ours in fitted(samples, "fisherfaces"):
        pca = PCA(min(len(region) - 4, region.shape[1])).fit(region)
        lda = LinearDiscriminantAnalysis(solver="eigen").fit(pca.transform(region), LABELS)
        reference = pca.components_.T @ lda.scalings_[:, :3]
        cosines = (ours * reference).sum(0) / np.linalg.norm(reference, axis=0)
        assert abs(cosines) == pytest.approx(1, abs=1e-4)


def test_srda(samples):
    responses = np.linalg.qr(np.column_stack([np.ones(len(LABELS)), np.eye(4)[LABELS, :3]]))[0][
        :, 1:
    ]
    for region, ours in fitted(samples, "srda"):
        reference = Ridge(RIDGE).fit(region, responses).predict(region)
        assert pdist(region @ ours) == pytest.approx(pdist(reference), abs=1e-4)


def locality_reference(points, graph):
    degrees = np.diag(graph.sum(1))
    below = points.T @ degrees @ points + RIDGE * np.eye(points.shape[1])
    return eigh(points.T @ graph @ points, below)[1][:, -3:]


def heat_graph(points):
    distances = kneighbors_graph(points, 5, mode="distance").toarray() ** 2
    weights = np.exp(-distances / distances[distances > 0].mean()) * (distances > 0)
    return np.maximum(weights, weights.T)


def test_supervised_lpp(samples):
    for region, ours in fitted(samples, "slpp"):
        graph = cosine_similarity(region) * np.equal.outer(LABELS, LABELS)
        assert_same_span(ours, locality_reference(region - region.mean(0), graph))


def test_lpp(samples):
    for region, ours in fitted(samples, "lpp"):
        assert_same_span(ours, locality_reference(region - region.mean(0), heat_graph(region)))


def test_cglpp(samples):
    for region, ours in fitted(samples, "cglpp"):
        points = (pca := PCA(0.95, svd_solver="full")).fit_transform(region)
        assert_same_span(ours, pca.components_.T @ locality_reference(points, heat_graph(points)))


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_region_gives_no_nan(samples, method):
    samples[0] = 0
    assert np.isfinite(fit_subspaces(samples, LABELS, Recipe(method))[1]).all()


@given(st.integers(1, 32), st.integers(32, 70))
def test_regions_cover_each_pixel_once(grid, side):
    indices, mask = layout(side, side, grid)
    assert len(indices) == grid**2 and sorted(indices[mask > 0]) == list(range(side**2))


def test_normalisations_and_shifts():
    faces = np.random.default_rng(0).integers(1, 255, (2, 10, 10), np.uint8)
    corner = faces[1, :3, :3].ravel().astype(float)
    expected = {"sum": corner / corner.sum(), "length": corner / np.linalg.norm(corner)}
    expected["centred"] = (corner - corner.mean()) / np.linalg.norm(corner - corner.mean())
    for kind, vector in expected.items():
        assert cut(faces, 3, kind)[0, 1] == pytest.approx(np.pad(vector, (0, 7)), abs=1e-6)
    moved = shifted(faces, 2)
    assert moved.shape == (2, 25, 10, 10) and (moved[:, 12] == faces).all()
    assert (moved[:, 0, 2:, 2:] == faces[:, :-2, :-2]).all()


@pytest.mark.parametrize("owners", [LABELS, np.repeat(np.arange(11), 2)])
def test_a_region_names_its_euclidean_nearest_neighbour(owners):
    random = np.random.default_rng(0)
    probes, templates = random.random((3, 7, 5)), random.random((3, len(owners), 9, 5))
    ours = regional_similarity(probes, templates, owners, cosine=False).argmax(1).T
    nearest = [cdist(a, b.reshape(-1, 5)).argmin(1) // 9 for a, b in zip(probes, templates)]
    assert (ours == owners[nearest]).all()


def test_the_weight_equations():
    wrong, flat = np.array([0, 2, 10]), Prior(np.ones(3))
    expected = {
        "equal": np.ones(3),
        "direct": (10 - wrong) / 10,
        "exponential": np.exp(-0.1 * wrong),
        "polynomial": 0.9**wrong,
    }
    for weighting, weights in expected.items():
        assert weigh(wrong, 10, weighting, 0.1, flat) == pytest.approx(
            weights / weights.sum(), abs=1e-6
        )
    assert weigh(wrong, 10, "exponential", 0.5, Prior(np.array([0.2, 0.2, 0.6]), pinned=1))[
        2
    ] == pytest.approx(0.6)


def test_eta_is_the_least_that_lets_one_good_region_outvote_two_bad_ones():
    similarity = np.tile(np.array([[1.0, 0, 0], [0, 1, 1]]), (20, 1, 1))
    weights, eta = choose_weights(
        similarity, np.zeros(20, int), weighed_as_published(Recipe(vote="hard")), Prior(np.ones(3))
    )
    assert eta == 0.05 and weights[0] > 0.5  # exp(-20 eta) falls below a half after 0.035


def test_a_loss_is_the_share_of_rivals_ahead_and_a_tie_is_half():
    similarity = np.array([[[0.9, 0.5, 0.1, 0], [0.2, 0.7, 0.7, 0], [0.1, 0.3, 0.3, 0]]])
    assert rivals_ahead(similarity, np.array([0])).tolist() == [[0, 0.5, 1, 0.5]]


@pytest.mark.parametrize("vote", ["hard", "soft"])
def test_weights_find_the_telling_regions_where_counts_of_mistakes_chase_chance(vote):
    def trial(random, signal):
        truth = np.repeat(np.arange(40), 2)
        similarity = random.normal(size=(80, 40, 64))
        similarity[np.arange(80), truth] += signal
        return similarity, truth

    def likeness(recipe, seed):
        weights, _ = choose_weights(*trial(np.random.default_rng(seed), signal), recipe, flat)
        return weights @ signal / np.linalg.norm(weights) / np.linalg.norm(signal)

    signal, flat, ours = np.repeat([0.0, 0.6], 32), Prior(np.ones(64)), Recipe(vote=vote)
    for seed in range(5):  # equal weights would have 0.71
        assert likeness(ours, seed) > max(0.85, likeness(weighed_as_published(ours), seed))


@given(st.lists(st.integers(1, 6), min_size=1, max_size=8))
def test_folds_hold_out_each_photo_once_and_never_an_only_photo(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    held = np.reshape(list(folds(labels)), (-1, len(labels)))
    assert (held.sum(0) == (np.array(sizes)[labels] > 1)).all()
    assert all(np.bincount(labels[mask]).max() == 1 for mask in held)
