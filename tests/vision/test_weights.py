import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fovsim.inputs.errors import InputError
from fovsim.vision.weights import GROUPS, NAMES, KalmanWeights, LatestWeights, contributions

PURE_COLOUR = np.r_[0, 3, 0, np.ones(42)]


def test_groups_cover_the_45_names_in_order():
    assert len(set(NAMES)) == 45
    assert [name for group in GROUPS.values() for name in NAMES[group]] == list(NAMES)
    assert all(name.startswith(("FM-RG", "FM-BY")) for name in NAMES[GROUPS["colour"]])


@pytest.mark.parametrize("strategy", [LatestWeights, KalmanWeights])
@given(seed=st.integers(0, 2**32))
def test_any_updates_keep_the_group_sums(strategy, seed):
    rng, weights = np.random.default_rng(seed), strategy()
    for _ in range(8):
        weights.update(contributions(rng.random(45) * (rng.random(45) < 0.3)))
        assert [weights.values[group].sum() for group in GROUPS.values()] == pytest.approx([3, 6, 12, 24])
        assert weights.values.min() >= 0


def test_kalman_gives_the_papers_colour_weight_and_then_settles():
    weights, history = KalmanWeights(), []
    for _ in range(4):
        weights.update(PURE_COLOUR)
        history.append(weights.values[1])
    assert history == pytest.approx([2.980218, 2.990535, 2.994163, 2.996065], abs=1e-6)
    for _ in range(60):
        weights.update(PURE_COLOUR)
    weights.update(np.r_[1, 2, 0, np.ones(42)])
    assert weights.values[0] == pytest.approx(0.2702, abs=1e-4)


def test_latest_takes_the_measurement_and_leaves_earlier_values_alone():
    weights = LatestWeights()
    before = weights.values
    weights.update(PURE_COLOUR)
    assert (weights.values == PURE_COLOUR).all()
    assert (before == 1).all()


def test_a_group_without_evidence_keeps_its_weights_and_its_uncertainty():
    weights = KalmanWeights()
    weights.update(contributions(np.r_[0, 0, 0, np.arange(42.0)]))
    assert (weights.values[:3] == 1).all()
    weights.update(PURE_COLOUR)
    assert weights.values[1] == pytest.approx(2.980218, abs=1e-6)


@pytest.mark.parametrize("measurement", [np.ones(3), -np.ones(45), np.full(45, np.inf)])
def test_bad_measurements_are_refused(measurement):
    with pytest.raises(InputError, match=r"[Ww]eights"):
        KalmanWeights().update(measurement)
