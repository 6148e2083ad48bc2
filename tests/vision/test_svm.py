import numpy as np
import pytest
from scipy import special
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from fovsim.vision.recognition import svm

CLASSES = np.arange(45) % 3
POINTS = np.random.default_rng(0).normal(size=(45, 4)) + CLASSES[:, None]
KERNEL, TARGETS, GROUPS = rbf_kernel(POINTS), CLASSES[:, None] == np.arange(3), np.arange(45) // 9


def test_least_squares_held_out_margins_equal_refitting():
    reference = KernelRidge(alpha=svm.RIDGE, kernel="rbf")
    expected = cross_val_predict(reference, POINTS, 1.0 * TARGETS, groups=GROUPS, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(svm.least_squares_svm(KERNEL, TARGETS, GROUPS).held_out, expected, atol=1e-8)


def test_hinge_margins_equal_scikit_learns():
    reference = OneVsRestClassifier(SVC(C=svm.HINGE_C, gamma="auto"))
    coefficients, intercepts, held_out = svm.hinge_svm(KERNEL, TARGETS, GROUPS)
    expected = reference.fit(POINTS, CLASSES).decision_function(POINTS)
    np.testing.assert_allclose(KERNEL @ coefficients + intercepts, expected, atol=0.01)
    folds = {"groups": GROUPS, "cv": LeaveOneGroupOut(), "method": "decision_function"}
    np.testing.assert_allclose(held_out, cross_val_predict(reference, POINTS, CLASSES, **folds), atol=0.01)


def test_calibration_recovers_the_true_curve():
    rng = np.random.default_rng(0)
    margins = rng.normal(0, 0.5, (6000, 3))
    drawn = rng.multinomial(1, special.softmax(4 * margins, axis=1)) > 0
    assert svm.fit_softmax(margins, drawn)[0] == pytest.approx(4, abs=0.2)
    drawn = rng.random(margins.shape) < special.expit(3 * margins - 1)
    np.testing.assert_allclose(svm.fit_sigmoids(margins, drawn), [[3] * 3, [-1] * 3], atol=0.25)
