"""The modelled verifier. It reads ground truth, and answers at the rates of the real one.

Each rate is a logistic curve over `features`. `python -m benchmarks.modelled_verifier` writes rates.json.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

ANSWERS = ("confirmed", "found", "open")
"""The last two are fitted to the looks that were not confirmed. "open" asks for another look."""


class Verdicts(NamedTuple):
    confirmed: np.ndarray
    found: np.ndarray
    open: np.ndarray
    score: np.ndarray


def features(sightings: np.ndarray) -> np.ndarray:
    """A row each, from the shares that are visible and seen so far, the size, slant, blur and place."""
    visible, seen = sightings["visible"], sightings["seen"]
    size = np.log(sightings["size"].clip(8, 2000) / 250)
    slant, blur = 1 - np.cos(sightings["slant"]), np.log1p(sightings["blur"] * np.exp(-size))
    terms = (
        visible,
        visible**2,
        seen,
        np.log(1.02 - seen),
        size,
        size**2,
        visible * size,
        slant,
        blur,
        blur**2,
    )
    return np.column_stack([np.ones(len(sightings)), *terms, sightings["off_centre"].clip(0, 2)])


@cache
def _rates(examiner: str) -> tuple[np.ndarray, np.ndarray]:
    """The weights, as (look-alike or target, feature, answer), and the mean score of each outcome."""
    fitted = json.loads((files(__package__) / "rates.json").read_text())[examiner]
    weights = [[fitted[kind][answer] for answer in ANSWERS] for kind in ("look_alike", "target")]
    return np.swapaxes(weights, 1, 2), np.array(fitted["scores"])


def chances(examiner: str, sightings: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    """(n, 3): of each of `ANSWERS`."""
    logits = np.einsum("nf,nfa->na", features(sightings), _rates(examiner)[0][is_target.astype(int)])
    return (sightings["sign"] >= 0)[:, None] * (1 + np.tanh(logits / 2)) / 2


def judge(examiner: str, sightings: np.ndarray, is_target: np.ndarray, rng: np.random.Generator) -> Verdicts:
    draws = rng.random((len(sightings), 2))[:, [0, 1, 1]]  # a look that is open is seldom one without a find
    confirmed, found, is_open = (draws < chances(examiner, sightings, is_target)).T
    found = found | confirmed
    return Verdicts(confirmed, found, is_open & ~confirmed, _rates(examiner)[1][1 * found + confirmed])
