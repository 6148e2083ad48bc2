import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import segment
from fovsim.vision.segmentation.evidence import barrier_distance, colour_steps, geodesic_distance
from fovsim.vision.segmentation.segmenter import template_distance

PROFILES = ["robust", "paper"]
RED, BLUE, YELLOW = (200, 40, 40), (40, 60, 190), (230, 210, 50)


def disc(x, y, radius=80):
    rows, columns = np.indices((480, 640))
    return np.hypot(columns - x, rows - y) <= radius


def scene(*painted):
    image = np.full((480, 640, 3), 128.0)
    for region, colour in painted:
        image[region] = colour
    return (image + np.random.default_rng(0).normal(0, 4, image.shape)).clip(0, 255).astype(np.uint8)


def overlap(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.mark.parametrize(("profile", "least"), [("robust", 0.95), ("paper", 0.9)])
def test_a_disc_is_found_and_its_twin_left_out(profile, least):
    mask = segment(scene((disc(200, 240), RED), (disc(420, 240), RED)), (200, 240), profile)
    assert overlap(mask, disc(200, 240)) >= least


@pytest.mark.parametrize("point", [(400, 240), (404, 240), (263, 183)])
def test_fixating_the_rim_finds_the_disc(point):
    assert overlap(segment(scene((disc(320, 240), RED)), point), disc(320, 240)) >= 0.9


def test_only_robust_keeps_a_striped_object_whole():
    ball, stripe = disc(320, 240, 120), np.indices((480, 640))[0] // 55 % 3
    image = scene(*((ball & (stripe == index), colour) for index, colour in enumerate([RED, BLUE, YELLOW])))
    assert overlap(segment(image, (320, 245)), ball) >= 0.9
    assert overlap(segment(image, (320, 245), "paper"), ball) < 0.5


@pytest.mark.parametrize("truth", [disc(320, 440, 130), disc(320, 240, 260), disc(100, 90, 24)])
def test_objects_may_be_cut_by_the_frame_or_huge_or_small(truth):
    rows, columns = np.nonzero(truth)
    assert overlap(segment(scene((truth, BLUE)), (columns.mean(), rows.mean())), truth) >= 0.85


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("image", [scene(), scene((disc(520, 120), RED)), np.zeros((480, 640), np.uint8)])
def test_a_blank_wall_is_no_object(profile, image):
    assert not segment(image, (200, 300), profile).any()


@given(st.integers(1, 300), st.integers(1, 300), st.floats(0, 1), st.floats(0, 1), st.sampled_from(PROFILES))
def test_any_picture_gives_a_mask_of_its_size(width, height, x, y, profile):
    image = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    mask = segment(image, (x * (width - 1), y * (height - 1)), profile)
    assert mask.shape == (height, width) and mask.dtype == bool


@pytest.mark.parametrize("point", [(640, 0), (0, -1), (np.nan, 3), (1, 2, 3), None, "12"])
def test_bad_points_are_refused(point):
    with pytest.raises(InputError, match="point"):
        segment(scene(), point)


def test_template_distance_follows_equation_9():
    lab = np.random.default_rng(0).uniform(0, 99, (20, 24, 3)).astype(np.float32)
    reference, other = lab[3:8, 8:13], lab[10:15, 2:7]
    lightness, a, b = np.linalg.norm(reference - other, axis=(0, 1)) / 5
    first, second = (
        stats.entropy(np.histogram(t[..., 0], 32, (0, 100))[0], base=2) for t in (reference, other)
    )
    assert template_distance(lab, (10, 5))[12, 4] == pytest.approx(
        a + b + lightness / 3 + abs(first - second)
    )


def test_geodesic_distance_is_close_to_dijkstra():
    costs = colour_steps(np.random.default_rng(0).random((12, 15, 3), np.float32))
    graph = sparse.diags([costs[0].ravel()[1:], costs[1].ravel()[15:]], [1, 15]).toarray()
    start = np.full((12, 15), 1e6, np.float32)
    start[4, 6] = 0
    exact = sparse.csgraph.dijkstra(graph, directed=False, indices=4 * 15 + 6)
    np.testing.assert_allclose(geodesic_distance(costs, start).ravel(), exact, rtol=0.01)


def test_barrier_distance_is_the_height_of_the_wall():
    lab = np.zeros((9, 9, 3), np.float32)
    lab[2:7, 2:7], lab[3:6, 3:6] = (5, 2, 0), 0
    sources = np.zeros((9, 9), bool)
    sources[0, 0] = True
    distance = barrier_distance(lab, sources)
    assert (distance[4, 4], distance[8, 8]) == (7, 0)


def test_photographs_reach_the_target_overlap(data):
    overlaps = []
    for path in sorted((data / "masks/images").iterdir()):
        truth = read_image(data / "masks/truth" / f"{path.stem}.png")[..., 0]
        depth = cv2.distanceTransform(np.pad(truth, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
        overlaps.append(overlap(segment(path, cv2.minMaxLoc(depth)[3]), truth > 0))
    assert np.mean(overlaps) >= 0.64
