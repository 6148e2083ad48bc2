import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import STC
from fovsim.vision.stc import cpu
from fovsim.vision.stc import cuda as stc_gpu
from fovsim.vision.stc.peaks import find_peaks

POSTERS = Path(__file__).parents[2] / "assets" / "posters"


def picture(name="landscape_1", size=(640, 480)):
    return cv2.resize(read_image(POSTERS / f"{name}.jpg"), size, interpolation=cv2.INTER_AREA)


def peaks(saliency):
    return [peak[:2] for peak in find_peaks(saliency, (640, 480), 5)]


@pytest.mark.parametrize("halvings", [0, 1, 2])
def test_lab_matches_to_the_byte(cuda, halvings):
    images = np.random.default_rng(0).integers(0, 256, (2, 20, 28, 3), np.uint8)
    expected = [cpu.to_lab(image, halvings) for image in images]
    np.testing.assert_array_equal(stc_gpu.to_lab(cuda.asarray(images), halvings).get(), expected)


@pytest.mark.parametrize(("count", "samples"), [(1, 16), (64, 16), (65, 64), (200, 16)])
def test_collation_matches_across_tiles_and_at_the_cut_off(cuda, count, samples):
    rng = np.random.default_rng(count)
    templates, gains = rng.random((2, count, 3, samples), np.float32), rng.random((2, count), np.float32)
    positions = (rng.integers(0, (9, 7), (count, 2)) / 10).astype(np.float32)  # many lie exactly 0.5 apart
    sums = stc_gpu.collate(*map(cuda.asarray, (templates, positions, gains)), 1)
    for frame in range(2):
        expected = cpu.collate(templates[frame], positions, gains[frame], 1)
        np.testing.assert_allclose([each[frame].get() for each in sums], expected, rtol=1e-5)


def test_whitened_templates_have_the_stated_deviation_and_no_correlation(cuda):
    rng = np.random.default_rng(0)
    mixed = (100 + rng.normal(size=(2, 150, 48)) @ (4 * np.eye(48) + rng.random((48, 48)))).astype(np.float32)
    whitened = stc_gpu.whiten(cuda.asarray(mixed.reshape(2, 150, 3, 16)), 0, 0, 10).get().reshape(2, 150, 48)
    for rows in whitened:
        np.testing.assert_allclose(rows.T @ rows / 150, 100 * np.eye(48), atol=1e-3)


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_maps_and_peaks_match(cuda, is_emulated, profile):
    cases = [((640, 480), None), ((37, 91), 16)]
    if not is_emulated:
        cases += [((640, 480), 4000), ((4000, 3000), None), ((1, 1), 65), ((3000, 40), 1000)]
    for seed, (size, templates) in enumerate(cases):
        image, options = picture(size=size), {"centre_prior": seed % 2 == 1, "templates": templates}
        expected, found = (STC(seed, profile, device, **options)(image) for device in ("cpu", "cuda"))
        assert type(found) is np.ndarray and found.dtype == np.float32
        np.testing.assert_allclose(found, expected, atol=1e-3)
        if size == (640, 480):
            assert peaks(found) == peaks(expected)


def test_a_graph_serves_another_image_and_seed_and_stays_on_the_gpu(cuda, is_emulated):
    for seed, name in enumerate(["chart_1", "event_1"]):
        image, model = picture(name), pickle.loads(pickle.dumps(STC(seed, device="cuda", templates=70)))
        if is_emulated:
            cuda.launches.clear()
        found = model(cuda.asarray(image))
        assert not is_emulated or "download" not in cuda.launches
        np.testing.assert_allclose(found.get(), STC(seed, templates=70)(image), atol=1e-3)


def test_a_batch_in_chunks_matches_single_frames_and_a_blank_one_is_zero(cuda, monkeypatch):
    monkeypatch.setattr("fovsim.vision.stc.model.CHUNK_TEMPLATES", 2 * 40)
    images = np.stack([picture(), picture("chart_1"), np.full((480, 640, 3), 90, np.uint8)])
    found = STC(device="cuda", templates=40)(cuda.asarray(images)).get()
    np.testing.assert_allclose(found, [STC(templates=40)(image) for image in images], atol=1e-3)
    assert not found[2].any()


def test_rate_control_changes_the_count(cuda):
    times = iter([0, 1 / 60])
    model = STC(device="cuda", templates=20, rate=15, clock=lambda: next(times))
    np.testing.assert_allclose(model(picture()), STC(templates=20)(picture()), atol=1e-3)
    assert model.templates == 40


def test_the_cpu_model_refuses_an_image_on_the_gpu(cuda):
    with pytest.raises(InputError, match="device='cuda'"):
        STC()(cuda.asarray(picture()))
