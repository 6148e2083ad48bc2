"""Itti-Koch and the steps that the saliency models share, on the GPU against the CPU."""

import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import IttiKoch, saliency_map
from fovsim.vision.core import arrays
from fovsim.vision.core.arrays import as_frames

POSTERS = sorted((Path(__file__).parents[2] / "assets/posters").glob("*.jpg"))
PROFILES = ["robust", "paper"]


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("shape", [(1, 1), (2, 61, 83), (963, 1285), (3, 9001), (4003, 2)])
def test_the_working_size_has_the_same_pixels(cuda, shape):
    image = noise(*shape, 3)
    working = saliency_map.to_working_size(cuda.asarray(image))
    np.testing.assert_array_equal(working.get(), saliency_map.to_working_size(image))


@pytest.mark.parametrize(("shape", "sigma"), [((30, 40), 1.5), ((2, 2, 5, 300), 30), ((1, 1), 0.1)])
def test_blur(cuda, shape, sigma):
    maps = noise(*shape) / np.float32(255)
    blurred = saliency_map.blur(cuda.asarray(maps), sigma)
    np.testing.assert_allclose(blurred.get(), saliency_map.blur(maps, sigma), atol=1e-5)


@pytest.mark.parametrize("with_prior", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (15, 20), (97, 131)])
def test_each_map_of_a_batch_is_scaled_alone_on_the_way_to_full_size(cuda, shape, with_prior):
    maps = noise(3, 30, 40) * np.float32([1, 1e-3, 1e-9])[:, None, None]
    full = saliency_map.to_full_size(cuda.asarray(maps), shape, with_prior).get()
    np.testing.assert_allclose(
        full, [saliency_map.to_full_size(m, shape, with_prior) for m in maps], atol=1e-5
    )
    assert 0 <= full.min() <= full.max() <= 1


@pytest.mark.parametrize(
    "image",
    [noise(5, 7), noise(5, 7, 4), noise(2, 5, 7, 1), noise(5, 7, 3) / 255, noise(5, 7) * np.uint16(257)],
)
def test_any_kind_of_image_becomes_the_same_pixels(cuda, image):
    pixels = as_frames(cuda.asarray(image)[::-1], "cuda").pixels
    assert pixels.flags.c_contiguous
    np.testing.assert_array_equal(pixels.get(), as_frames(image[::-1]).pixels)


def test_unusable_device_images_are_refused(cuda):
    with pytest.raises(InputError, match="device='cuda'"):
        as_frames(cuda.asarray(noise(5, 7)), "cpu")
    with pytest.raises(InputError, match="Rescale"):
        as_frames(cuda.asarray(noise(5, 7) / 2), "cuda")
    with pytest.raises(InputError, match=r"\(2, 5, 7\)"):
        as_frames(cuda.asarray(noise(2, 5, 7)), "cuda")


def poster(index):
    return cv2.resize(read_image(POSTERS[index]), (640, 480))


def plateaus():
    """Long flat bars on a ramp, whose ridges tie to the last bit."""
    image = np.tile(np.linspace(60, 140, 640).astype(np.uint8)[:, None], (480, 1, 3))
    image[96:128], image[:, 400:416], image[256:400, 64:320] = (200, 30, 30), (20, 40, 220), 255
    return image


@pytest.mark.parametrize("profile", PROFILES)
def test_features_have_the_cpus_bits(cuda, is_emulated, profile):
    images = [plateaus(), poster(0)]
    if not is_emulated:
        images += [*map(read_image, POSTERS), noise(1, 1), noise(3, 9001, 3), noise(3000, 4000, 3)]
    for image in images:
        ours, expected = IttiKoch(profile, "cuda").features(image), IttiKoch(profile).features(image)
        np.testing.assert_array_equal(ours.feature_maps, expected.feature_maps)
        np.testing.assert_array_equal(ours.conspicuity, expected.conspicuity)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((480, 640), {"profile": "robust"}),
        ((333, 517), {"profile": "robust", "iterative": True}),
        ((900, 41), {"profile": "paper", "centre_prior": True}),
    ],
)
def test_maps_agree_and_are_of_the_images_kind(cuda, shape, options):
    image = cv2.resize(poster(20), shape[::-1])
    model = pickle.loads(pickle.dumps(IttiKoch(device="cuda", **options)))
    first, second = model(image), model(cuda.asarray(image)[::-1])
    assert isinstance(first, np.ndarray)
    assert first.max() > 0.5
    tolerance = 1e-4 if model.iterative else 0
    np.testing.assert_allclose(first, IttiKoch(**options)(image), atol=tolerance, rtol=0)
    np.testing.assert_allclose(second.get(), IttiKoch(**options)(image[::-1]), atol=1e-4)


def test_a_batch_in_chunks_equals_its_frames(cuda, is_emulated, monkeypatch):
    if is_emulated:
        monkeypatch.setattr(arrays, "_MOST_REPLAYED", 1)
        monkeypatch.setattr(arrays, "_MOST_AT_ONCE", 2)
    images = np.stack([poster(index % len(POSTERS))[::4, ::4] for index in range(3 if is_emulated else 300)])
    expected = [IttiKoch()(image) for image in images]
    np.testing.assert_allclose(IttiKoch(device="cuda")(cuda.asarray(images)).get(), expected, atol=1e-4)
    if not is_emulated:
        np.testing.assert_allclose(IttiKoch(device="cuda")(images), expected, atol=1e-4)


def test_new_weights_reuse_features_that_stay_on_the_device(cuda):
    images, rng = np.stack([plateaus(), poster(30)]), np.random.default_rng(0)
    model, reference = IttiKoch(device="cuda"), IttiKoch()
    features, expected = model.features(cuda.asarray(images)), reference.features(images)
    for weights in (None, rng.random(45), rng.random(45)):
        combined = reference.combine(expected, weights)
        np.testing.assert_array_equal(model.combine(features, weights).get(), combined)
        np.testing.assert_array_equal(model.combine(expected, weights), combined)
    region = combined > 0.5
    np.testing.assert_allclose(model.measure(features, region), reference.measure(expected, region))
    with pytest.raises(InputError, match="on the GPU"):
        reference.combine(features)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (70, 90)])
def test_normalisation_counts_a_plateau_once_on_any_grid(cuda, shape):
    maps = (noise(4, *shape) // 64).astype(np.float32)
    normalised = IttiKoch(device="cuda").normalise(cuda.asarray(maps))
    np.testing.assert_array_equal(normalised.get(), IttiKoch().normalise(maps))
