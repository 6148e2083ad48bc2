import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import entropy

from fovsim.inputs.errors import InputError
from fovsim.vision import STC
from fovsim.vision.rate_control import MAX_TEMPLATES, MIN_TEMPLATES, RateControl
from fovsim.vision.saliency_map import peak
from fovsim.vision.stc import cpu


def disc_on_grey(colour, centre, noise=0.0):
    image = cv2.circle(np.full((480, 640, 3), 128, np.uint8), centre, 40, colour, -1)
    return (
        (image + np.random.default_rng(0).normal(0, 255 * noise, image.shape)).clip(0, 255).astype(np.uint8)
    )


@given(count=st.integers(1, 200), samples=st.sampled_from([16, 64]), offset=st.sampled_from([0, 1]))
def test_collation_sums_the_symmetric_score_of_every_pair(count, samples, offset):
    rng = np.random.default_rng(count)
    templates, gains = rng.random((count, 3, samples), np.float32), rng.random(count)
    positions = rng.random((count, 2)) * (0.8, 0.6)
    light, a, b = (cdist(templates[:, channel], templates[:, channel]) for channel in range(3))
    apart = cdist(positions, positions)
    weight = (1 - apart) * (apart <= 0.5)
    pairs = ((light + offset) * (a + b + offset) - offset) * weight * np.outer(gains, gains)
    sums = cpu.collate(templates, positions, gains, offset)
    np.testing.assert_allclose(sums, [pairs.sum(axis=1), weight.sum(axis=0)], rtol=1e-4)


def test_identical_templates_score_zero():
    templates = np.tile(np.random.default_rng(0).random((1, 3, 64), np.float32) * 100, (70, 1, 1))
    assert not cpu.collate(templates, np.zeros((70, 2)), np.ones(70), 1)[0].any()


@pytest.mark.parametrize("samples", [4, 6, 12])
def test_templates_and_entropies_match_plain_slices(samples):
    lab = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    corners = np.array([(0, 0), (28, 18), (5, 11)])
    templates, bits = cpu.cut_templates(lab, corners, 12, samples), cpu.entropies(lab, corners, 12)
    for index, (x, y) in enumerate(corners):
        square = lab[y : y + 12, x : x + 12]
        means = square.reshape(samples, 12 // samples, samples, -1, 3).mean(axis=(1, 3)) * (100 / 255, 1, 1)
        np.testing.assert_allclose(templates[index], means.reshape(-1, 3).T, rtol=1e-5)
        histogram = np.histogram(square[..., 0], 32, (0, 256))[0]
        assert bits[index] == pytest.approx(entropy(histogram, base=2), rel=1e-5)


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_a_red_disc_is_found_in_nine_runs_of_ten(profile):
    image = disc_on_grey((255, 0, 0), (430, 170), noise=0.03)
    peaks = np.array([peak(STC(seed, profile, templates=100)(image)) for seed in range(50)])
    assert (np.hypot(*(peaks - (430, 170)).T) <= 60).mean() >= 0.9


def test_a_grey_disc_is_invisible_to_the_paper_and_found_by_robust():
    image = disc_on_grey((200, 200, 200), (150, 330))
    assert not STC(profile="paper")(image).any()
    assert np.hypot(*np.subtract(peak(STC()(image)), (150, 330))) <= 60


@pytest.mark.parametrize("colour", [0, 255, (9, 200, 77)])
def test_a_uniform_image_gives_zeros(colour):
    assert not STC()(np.full((480, 640, 3), colour, np.uint8)).any()


def test_only_the_paper_profile_favours_the_centre_of_even_texture():
    image = cv2.resize(np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8), (640, 480))
    paper, robust = (STC(0, profile, templates=500)(image) for profile in ("paper", "robust"))
    assert paper[180:300, 240:400].mean() > 1.5 * paper[:120, :160].mean()
    assert robust[180:300, 240:400].mean() == pytest.approx(robust[:120, :160].mean(), rel=0.15)


def test_a_seed_repeats_on_every_call_and_no_seed_does_not():
    image = disc_on_grey((255, 0, 0), (430, 170), noise=0.03)
    seeded, unseeded = STC(seed=3), STC(seed=None)
    first = seeded(image)
    seeded(image[::-1])
    assert (seeded(image) == first).all()
    assert (STC(seed=4)(image) != first).any()
    assert (unseeded(image) != unseeded(image)).any()


def test_a_batch_gives_each_frame_its_own_map():
    images = np.stack([disc_on_grey((255, 0, 0), centre) for centre in [(430, 170), (100, 300)]])
    np.testing.assert_array_equal(STC()(images), [STC()(image) for image in images])


def test_four_times_too_fast_doubles_the_templates():
    control = RateControl(rate=15, templates=200)
    control.update(1 / 60)
    assert control.templates == 400


@pytest.mark.parametrize("power", [1, 2, 3])
def test_the_rate_returns_after_the_load_changes(power):
    ticks = []

    def clock():
        ticks.append(load * (model.templates / 200) ** power / 15)
        return 0 if len(ticks) % 2 else ticks[-1]

    model = STC(rate=15, templates=50, clock=clock)
    for load in (1, 3, 0.5):
        for _ in range(12):
            model(np.zeros((480, 640, 3), np.uint8))
        assert 1 / ticks[-1] == pytest.approx(15, rel=0.05)
        assert model.templates == pytest.approx(200 / load ** (1 / power), rel=0.05)


def test_the_mean_rate_holds_when_frame_times_jitter():
    control, total = RateControl(rate=30, templates=200), 0
    for slowdown in np.random.default_rng(0).choice([1, 2], 1000):
        seconds = slowdown * (control.templates / 200) ** 2 / 30
        control.update(seconds)
        total += seconds
    assert 1000 / total == pytest.approx(30, rel=0.02)


@pytest.mark.parametrize(("seconds", "step", "limit"), [(9, 0.5, MIN_TEMPLATES), (0, 2, MAX_TEMPLATES)])
def test_steps_are_limited_and_an_unreachable_rate_is_flagged(seconds, step, limit):
    control = RateControl(rate=30, templates=200)
    control.update(seconds)
    assert (control.templates, control.reachable) == (200 * step, True)
    for _ in range(10):
        control.update(seconds)
    assert (control.templates, control.reachable) == (limit, False)


@pytest.mark.parametrize(
    "option",
    [
        {"templates": 0},
        {"templates": 10**9},
        {"templates": 99.5},
        {"rate": 0},
        {"rate": np.nan},
        {"seed": -1},
    ],
)
def test_bad_options_are_refused_by_name(option):
    with pytest.raises(InputError, match=next(iter(option))):
        STC(**option)
