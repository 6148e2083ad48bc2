"""One-versus-rest SVMs on a given kernel matrix, with held-out margins and their calibration."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

HINGE_C = 10
RIDGE = 0.01
FOLDS = 5
SLOPE_BOUNDS = (1.0, 30.0)


class Solution(NamedTuple):
    """Margins are `kernel @ coefficients + intercepts`."""

    coefficients: np.ndarray
    """(n, classes)."""
    intercepts: np.ndarray
    held_out: np.ndarray
    """(n, classes): each training image's margins had its group been left out."""


def least_squares_svm(
    kernel: np.ndarray, targets: np.ndarray, groups: np.ndarray, ridge: float = RIDGE
) -> Solution:
    """Solve (K + λI)·α = targets, for bool `targets` (n, classes).

    Without an intercept, margins fade to 0 away from the training set. With H = (K + λI)⁻¹, leaving group g
    out gives exactly the margins targets_g − (H_gg)⁻¹·α_g, so nothing is refitted.
    """
    system = kernel.astype(float, order="F")
    system[np.diag_indices_from(system)] += ridge
    factor = linalg.cholesky(system, lower=True, overwrite_a=True, check_finite=False)
    coefficients = linalg.cho_solve((factor, True), targets.astype(float), check_finite=False)
    inverse_factor, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    held_out = targets.astype(float)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        columns = inverse_factor[:, members]
        held_out[members] -= np.linalg.solve(columns.T @ columns, coefficients[members])
    return Solution(coefficients, np.zeros(targets.shape[1]), held_out)


def hinge_svm(kernel: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> Solution:
    """The usual soft-margin SVM, with held-out margins from five folds of whole groups."""
    by_class = dict.fromkeys(groups[np.argsort(targets.argmax(axis=1), kind="stable")])
    fold_of = {group: place % FOLDS for place, group in enumerate(by_class)}
    folds = np.array([fold_of[group] for group in groups])
    held_out = np.empty(targets.shape)
    for fold in np.unique(folds):
        train, test = folds != fold, folds == fold
        coefficients, intercepts = _fit_hinge(kernel[np.ix_(train, train)], targets[train])
        held_out[test] = kernel[np.ix_(test, train)] @ coefficients + intercepts
    return Solution(*_fit_hinge(kernel, targets), held_out)


def _fit_hinge(kernel: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn import config_context  # slow to import, and naming does without it
    from sklearn.svm import SVC

    coefficients, intercepts = np.zeros(targets.shape), np.where(targets.any(axis=0), 1.0, -1.0)
    kernel = np.ascontiguousarray(kernel, float)
    for index in np.flatnonzero(targets.any(axis=0) & ~targets.all(axis=0)):  # a fold may lack a class
        with config_context(assume_finite=True):  # checking the whole kernel takes longer than the fit
            svm = SVC(C=HINGE_C, kernel="precomputed").fit(kernel, targets[:, index])
        coefficients[svm.support_, index], intercepts[index] = svm.dual_coef_[0], svm.intercept_[0]
    return coefficients, intercepts


def fit_sigmoids(margins: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Platt's slope and offset for each class, (2, classes). Slopes stay positive however few the images."""

    def fit(margin: np.ndarray, target: np.ndarray) -> np.ndarray:
        soft = np.where(target, 1 - 1 / (target.sum() + 2), 1 / ((~target).sum() + 2))

        def loss(line: np.ndarray) -> float:
            logits = line[0] * margin + line[1]
            return np.sum(np.logaddexp(0, logits) - soft * logits)

        return optimize.minimize(loss, [2.0, 0.0], bounds=[SLOPE_BOUNDS, (None, None)]).x

    return np.transpose([fit(*pair) for pair in zip(margins.T, targets.T, strict=True)])


def fit_softmax(margins: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """One slope for all classes and no offset, laid out as `fit_sigmoids`. A few images suffice to fit it."""
    count, classes = targets.shape
    soft = (count * targets + 1 / classes) / (count + 1)  # as if one image were wrong: none proves certainty

    def loss(slope: float) -> float:
        return -np.sum(soft * special.log_softmax(slope * margins, axis=1))

    return np.outer([optimize.minimize_scalar(loss, bounds=SLOPE_BOUNDS).x, 0], np.ones(classes))
