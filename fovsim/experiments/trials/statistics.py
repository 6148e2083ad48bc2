"""Estimates with 95% intervals. The episode is the unit throughout, since one room's targets share a fate."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

_Z = 1.959964


class Estimate(NamedTuple):
    """The value is None without data, and the bounds are None without enough of it."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def mean(values: ArrayLike, least: float = -math.inf) -> Estimate:
    """Student's t, cut off at `least`."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return Estimate(*values.tolist())
    centre = float(values.mean())
    half = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values)))
    return Estimate(centre, max(centre - half, least), centre + half)


def mean_count(counts: ArrayLike) -> Estimate:
    """For events that may be rare. If none occurred, the upper bound is Poisson's."""
    counts = np.asarray(counts, float)
    if len(counts) and not counts.any():
        return Estimate(0.0, 0.0, _poisson_bound(len(counts)))
    return mean(counts, least=0)


def share(hits: ArrayLike, chances: ArrayLike) -> Estimate:
    """Σhits / Σchances over episodes, with Wilson's interval on the effective sample size p(1 − p)/Var(p).

    That size lies between the episodes and the chances. At 0% and 100% it is the episodes, the safe end.
    """
    hits, chances = np.asarray(hits, float), np.asarray(chances, float)
    hits, chances = hits[chances > 0], chances[chances > 0]
    if not len(chances):
        return Estimate()
    p, size = hits.sum() / chances.sum(), float(len(chances))
    if 0 < p < 1 and size > 1:
        variance = _residuals(hits, chances).var(ddof=1) / size
        variance *= (stdtrit(size - 1, 0.975) / _Z) ** 2  # a spread from few episodes is itself unsure
        size = float(np.clip(p * (1 - p) / max(variance, 1e-12), size, chances.sum()))
    centre = p + _Z**2 / (2 * size)
    half = _Z * math.sqrt(p * (1 - p) / size + _Z**2 / (4 * size**2))
    low, high = (float(bound / (1 + _Z**2 / size)) for bound in (centre - half, centre + half))
    return Estimate(float(p), low if p > 0 else 0.0, high if p < 1 else 1.0)


def share_difference(first: np.ndarray, second: np.ndarray) -> Estimate:
    """First minus second. Each is (2, episodes): the hits and the chances, on the same seeds.

    If all n episodes differ alike, up to 1 − 0.025^(1/n) of unseen ones may still differ by anything.
    """
    if not (first[1].sum() and second[1].sum()):
        return Estimate()
    difference = first[0].sum() / first[1].sum() - second[0].sum() / second[1].sum()
    value, low, high = mean(difference + _residuals(*first) - _residuals(*second), least=-1)
    if value is None or low is None or high is None:
        return Estimate(value)
    if high - low < 1e-9:
        unseen = 1 - 0.025 ** (1 / first.shape[1])
        low, high = value - unseen * (1 + value), value + unseen * (1 - value)
    return Estimate(value, low, min(high, 1.0))


def count_difference(first: np.ndarray, second: np.ndarray) -> Estimate:
    """First minus second, on the same seeds. If they never differ, each bound is Poisson's."""
    if len(first) and (first == second).all():
        bound = _poisson_bound(len(first))
        return Estimate(0.0, -bound, bound)
    return mean(first - second)


def _poisson_bound(episodes: int) -> float:
    return -math.log(0.025) / episodes


def _residuals(hits: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Each episode's part in the error of the pooled share, to first order."""
    return (hits - chances * hits.sum() / chances.sum()) / chances.mean()
