import cv2
import numpy as np
import pytest
from scipy import ndimage

from fovsim.inputs.errors import InputError
from fovsim.vision import IttiKoch
from fovsim.vision.itti_koch import cpu
from fovsim.vision.saliency_map import peak
from fovsim.vision.weights import GROUPS, KalmanWeights

PROFILES = ["robust", "paper"]
PATCHES = {
    (120, 120): (0, 160, 60),
    (320, 120): (20, 40, 220),
    (520, 152): (240, 230, 20),
    (200, 344): (255, 255, 255),
    (440, 344): (0, 0, 0),
}


def bar_array(odd_in, seed):
    """A jittered 7×5 array of 41×11 px bars, and the centre of the odd one."""
    rng = np.random.default_rng(seed)
    colours = {"colour": [(0, 200, 0), (200, 0, 0)], "brightness": [110, 255], "orientation": [220, 220]}
    image = np.full((480, 640, 3), 40, np.uint8)
    centres = np.argwhere(np.ones((7, 5))) * 80 + 80 + rng.integers(-8, 9, (35, 2))
    odd = rng.integers(35)
    for index, (x, y) in enumerate(centres):
        dx, dy = (5, 20) if index == odd and odd_in == "orientation" else (20, 5)
        image[y - dy : y + dy + 1, x - dx : x + dx + 1] = colours[odd_in][int(index == odd)]
    return image, centres[odd]


def patches_on_grey(patches):
    image = np.full((480, 640, 3), 128, np.uint8)
    for (x, y), colour in patches.items():
        image[y - 8 : y + 8, x - 12 : x + 12] = colour
    return image


def blobs(coarse):
    return ndimage.label(coarse >= 0.35, np.ones((3, 3)))


def plain_halve(plane):
    for axis in (0, 1):
        plane = ndimage.correlate1d(plane, np.array([1, 5, 10, 10, 5, 1]) / 32, axis, origin=-1)
    return plane[::2, ::2]


def plain_gabor(plane, degrees):
    y, x = np.mgrid[-4:5, -4:5]
    across = x * np.sin(np.radians(degrees)) + y * np.cos(np.radians(degrees))
    wave = np.exp(-(x**2 + y**2) / (2 * (7 / 3) ** 2) + 2j * np.pi * across / 7)
    kernels = (part - part.mean() for part in (wave.real, wave.imag))
    return sum(abs(ndimage.correlate(plane, kernel / np.linalg.norm(kernel))) for kernel in kernels)


def plain_normalise(plane):
    plane = (plane - plane.min()) / np.ptp(plane)
    peaks = np.sort(plane[(plane == ndimage.maximum_filter(plane, 3)) & (plane >= 0.1)])[:-1]
    return plane * (1 - (peaks.mean() if len(peaks) else 0)) ** 2


def plain_feature_maps(image):
    """The published model in float64, with none of the shortcuts."""
    r, g, b = np.moveaxis(image / 255, 2, 0)
    divisor = np.where(image.max(axis=2) < 25.5, np.inf, image.max(axis=2) / 255)
    pyramids = [[(r + g + b) / 3], [(r - g) / divisor], [(b - np.minimum(r, g)) / divisor]]
    for pyramid in pyramids:
        for _ in range(8):
            pyramid.append(plain_halve(pyramid[-1]))
    for degrees in (0, 45, 90, 135):
        pyramids.append({level: plain_gabor(pyramids[0][level], degrees) for level in range(2, 9)})
    fade = np.outer(*(np.r_[1 / 3, 2 / 3, np.ones(n - 4), 2 / 3, 1 / 3] for n in (30, 40)))
    for pyramid in pyramids:
        for c, s in [(2, 5), (2, 6), (3, 6), (3, 7), (4, 7), (4, 8)]:
            places = (np.indices(pyramid[c].shape) + 0.5) / 2 ** (s - c) - 0.5
            contrast = abs(pyramid[c] - ndimage.map_coordinates(pyramid[s], places, order=1, mode="nearest"))
            for _ in range(4 - c):
                contrast = plain_halve(contrast)
            yield plain_normalise(contrast * fade)


def test_paper_profile_matches_a_plain_implementation():
    rng = np.random.default_rng(0)
    image = cv2.resize(rng.integers(0, 200, (24, 32, 3), np.uint8), (640, 480))
    image += rng.integers(0, 20, image.shape, np.uint8)
    weights = rng.random(45) * 2
    maps = np.array(list(plain_feature_maps(image)))
    sums = (maps * weights[3:, None, None]).reshape(7, 6, 30, 40).sum(axis=1)
    orientation = sum(weights[21:].reshape(4, 6)[i].mean() * plain_normalise(sums[3 + i]) for i in range(4))
    conspicuity = [plain_normalise(plane) for plane in (sums[0], sums[1] + sums[2], orientation)]
    expected = np.tensordot(weights[:3], conspicuity, 1)

    model = IttiKoch("paper")
    features = model.features(image)
    np.testing.assert_allclose(features.feature_maps, maps, atol=1e-4)
    np.testing.assert_allclose(model.combine(features, weights), expected / expected.max(), atol=1e-3)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("iterative", [False, True])
@pytest.mark.parametrize("colour", [0, 255, (9, 200, 77)])
def test_a_uniform_image_gives_zeros(profile, iterative, colour):
    assert not IttiKoch(profile, iterative=iterative)(np.full((480, 640, 3), colour, np.uint8)).any()


