import cv2
import numpy as np
import pytest

from fovsim.vision.segmentation.objectness import best_apart, find_things
from fovsim.vision.segmentation.patches import cut_into_patches


@pytest.mark.parametrize("seed", range(3))
def test_patches_of_flat_colours_are_their_connected_components(seed):
    levels = np.random.default_rng(seed).integers(3, size=(9, 12)).repeat(4, 0).repeat(4, 1)
    (patches,) = cut_into_patches(np.dstack([40 * levels] * 3).astype(np.float32), (10,), 1)
    expected = []
    for level in range(3):
        stats = cv2.connectedComponentsWithStats(np.uint8(levels == level), connectivity=4)[2][1:]
        expected += [(x, y, x + width, y + height, area) for x, y, width, height, area in stats.tolist()]
    assert sorted(map(tuple, np.column_stack([patches.boxes, patches.areas]).tolist())) == sorted(expected)
    columns, rows = patches.centres.astype(int).T
    assert np.allclose(40 * levels[rows, columns], patches.colours[:, 0])


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_things_on_a_table_come_first_at_any_resolution(scale):
    image = np.full((480, 640, 3), (190, 180, 170), np.uint8)
    image[300:] = 120, 85, 60
    places = [(200, 310), (228, 312), (450, 320)]
    for place, colour in zip(places, [(200, 30, 30), (30, 60, 180), (235, 235, 235)], strict=True):
        cv2.ellipse(image, place, (9, 14), 0, 0, 360, colour, cv2.FILLED)
    things = find_things(
        cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), 350 * scale
    )
    best = best_apart(things, things.scores(np.full(len(things.boxes), -0.2)), 4, 7 * scale)
    centres = things.centres[[row for row, _ in best]] / scale
    assert all(np.linalg.norm(centres - place, axis=1).min() < 6 for place in places)


@pytest.mark.parametrize("shape", [(480, 640, 3), (3, 5, 3)])
def test_a_blank_picture_has_no_things(shape):
    things = find_things(np.full(shape, 90, np.uint8), 350)
    assert things.scores(np.zeros(len(things.boxes))).max(initial=0) < 0.5
