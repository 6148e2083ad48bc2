"""The verifier's parts, each against geometry or a plain NumPy reference."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from fovsim.vision.appearance.window_fit import CELL, PENALTIES, fit_windows
from fovsim.vision.core.homography import corners, inside, is_plausible, jacobian, project
from fovsim.vision.sift.features import Features, Level, octave_features, pyramid_features, whole_levels
from fovsim.vision.sift.matching import HostFrame, Matcher, Pairs
from fovsim.vision.sift.pose import find_pose

SHAPE = (300, 400)
seeds = st.integers(0, 2**32 - 1)


def texture(seed, shape=(129, 161)):
    smooth = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal(shape, np.float32), (0, 0), 2)
    return (128 + 40 * smooth / smooth.std()).clip(0, 255)


def random_view(rng):
    moved = corners(SHAPE) + rng.uniform(-25, 25, (4, 2)) + rng.uniform(-100, 100, 2)
    return cv2.getPerspectiveTransform(np.float32(corners(SHAPE)), np.float32(moved))


@pytest.mark.parametrize("sigma", [2.5, 5.0, 9.0])
def test_a_blob_gives_a_keypoint_at_its_centre_and_scale(sigma):
    centre = np.array([81.3, 70.6])
    y, x = np.mgrid[:160, :170]
    blob = 40 + 180 * np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / (2 * sigma**2))
    features = pyramid_features(Level(blob.round().astype(np.uint8)).pyramid())
    nearest = np.linalg.norm(features.points - centre, axis=1).argmin()
    assert features.points[nearest] == pytest.approx(centre, abs=0.06 * sigma)
    assert np.hypot(*features.axes[nearest, 0]) == pytest.approx(0.89 * sigma, rel=0.1)


def test_features_turn_with_the_image():
    image = texture(0).astype(np.uint8)
    quarter_turn = np.array([[0, 1, 0], [-1, 0, image.shape[1] - 1], [0, 0, 1.0]])
    expected, turned = octave_features(image).moved(quarter_turn), octave_features(np.rot90(image))
    distances = cdist(turned.descriptors, expected.descriptors)
    same, partners = distances.min(axis=1) < 0.02, distances.argmin(axis=1)
    assert same.sum() > 40
    np.testing.assert_allclose(turned.points[same], expected.points[partners[same]], atol=0.01)
    np.testing.assert_allclose(turned.axes[same], expected.axes[partners[same]], atol=0.02)


def test_bands_give_the_whole_images_features(monkeypatch):
    image = texture(0, (1000, 90)).astype(np.uint8)
    whole = octave_features(image)
    monkeypatch.setattr("fovsim.vision.sift.features.BAND_PIXELS", 0)
    for expected, banded in zip(whole, octave_features(image), strict=True):
        np.testing.assert_allclose(banded, expected, atol=2e-3)


def test_matcher_agrees_with_brute_force():
    sample, image = (octave_features(texture(seed, (200, 260)).astype(np.uint8)) for seed in (1, 2))
    pairs = Matcher(sample, merge_twins=False).pair(image)
    distances = cdist(image.descriptors, sample.descriptors)
    np.testing.assert_array_equal(pairs.sample_points, sample.points[distances.argmin(axis=1)])
    distances.sort(axis=1)
    np.testing.assert_allclose(pairs.ratios, distances[:, 0] / distances[:, 1], atol=1e-3)


def test_twins_at_one_place_are_not_rivals():
    features = octave_features(texture(1).astype(np.uint8))
    doubled = Features(*(np.concatenate([column, column]) for column in features))
    assert Matcher(doubled, merge_twins=True).pair(features).ratios.max() < 0.1
    assert Matcher(doubled, merge_twins=False).pair(features).ratios.min() > 0.8


@given(seeds, st.sampled_from([1.0, 0.3]))
def test_pose_is_recovered_among_ten_times_as_many_wrong_pairs(seed, visible):
    rng = np.random.default_rng(seed)
    truth, good = random_view(rng), 25
    sources = rng.random((11 * good, 2)) * SHAPE[::-1]
    sources[:good, 1] *= visible
    targets, maps = project(truth, sources) + rng.normal(0, 0.4, sources.shape), jacobian(truth, sources)
    targets[good:] = rng.random((10 * good, 2)) * 640
    maps[good:] = [
        cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2] for angle in rng.uniform(0, 360, 10 * good)
    ]
    pose = find_pose(
        Pairs(sources, targets, maps, np.full(len(maps), 2.0), rng.random(len(maps)) * 0.9), SHAPE
    )
    assert good - 3 <= len(pose.inliers.ratios) <= good + 1
    assert np.abs(project(pose.homography, sources[:good]) - project(truth, sources[:good])).max() < 2


@given(seeds)
def test_homography_helpers(seed):
    rng = np.random.default_rng(seed)
    view, points = random_view(rng), rng.uniform(-100, 500, (50, 2))
    np.testing.assert_allclose(project(view, points), cv2.perspectiveTransform(points[None], view)[0])
    slopes = [
        (project(view, points + step) - project(view, points - step)) / 0.002 for step in np.eye(2) / 1000
    ]
    np.testing.assert_allclose(jacobian(view, points), np.stack(slopes, axis=-1), atol=1e-5)
    within = ((points > -0.5) & (points < np.array(SHAPE[::-1]) - 0.5)).all(axis=1)
    np.testing.assert_array_equal(inside(project(view, corners(SHAPE)), project(view, points)), within)
    assert is_plausible(view, SHAPE)
    assert not is_plausible(view @ np.diag([-1, 1, 1]), SHAPE)
    assert not is_plausible(np.diag([5.0, 1, 1]), SHAPE)


def test_levels_know_where_their_pixels_came_from():
    y, x = np.mgrid[:171, :203].astype(np.float32)
    frame = HostFrame(x + 2 * y)
    boxes = [level.around(np.array([[30, 20], [190, 200]]), 3) for level in whole_levels(x.shape)]
    for pixels, to_image in Level(x + 2 * y).pyramid() + [(frame.cut(box), box.to_image) for box in boxes]:
        assert pixels[5, 7] == pytest.approx(project(to_image, np.array([[7, 5]]))[0] @ [1, 2])


def test_window_fit_is_ridge_regression():
    template = texture(3)
    image = 0.6 * np.roll(template, 1, axis=1) + 0.2 * texture(4)
    origins = np.array([[4, 4], [4 + CELL, 4], [4 + 9 * CELL, 4 + 5 * CELL]])
    fits = fit_windows(template, image, origins)
    t = template.astype(float)
    ys, xs = np.indices(t.shape)
    bends = [np.roll(t, 1, axis) + np.roll(t, -1, axis) - 2 * t for axis in (1, 0)]
    planes = np.stack([t, *np.gradient(t)[::-1], *bends, t**2 / 128, xs, ys, image])
    for (x, y), coefficients, residual in zip(origins, fits.coefficients, fits.residuals, strict=True):
        terms = planes[:, y : y + 2 * CELL, x : x + 2 * CELL].reshape(len(planes), -1)
        terms = terms - terms.mean(axis=1, keepdims=True)
        terms[5] -= terms[0] * (terms[5] @ terms[0]) / (terms[0] @ terms[0])
        moments = np.cov(terms, bias=True)
        expected = np.linalg.solve(
            moments[:8, :8] + np.diag(PENALTIES * moments[0, 0] + 0.05), moments[:8, 8]
        )
        np.testing.assert_allclose(coefficients, expected, atol=2e-3)
        assert residual == pytest.approx(moments[8, 8] - expected @ moments[:8, 8], rel=1e-3)
