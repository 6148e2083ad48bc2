"""Itti-Koch and the steps that the saliency models share, on the GPU against the CPU."""

import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.vision import saliency_map
from fovsim.vision.frames import as_frames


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
    frames = as_frames(cuda.asarray(image)[::-1], "cuda")
    assert frames.pixels.flags.c_contiguous
    np.testing.assert_array_equal(frames.pixels.get(), as_frames(image[::-1]).pixels)


def test_unusable_device_images_are_refused(cuda):
    with pytest.raises(InputError, match="device='cuda'"):
        as_frames(cuda.asarray(noise(5, 7)), "cpu")
    with pytest.raises(InputError, match="Rescale"):
        as_frames(cuda.asarray(noise(5, 7) / 2), "cuda")
    with pytest.raises(InputError, match=r"\(2, 5, 7\)"):
        as_frames(cuda.asarray(noise(2, 5, 7)), "cuda")
