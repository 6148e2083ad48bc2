import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from fovsim.inputs.errors import InputError
from fovsim.vision.saliency_metrics import auc_judd, nss, relative_points, shuffled_auc

LAST = np.array([[0, 0, 0, 1]])


def test_a_constant_map_scores_chance():
    flat = np.full((1, 4), 0.3)
    assert auc_judd(flat, LAST) == 0.5
    assert nss(flat, LAST) == 0
    assert shuffled_auc(flat, LAST, [relative_points(1 - LAST)]) == 0.5


def test_a_perfect_map():
    assert auc_judd(LAST, LAST) == 1
    assert nss(LAST, LAST) == pytest.approx(3**0.5)


def test_areas_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    saliency = rng.integers(0, 20, (60, 80)) / 20
    fixated, elsewhere = rng.random((60, 80)) < saliency / 3 + 0.1, rng.random((60, 80)) < 0.1
    assert auc_judd(saliency, fixated) == pytest.approx(roc_auc_score(fixated.ravel(), saliency.ravel()))
    labels = np.repeat([1, 0], [fixated.sum(), elsewhere.sum()])
    expected = roc_auc_score(labels, np.r_[saliency[fixated], saliency[elsewhere]])
    assert shuffled_auc(saliency, fixated, [relative_points(elsewhere)]) == pytest.approx(expected)


@pytest.mark.parametrize("fixated", [np.zeros((1, 4)), np.ones((1, 4)), LAST.T])
def test_unusable_fixations_are_refused(fixated):
    with pytest.raises(InputError):
        auc_judd(LAST, fixated)
