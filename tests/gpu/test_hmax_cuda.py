import pickle
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import Recognizer, segment
from fovsim.vision.core.arrays import resize
from fovsim.vision.hmax import cpu, layers
from fovsim.vision.hmax import cuda as gpu
from fovsim.vision.hmax.cells import Grid
from fovsim.vision.hmax.model import PRESETS, learn_dictionary
from fovsim.vision.recognition.features import ObjectFeatures

POSTERS = Path(__file__).parents[2] / "assets" / "posters"
NAMES = ["landscape_1", "chart_1", "event_1"]


def picture(name="landscape_1", size=(160, 120)):
    return cv2.resize(read_image(POSTERS / f"{name}.jpg"), size, interpolation=cv2.INTER_AREA)


def disc(radius, centre=(80, 60)):
    return cv2.circle(np.zeros((120, 160), np.uint8), centre, radius, 1, -1).view(bool)


@pytest.mark.parametrize("oriented", [False, True])
def test_s1_matches_at_odd_sizes_and_where_the_filter_outgrows_the_picture(cuda, is_emulated, oriented):
    scales = (0, 5, 15) if is_emulated else tuple(range(16))
    for size in [(35, 70), (5, 3)] + ([] if is_emulated else [(640, 480)]):
        greys = np.stack([picture(name, size)[..., 1] / np.float32(255) + 0.03 for name in NAMES[:2]])
        found = gpu.s1(cuda.asarray(greys), scales, oriented).get()
        for frame, index in np.ndindex(2, len(scales)):
            grey, scale = greys[frame], scales[index]
            expected = layers.oriented_s1(grey, scale) if oriented else [layers.round_s1(grey, scale)]
            np.testing.assert_allclose(found[frame, index], np.dstack(expected), atol=2e-5)


@pytest.mark.parametrize("radius", [0, 4, 25, 200])
def test_the_same_places_are_sampled(cuda, radius):
    grid, cover = Grid((120, 160), (0, 1, 6)), disc(radius)[..., None] * np.float32(radius > 0)
    inside = gpu.pooled_means(cuda.asarray(cover), grid)[:, 0]
    expected = cpu.choose_places(cpu.pooled_means(cover, grid)[:, 0], grid, 4, 100, 0.7).tolist()
    found = gpu.choose_places(inside, grid, 4, 100, 0.7).get().tolist()
    assert found == expected + [-1] * (100 - len(expected))


@pytest.mark.parametrize(
    ("name", "rejection"),
    [("classic", "range"), ("modified", "range"), ("modified", "entropy"), ("colour", "none")],
)
def test_c2_matches_for_a_batch_and_for_one_view(cuda, is_emulated, name, rejection):
    hmax = replace(PRESETS[name], rejection=rejection)
    if is_emulated:
        hmax = replace(hmax, size=(48, 40), bands=(0, 1), sides=(2, 8), prototypes_per_side=70)
    features = ObjectFeatures("paper", hmax, masked=True)
    views = [
        features.view(picture(name), mask)
        for name, mask in zip(NAMES, [None, disc(40), disc(9)], strict=True)
    ]
    dictionary = learn_dictionary(hmax, features.bands(views), np.array([0, 0, 1]), np.random.default_rng(0))
    views.append(features.view(np.full((9, 9, 3), 77, np.uint8), None))
    expected = features.blocks(views, dictionary)["hmax"]
    for some in (np.s_[:], np.s_[:1], np.s_[1:2]):
        found = features.blocks(views[some], dictionary, "cuda")["hmax"]
        np.testing.assert_allclose(found, expected[some], atol=1e-3)


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_a_model_is_trained_and_used_on_either_device(cuda, is_emulated, profile, monkeypatch, tmp_path):
    if is_emulated:
        small = replace(PRESETS["modified"], size=(48, 40), bands=(0, 1), sides=(4,), prototypes_per_side=12)
        monkeypatch.setitem(PRESETS, "modified", small)
        monkeypatch.setitem(PRESETS, "colour", replace(small, name="colour", colour=True))
    images, labels = [np.roll(picture(name), shift, 1) for shift in (0, 3, 6) for name in NAMES], NAMES * 3
    masks = [disc(50)] * 8 + [None]
    on_cpu = Recognizer(profile).fit(images[:6], labels[:6], masks[:6])
    on_gpu = Recognizer(profile, "cuda").fit(cuda.asarray(np.stack(images[:6])), labels[:6], masks[:6])
    on_cpu.save(tmp_path / "cpu.npz")
    on_gpu.save(tmp_path / "gpu.npz")
    expected = on_cpu.recognize(images[6:], masks[6:])
    mixed = [images[6], *map(cuda.asarray, images[7:])], [cuda.asarray(masks[6]), *masks[7:]]
    loaded = Recognizer.load(tmp_path / "cpu.npz", "cuda").recognize(*mixed)
    np.testing.assert_allclose(loaded.probabilities, expected.probabilities, atol=1e-3)
    assert loaded.labels.tolist() == expected.labels.tolist()
    for model in (pickle.loads(pickle.dumps(on_gpu)), Recognizer.load(tmp_path / "gpu.npz")):
        assert model.predict(images[6:8], masks[6:8]).tolist() == NAMES[:2]
    with pytest.raises(InputError, match="device='cuda'"):
        on_cpu.predict(mixed[0])
    with pytest.raises(InputError, match="device='cuda'"):
        on_cpu.predict(images[6:], mixed[1])
    with pytest.raises(InputError, match="list of images"):
        on_gpu.predict(mixed[0][1])


@pytest.mark.parametrize(
    "size", [(1, 1), (30, 17), (48, 40), (60, 50), (61, 40), (144, 120), (192, 160), (401, 97)]
)
def test_views_are_resized_to_the_same_bytes(cuda, size):
    image = picture(size=size)
    np.testing.assert_array_equal(resize(cuda.asarray(image), (48, 40)).get(), resize(image, (48, 40)))


@pytest.mark.parametrize("colour", [(200, 30, 30), 128])
def test_segment_gives_a_cupy_mask_for_a_cupy_image(cuda, colour):
    image = np.where(disc(30)[..., None], colour, np.full((120, 160, 3), 128)).astype(np.uint8)
    expected = segment(image, (80, 60), "paper")
    assert expected.any() == (colour != 128)
    np.testing.assert_array_equal(segment(cuda.asarray(image), (80, 60), "paper", "cuda").get(), expected)
