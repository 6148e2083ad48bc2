"""SIFT on the GPU against OpenCV's and against the CPU verifier."""

import pickle
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import SiftVerifier
from fovsim.vision.sift import cuda as sift
from fovsim.vision.sift import cuda as sift_launches
from fovsim.vision.sift import features as sift_features
from fovsim.vision.sift.features import Region
from fovsim.vision.sift.matching import HostFrame, Matcher

ASSETS = Path(__file__).parents[2] / "assets"
profiles = pytest.mark.parametrize("profile", ["robust", "paper"])


@cache
def picture(name):
    return read_image(next(ASSETS.glob(f"*/{name}.*")))


@cache
def verifiers(profile):
    return [SiftVerifier(picture("exit"), profile, device) for device in ("cpu", "cuda")]


def photograph(name, size, share=0.8, roll=10, seed=0):
    """A noisy RGB frame, with a sign that is `share` of its width on a brick wall."""
    frame, width = cv2.resize(picture("wall_brick_red"), size), round(share * size[0])
    sign = cv2.resize(picture(name), (width, round(0.7 * width)), interpolation=cv2.INTER_AREA)
    warp = cv2.getRotationMatrix2D((width / 2, 0.35 * width), roll, 1)
    warp[:, 2] += (size[0] - width) / 2, (size[1] - 0.7 * width) / 2
    cv2.warpAffine(sign, warp, size, dst=frame, borderMode=cv2.BORDER_TRANSPARENT)
    return np.random.default_rng(seed).normal(0.8 * frame, 3).clip(0, 255).astype(np.uint8)


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def partners(expected, actual, tolerance):
    """Which rows have a like one in `actual`, and the nearest for each. Rounding decides a few either way."""
    gaps, nearest = cv2.batchDistance(
        np.float32(expected), np.float32(actual), cv2.CV_32F, normType=cv2.NORM_L2, K=1
    )
    alike = gaps.ravel() < tolerance
    assert len(expected) > 20 and alike.mean() > 0.96
    assert len(actual) == pytest.approx(len(expected), rel=0.03, abs=1)
    return alike, nearest.ravel()


def assert_alike(expected, actual, tolerance=0.02):
    partners(
        *(
            np.column_stack([column.reshape(len(column), -1) for column in pairs])
            for pairs in (expected, actual)
        ),
        tolerance,
    )


def test_keypoints_and_descriptors_are_opencvs(cuda, is_emulated):
    for size in [(109, 101)] if is_emulated else [(215, 131), (640, 480), (1281, 961)]:
        image = photograph("exit", size)
        greys, found = sift_launches.extract(cuda.asarray(image[None]), None, room=4)
        np.testing.assert_array_equal(greys.get()[0, ..., 0], grey(image))
        (overflowed, count, _), words, descriptors = (array.get()[0] for array in found)
        assert not overflowed
        _, rows = np.unique(words[:count, 0].view(np.uint32), return_index=True)

        keys, expected = cv2.SIFT_create(enable_precise_upscale=True).detectAndCompute(grey(image), None)
        x, y, sigma, angle = np.array([(*key.pt, key.size / 2, np.radians(key.angle)) for key in keys]).T
        places = np.column_stack([x, y, sigma * np.cos(angle), sigma * np.sin(angle)])
        alike, nearest = partners(places, words[rows][:, [1, 2, 3, 5]], 0.02)
        expected /= np.linalg.norm(expected, axis=1, keepdims=True)
        assert np.linalg.norm(expected - descriptors[rows][nearest], axis=1)[alike].max() < 0.02


@pytest.mark.parametrize(
    "region", [Region(0, 213, 70, 11, 40), Region(1, 90, 61, 20, 9), Region(0, 81, 50, 60, 50, doubled=True)]
)
def test_regions_pair_as_on_the_cpu(cuda, region):
    image, matcher = grey(photograph("exit", (241, 163))), verifiers("robust")[0].samples[0].matcher
    pixels = cuda.asarray(image[None, ..., None])
    host, device = HostFrame(image), sift.DeviceFrame(pixels)
    # OpenCV builds differ in how they round an enlargement.
    assert_alike(
        host.pairs(matcher, (region,)), device.pairs(matcher, (region,)), 0.2 if region.doubled else 0.02
    )


