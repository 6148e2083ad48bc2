import cv2
import numpy as np
import pytest
from scipy import special

from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.vision.hmax.tuned import layers
from fovsim.vision.hmax.tuned.maps import input_maps, mirrored
from fovsim.vision.recognition.prints import PRINT_SIDE, learn_prints


def poster(name, side):
    return cv2.resize(read_image(ASSETS / f"posters/{name}.jpg"), (side, side), interpolation=cv2.INTER_AREA)


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = layers.TunedLayers(*(rng.normal(0, shape[0] ** -0.5, shape) for shape in layers.shapes(3)))
    maps, classes, cells = rng.normal(size=(2, 24, 24, 13)), np.array([0, 2]), rng.integers(3, size=(2, 6, 6))

    def entropy(values, head, wanted):
        logs = special.log_softmax(values @ head[:-1] + head[-1], axis=-1)
        return -np.take_along_axis(logs, wanted[..., None], -1).mean()

    def loss(tuned):
        seen = layers._forward(tuned, maps)
        return entropy(seen.pooled, tuned.classes, classes) + 2 * entropy(
            seen.wholes, tuned.cell_classes, cells
        )

    for name, slope in layers.gradients(weights, maps, classes, cells)._asdict().items():
        step = 1e-7 * rng.normal(size=slope.shape)
        moved = weights._replace(**{name: getattr(weights, name) + step})
        assert loss(moved) - loss(weights) == pytest.approx(np.sum(slope * step), rel=1e-3), name


def test_mirrored_maps_are_those_of_the_mirror_image():
    picture = poster("event_1", 96) / np.float32(255)
    expected = input_maps(np.ascontiguousarray(picture[:, ::-1]))
    np.testing.assert_allclose(mirrored(input_maps(picture)[None])[0], expected, atol=0.01)


def test_print_counts_only_where_its_own_object_fills_the_picture():
    names = "metro_map_1", "event_1"
    prints = learn_prints(
        (i, cv2.cvtColor(poster(name, 170), cv2.COLOR_RGB2RGBA)) for i, name in enumerate(names)
    )

    def shown(scale, shift=0):
        warp = cv2.getRotationMatrix2D((85, 85), 40, scale)
        warp[:, 2] += 11 + shift
        return cv2.warpAffine(poster(names[0], 170), warp, (PRINT_SIDE, PRINT_SIDE)) // 2

    own, other = prints.support(shown(0.9), [0, 1])
    assert own > 1 and other == 0
    for picture in (shown(0.9, 60), shown(0.5), shown(0.9) * 0):
        assert not prints.support(picture, [0, 1]).any()
    assert learn_prints([(0, np.full((50, 50, 4), 255, np.uint8))]) is None
