import numpy as np
import pytest

from fovsim.vision.proposals.colour_gate import colour_at, colour_field, colour_gate
from fovsim.vision.proposals.regions import centre_on_object, find_regions


def blobs(shape, *peaks):
    y, x = (np.indices(shape) + 0.5) * 640 / shape[1] - 0.5
    return sum(height * np.exp(-((x - px) ** 2 + (y - py) ** 2) / 450) for px, py, height in peaks)


@pytest.mark.parametrize("shape", [(30, 40), (480, 640)])
def test_regions_are_ranked_thresholded_and_aimed_at_their_centroids(shape):
    saliency = blobs(shape, (100, 100, 0.6), (403, 297, 1), (500, 60, 0.3))
    centroids = [region.centroid for region in find_regions(saliency, (640, 480), 0.35)]
    assert np.array(centroids) == pytest.approx(np.array([(403, 297), (100, 100)]), abs=3)


def test_a_flat_map_has_no_regions():
    assert find_regions(np.zeros((30, 40)), (640, 480), 0.35) == []
    assert find_regions(np.ones((30, 40)), (640, 480), 0.35, split=True) == []


def test_splitting_keeps_neighbours_apart():
    saliency = blobs((30, 40), (200, 200, 1), (248, 200, 0.9))
    assert [len(find_regions(saliency, (640, 480), 0.35, split)) for split in (False, True)] == [1, 2]


def test_centring_finds_the_middle_of_a_sign_and_leaves_a_blank_wall_alone():
    image = np.full((480, 640, 3), 170, np.uint8)
    image[200:216, 300:323] = (20, 130, 60)
    assert centre_on_object(image, (318, 214)) == (311, 207.5)
    assert centre_on_object(image, (2.0, 477.0)) is None


def test_the_gate_passes_a_dimmer_green_and_stops_red():
    image = np.full((480, 640, 3), 170, np.uint8)
    for x, colour in [(96, (20, 140, 60)), (288, (15, 105, 45)), (480, (140, 20, 60))]:
        image[192:208, x : x + 24] = colour
    field = colour_field(image)
    gate = colour_gate(field, colour_at(field, np.array([107, 199]), (640, 480)), (30, 40))
    assert gate[12, 6] > 0.95 and gate[12, 18] > 0.6
    assert gate[12, 30] < 0.01 and gate[0, 0] < 0.01
