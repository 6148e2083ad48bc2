from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from fovsim.vision.core.masked_image import cropped_view, whole_view
from fovsim.vision.hmax import cpu, gabors, layers, primitives
from fovsim.vision.hmax.cells import Grid
from fovsim.vision.hmax.model import (
    PRESETS,
    Bands,
    informative,
    learn_dictionary,
    most_significant,
    sample_templates,
)


def texture(seed=0, shape=(60, 80)):
    return cv2.GaussianBlur(np.random.default_rng(seed).random(shape, np.float32), (0, 0), 1)


def c1(hmax, seed):
    return hmax.c1(whole_view((255 * texture(seed, (60, 80, 3))).astype(np.uint8), None, hmax.size))


@pytest.mark.parametrize("scale", range(16))
def test_the_separable_filter_is_the_round_gabor(scale):
    columns, rows = gabors.round_gabor_factors(scale)
    assert np.linalg.norm(columns.T @ rows - gabors.round_gabor(scale)) < 0.01
    expected = ndimage.correlate(texture(), columns.T @ rows, mode="reflect")
    np.testing.assert_allclose(primitives.filter_separable(texture(), columns, rows), expected, atol=1e-4)


@pytest.mark.parametrize("s1", [layers.round_s1, layers.oriented_s1])
@pytest.mark.parametrize("scale", [0, 15])
def test_s1_ignores_brightness_and_blank_pictures(s1, scale):
    np.testing.assert_allclose(s1(0.3 * texture(), scale), s1(texture(), scale), atol=1e-4)
    for level in (0, 0.7):
        assert np.max(s1(np.full((60, 80), level, np.float32), scale)) < 1e-4


def test_round_s1_commutes_with_a_quarter_turn():
    turned = layers.round_s1(np.rot90(texture()).copy(), 3)
    np.testing.assert_allclose(turned, np.rot90(layers.round_s1(texture(), 3)), atol=1e-4)


def test_oriented_filters_prefer_their_own_stripes():
    upright = np.tile(1 + np.cos(2 * np.pi * np.arange(80, dtype=np.float32) / 5.6), (60, 1))
    assert np.mean(layers.oriented_s1(upright, 2), axis=(1, 2)).argmax() == 0
    assert np.mean(layers.oriented_s1(upright.T.copy(), 2), axis=(1, 2)).argmax() == 2


@pytest.mark.parametrize("stride", [4, 7, 11])
def test_pooling_matches_plain_windows(stride):
    windows = np.lib.stride_tricks.sliding_window_view(texture(), (2 * stride,) * 2)[::stride, ::stride]
    np.testing.assert_array_equal(primitives.max_pool(texture(), stride), windows.max(axis=(2, 3)))
    np.testing.assert_allclose(primitives.mean_pool(texture(), stride), windows.mean(axis=(2, 3)), atol=1e-5)


def test_nearest_distances_match_scipy():
    patches, prototypes = texture(1, (30, 16)), texture(2, (21, 16))
    l1, l2 = (cdist(patches, prototypes, metric).min(axis=0) for metric in ("cityblock", "sqeuclidean"))
    np.testing.assert_allclose(primitives.nearest_l1(patches, prototypes.T.copy()), l1 / 16, atol=1e-5)
    np.testing.assert_allclose(primitives.nearest_squared_l2(patches, prototypes), l2, atol=1e-5)
    assert (primitives.nearest_l1(patches[:0], prototypes.T.copy()) == 1).all()


@pytest.mark.parametrize("name", PRESETS)
def test_c2_is_1_for_a_prototype_cut_from_the_image(name):
    hmax = replace(PRESETS[name], size=(120, 96), bands=(0, 1), prototypes_per_side=8)
    images = [c1(hmax, seed) for seed in range(4)]
    dictionary = learn_dictionary(hmax, images, np.array([0, 0, 1, 1]), np.random.default_rng(0))
    responses = np.array([hmax.c2(bands, dictionary) for bands in images])
    np.testing.assert_allclose(responses.max(axis=0), 1, atol=1e-3)
    assert responses.min() >= 0 and (responses.min(axis=0) < 0.9999).all()


def test_sampled_c2_never_exceeds_dense_c2():
    hmax = PRESETS["modified"]
    bands, prototypes = c1(hmax, 0), hmax.templates(c1(hmax, 1), 4).T.copy()
    dense = cpu.cut_templates(bands.maps, bands.grid, 4)
    gap = hmax.distances(hmax.templates(bands, 4), prototypes) - hmax.distances(dense, prototypes)
    assert gap.min() >= 0 and gap.max() > 0


@pytest.mark.parametrize("side", [2, 5])
def test_templates_are_every_square_of_every_band_that_is_large_enough(side):
    grid = Grid((50, 80), (0, 3, 7))
    maps = [texture(seed, (*shape, 4)) for seed, shape in enumerate(grid.band_shapes)]
    expected = [
        each[y : y + side, x : x + side].ravel()
        for each in maps
        for y in range(each.shape[0] - side + 1)
        for x in range(each.shape[1] - side + 1)
    ]
    joined = np.concatenate([each.reshape(-1, 4) for each in maps])
    np.testing.assert_array_equal(cpu.cut_templates(joined, grid, side), expected)


def test_templates_are_centred_on_the_object():
    inside = np.zeros((30, 40), np.float32)
    inside[5:20, 10:25] = 1
    bands = Bands(inside.reshape(-1, 1), inside.ravel(), Grid((124, 164), (0,)))
    templates = sample_templates(bands, 4, 100).reshape(-1, 4, 4)
    assert len(templates) == 100 and templates[:, 2, 2].all()


def test_rejection_drops_flat_templates_and_entropy_also_drops_specks():
    templates = np.array([np.full(16, 0.5), np.linspace(0, 1, 16), np.eye(16)[0]])
    assert informative(templates, "range").tolist() == [False, True, True]
    assert informative(templates, "entropy").tolist() == [False, True, False]


def test_the_dictionary_takes_each_class_best_and_no_duplicate():
    classes, noise = np.repeat([0, 1, 2], 20), np.random.default_rng(0).normal(0, 0.1, (60, 5))
    responses = noise + np.transpose([classes == 0, classes == 0, 0 * classes, 0 * classes, classes == 1])
    responses[:, 1] = responses[:, 0]
    assert most_significant(responses, classes, np.array([0, 0, 0, 1, 1]), 4) == [0, 4, 2, 3]


@pytest.mark.parametrize("corner", [(0, 0), (100, 150), (160, 220)])
def test_a_cropped_view_centres_the_object_wherever_it_is(corner):
    mask = np.zeros((200, 300), bool)
    mask[corner[0] : corner[0] + 40, corner[1] : corner[1] + 80] = True
    view = cropped_view(np.dstack([255 * mask.view(np.uint8)] * 3), mask, (96, 96))
    np.testing.assert_allclose(ndimage.center_of_mass(view.inside), 47.5, atol=1)
    assert view.inside.mean() == pytest.approx(40 * 80 / 90**2, rel=0.05)
    assert view.rgb[view.inside == 1].min() == 1