# Under `paper`, |RG| is nearly the same for red and green, so that pair does not pop out reliably.
@pytest.mark.parametrize(
    ("profile", "odd_in"),
    [
        ("robust", "colour"),
        *((profile, odd) for profile in PROFILES for odd in ("brightness", "orientation")),
    ],
)
def test_the_odd_bar_pops_out(profile, odd_in):
    for seed in range(20):
        image, odd = bar_array(odd_in, seed)
        assert np.hypot(*(peak(IttiKoch(profile)(image)) - odd)) <= 16


@pytest.mark.parametrize(("heights", "factor"), [((1, 0.5, 0.3), 0.36), ((1, 1, 1), 0), ((1, 0.05, 0), 1)])
def test_normalisation_rewards_a_lone_peak(heights, factor):
    maps = np.zeros((1, 30, 40), np.float32)
    maps[0, 0, 39], maps[0, 10:13, 10:12], maps[0, 1, 0] = heights  # borders and a plateau
    np.testing.assert_allclose(IttiKoch().normalise(7 * maps), factor * maps, atol=1e-6)


def test_iterative_normalisation_leaves_only_the_strong_peak():
    maps = np.random.default_rng(0).random((1, 30, 40), np.float32) * 0.3
    maps[0, 12, 20] = 1
    assert np.argwhere(IttiKoch(iterative=True).normalise(maps)[0] > 0.01).tolist() == [[12, 20]]


@pytest.mark.parametrize(("channel", "line"), list(enumerate([(1, 0), (1, -1), (0, 1), (1, 1)], start=3)))
def test_orientations_are_those_of_lines_anticlockwise_on_screen(channel, line):
    plane = np.zeros((41, 41), np.float32)
    cv2.line(plane, (20 - 15 * line[0], 20 - 15 * line[1]), (20 + 15 * line[0], 20 + 15 * line[1]), 1)
    assert 3 + cpu.with_orientations(np.stack([plane] * 3))[3:, 20, 20].argmax() == channel


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("zoom", [0.5, 1, 3.3])
def test_the_centroid_locates_a_small_sign_at_any_resolution(profile, zoom):
    model = IttiKoch(profile)
    for place in np.random.default_rng(0).integers(100, 380, (5, 2)):
        image = cv2.resize(patches_on_grey({tuple(place): (0, 160, 60)}), None, fx=zoom, fy=zoom)
        coarse = model.combine(model.features(image))
        centroid = (np.array(ndimage.center_of_mass(coarse * (coarse >= 0.35)))[::-1] + 0.5) * 16
        assert np.hypot(*(centroid - place)) < 4


@pytest.mark.parametrize("profile", PROFILES)
def test_learning_green_ranks_it_first_and_shortens_the_list(profile):
    model, weights = IttiKoch(profile), KalmanWeights()
    features = model.features(patches_on_grey(PATCHES))
    labels, count = blobs(model.combine(features))
    assert labels[7, 7]
    measurement = model.measure(features, labels == labels[7, 7])
    assert [measurement[group].sum() for group in GROUPS.values()] == pytest.approx([3, 6, 12, 24])
    weights.update(measurement)
    adapted = model.combine(features, weights.values)
    assert peak(adapted) == (7, 7)
    assert blobs(adapted)[1] < count


def test_weights_can_prefer_an_orientation():
    image = np.zeros((480, 640), np.uint8)
    image[227:238, 148:189] = image[212:253, 451:462] = 255
    model = IttiKoch()
    for first_map, place in ((21, (10, 14)), (33, (28, 14))):
        weights = np.r_[0, 0, 3, np.ones(18), np.full(24, 0.1)]
        weights[first_map : first_map + 6] = 3.7
        assert peak(model.combine(model.features(image), weights)) == place


def test_groups_without_evidence_measure_nan():
    model = IttiKoch()
    features = model.features(patches_on_grey({(120, 120): 255}))
    measurement = model.measure(features, model.combine(features) > 0.5)
    assert np.flatnonzero(np.isnan(measurement)).tolist() == list(range(9, 21))
    assert np.isnan(model.measure(features, np.zeros(features.shape, bool))).all()


def test_unit_weights_are_the_default_and_bad_arguments_are_refused():
    model = IttiKoch()
    features = model.features(patches_on_grey(PATCHES))
    np.testing.assert_allclose(model.combine(features), model.combine(features, np.ones(45)), atol=1e-6)
    with pytest.raises(InputError, match="45"):
        model.combine(features, [1, 1, 1])
    with pytest.raises(InputError, match=r"\(30, 40\)"):
        model.measure(features, np.ones((480, 640), bool))


@pytest.mark.parametrize("iterative", [False, True])
def test_a_batch_gives_what_its_frames_give(iterative):
    model, weights = IttiKoch(centre_prior=True, iterative=iterative), np.arange(45)
    images = np.stack([patches_on_grey(PATCHES), bar_array("colour", 0)[0]])[:, 10:, 30:]
    features = model.features(images)
    combined = model.combine(features, weights)
    measurements = model.measure(features, combined > 0.5)
    for index, image in enumerate(images):
        alone = model.features(image)
        np.testing.assert_array_equal(model(images)[index], model(image))
        np.testing.assert_array_equal(combined[index], model.combine(alone, weights))
        np.testing.assert_allclose(measurements[index], model.measure(alone, combined[index] > 0.5))
    for unusable in (images[:0], images[..., 0], [images[0], images[1, 1:]]):
        with pytest.raises(InputError, match="batch"):
            model(unusable)