def test_of_equal_features_the_first_wins_and_the_other_is_a_rival(cuda):
    image = grey(photograph("exit", (100, 70)))
    features = sift_features.octave_features(image)
    elsewhere = features._replace(points=features.points + 500)
    matcher = Matcher(sift_features.join([features, *[elsewhere] * 20]), merge_twins=True)
    _, pairs = next(sift.first_looks(image[None, ..., None], matcher, (Region(0, 100, 70),)))
    assert pairs.sample_points.max() < 100 and len(pairs.ratios) > 20
    np.testing.assert_allclose(pairs.ratios, 1)


@profiles
def test_verdicts_equal_the_cpus(cuda, is_emulated, profile):
    cpu, gpu = verifiers(profile)
    size = (640, 480) if not is_emulated else (280, 200) if profile == "robust" else (148, 111)
    for seed in range(1 if is_emulated else 6):
        names = "exit", "exit_word_1", "wall_concrete"
        frames = np.stack([photograph(name, size, roll=10 + 50 * seed, seed=seed) for name in names])
        if profile == "paper":
            frames[2] = cv2.resize(picture("wall_concrete"), size)
        expected, actual = cpu.verify(frames), gpu.verify(cuda.asarray(frames) if seed % 2 == 0 else frames)
        assert [(m.found, m.identical) for m in actual] == [(m.found, m.identical) for m in expected]
        assert [m.found for m in actual] == [True, True, False] and actual[0].identical
        np.testing.assert_allclose(actual[0].outline, expected[0].outline, atol=0.5)


def test_a_small_sign_is_found_by_a_thorough_search(cuda, is_emulated):
    frame = photograph("exit", (120, 90), 0.55) if is_emulated else photograph("exit", (4000, 3000), 0.06)
    expected, actual = (
        SiftVerifier(picture("exit"), device=d, thorough=True).verify(frame) for d in ("cpu", "cuda")
    )
    assert actual.found and actual.identical == expected.identical
    np.testing.assert_allclose(actual.outline, expected.outline, atol=1)


def test_a_large_frame_is_reduced_as_on_the_cpu(cuda, is_emulated, monkeypatch):
    if is_emulated:
        monkeypatch.setattr(sift_features, "FULL_FRAME_PIXELS", 17_000)
    frame = photograph("exit", (301, 203) if is_emulated else (4000, 3000))
    assert_alike(*(verifier.pairs(frame) for verifier in verifiers("paper")), tolerance=1)


@profiles
def test_batches_pickles_and_short_lists_change_no_bit(cuda, is_emulated, profile, monkeypatch):
    cpu, gpu = verifiers(profile)
    size = (100, 70) if is_emulated else (640, 480)
    frames = np.stack([photograph("exit", size, seed=seed) for seed in range(2)])
    singles = [gpu.pairs(frame) for frame in frames]
    assert_alike(cpu.pairs(frames[0]), singles[0])
    np.testing.assert_equal(gpu.pairs(cuda.asarray(frames)), singles)
    monkeypatch.setattr(sift_launches, "EXTREMA_PER_TILE", 16)
    monkeypatch.setattr(sift_launches, "PIXELS_PER_KEYPOINT", 600)
    monkeypatch.setattr(sift, "GRAPH_FLOATS", 0)
    rooms, extract = [], sift.extract
    monkeypatch.setattr(sift, "extract", lambda *given: rooms.append(given[-1]) or extract(*given))
    np.testing.assert_equal(pickle.loads(pickle.dumps(gpu)).pairs(cuda.asarray(grey(frames[1]))), singles[1])
    assert max(rooms) > 1


@profiles
def test_odd_images_give_an_empty_match(cuda, profile):
    cpu, gpu = verifiers(profile)
    for shape in [(1, 1), (1, 300), (70, 6), (9, 10)]:
        image = np.random.default_rng(0).random(shape, np.float32)
        assert gpu.verify(cuda.asarray(image)).homography is None
    with pytest.raises(InputError, match="on the GPU"):
        cpu.verify(cuda.asarray(grey(picture("exit"))))
