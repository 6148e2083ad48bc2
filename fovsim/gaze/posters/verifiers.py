"""The built-in verifier and users' own, all as a function from image to `Match`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.inputs.plugins import construct, find_plugin
from fovsim.vision.match import Match
from fovsim.vision.sift.verifier import SiftVerifier


@dataclass(frozen=True, eq=False)
class Verifier:
    judge: Callable[[np.ndarray], Any]

    def __call__(self, image: np.ndarray) -> Match:
        return _as_match(self.judge(image))


def make_verifier(choice: Any, sample: ImageSource | None, profile: str, device: str) -> Verifier:
    """From "sift", `module:name`, a class that takes the sample, an object with `verify`, or a function."""
    if isinstance(choice, str):
        choice = find_plugin("verifier", choice, {"sift": SiftVerifier})
    if isinstance(choice, type):
        if sample is None:
            raise InputError(
                "There is nothing to search for. Give a target image, or a scenario with a target."
            )
        choice = (
            SiftVerifier(sample, profile, device)
            if choice is SiftVerifier
            else construct(choice, as_rgb(sample), device=device)
        )
    verify = getattr(choice, "verify", choice)
    if not callable(verify):
        raise InputError("A verifier needs verify(image), or must be a function of an image.")
    return Verifier(verify)


def _as_match(verdict: Any) -> Match:
    if isinstance(verdict, Match):
        return verdict
    found = getattr(verdict, "found", verdict)
    if not isinstance(found, bool | np.bool_):
        raise InputError(
            f"A verifier must return a bool or something with a bool .found, not {verdict!r:.60}."
        )
    identical = bool(found and getattr(verdict, "identical", True))
    score = float(getattr(verdict, "score", identical))
    return Match(found=bool(found), identical=identical, score=score, doubtful=not found)
