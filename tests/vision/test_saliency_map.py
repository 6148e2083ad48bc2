"""The contract that both saliency models keep."""

from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import list_images, read_image
from fovsim.vision import STC, IttiKoch
from fovsim.vision.overlay import heat_overlay
from fovsim.vision.saliency_map import peak
from fovsim.vision.saliency_metrics import auc_judd, relative_points, shuffled_auc

MODELS = [
    IttiKoch,
    partial(IttiKoch, "paper", iterative=True),
    STC,
    partial(STC, profile="paper", templates=16),
]


@pytest.mark.parametrize("model", MODELS)
@given(height=st.integers(1, 300), width=st.integers(1, 300), grey=st.booleans(), prior=st.booleans())
@example(height=1, width=1, grey=True, prior=False)
@example(height=1, width=9001, grey=False, prior=True)
@example(height=9001, width=3, grey=False, prior=False)
def test_any_image_gives_a_unit_map_of_its_size(model, height, width, grey, prior):
    image = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    saliency = model(centre_prior=prior)(image[..., 0] if grey else image)
    assert (saliency.shape, saliency.dtype) == ((height, width), np.float32)
    assert 0 <= saliency.min() <= saliency.max() <= 1


@pytest.mark.parametrize("model", [IttiKoch, STC])
@pytest.mark.parametrize("shape", [(61, 83), (1477, 1108), (3000, 4000), (300, 2000)])
def test_the_peak_lands_on_the_object_at_any_size(model, shape):
    centre, radius = (shape[1] * 3 // 4, shape[0] // 3), round(0.04 * np.sqrt(np.prod(shape)))
    image = cv2.circle(np.full((*shape, 3), 128, np.uint8), centre, radius, (220, 30, 30), -1)
    image.flags.writeable = False
    assert np.hypot(*np.subtract(peak(model()(image)), centre)) <= radius


@pytest.mark.parametrize("model", [IttiKoch, STC])
def test_the_centre_prior_decides_between_equal_objects(model):
    image = np.full((480, 640, 3), 128, np.uint8)
    image[220:260, 300:340] = image[60:100, 60:100] = (220, 30, 30)
    plain, weighted = model()(image), model(centre_prior=True)(image)
    assert plain[80, 80] > 0.7 * plain[240, 320]
    assert weighted[80, 80] < 0.4 * weighted[240, 320]


def test_a_batch_has_no_one_peak():
    with pytest.raises(InputError, match="one map"):
        peak(np.ones((2, 4, 5)))


def test_the_overlay_glows_where_a_coarse_map_is_high():
    overlay = heat_overlay(np.full((40, 60), 100, np.uint8), np.array([[0.0, 0, 1]]))
    assert (overlay.shape, overlay.dtype) == ((40, 60, 3), np.uint8)
    assert overlay[20, 5].max() < 50
    assert overlay[20, 55, 0] > overlay[20, 55, 2] > 100


def test_the_defaults_predict_where_people_look(data):
    paths = list_images(data / "fixations/images")[0]
    masks = [cv2.imread(str(data / f"fixations/points/{path.stem}.png"), 0) for path in paths]
    points = [relative_points(mask) for mask in masks]
    scores = []
    for index, (path, mask) in enumerate(zip(paths, masks, strict=True)):
        image, others = read_image(path), points[:index] + points[index + 1 :]
        shuffled = [shuffled_auc(model(image), mask, others) for model in (IttiKoch(), STC())]
        scores.append([*shuffled, auc_judd(STC(centre_prior=True)(image), mask)])
    assert (np.mean(scores, axis=0) >= [0.64, 0.66, 0.81]).all()
