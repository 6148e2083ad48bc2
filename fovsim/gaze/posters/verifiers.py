"""The built-in verifier and users' own, as one function from an image to the best label and its `Match`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fovsim.gaze.events import Samples
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import construct, find_plugin
from fovsim.vision.match import Match
from fovsim.vision.sift.verifier import SiftVerifier


@dataclass(frozen=True, eq=False)
class Verifier:
    judges: tuple[tuple[str | None, Callable[[np.ndarray], Any]], ...]
    """Each with the label that it stands for."""

    def __call__(self, image: np.ndarray) -> tuple[str | None, Match]:
        verdicts = ((label, _as_match(judge(image))) for label, judge in self.judges)
        return max(verdicts, key=lambda verdict: (verdict[1].confirmed, verdict[1].score))


class SampleError(InputError):
    """A sample that cannot be used. The caller may know its file."""

    def __init__(self, message: str, label: str, index: int) -> None:
        super().__init__(message)
        self.label, self.index = label, index

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def make_verifier(choice: Any, samples: Samples, profile: str, device: str) -> Verifier:
    """From "sift", `module:name`, a class that takes one sample, an object with `verify`, or a function."""
    if isinstance(choice, str):
        choice = find_plugin("verifier", choice, {"sift": SiftVerifier})
    if not isinstance(choice, type):
        if len(samples) > 1:
            raise InputError(
                f"This verifier cannot tell {', '.join(samples)} apart, since it is given no sample. "
                "Give one target, or a verifier class that takes the sample."
            )
        return Verifier(((next(iter(samples), None), _judge(choice)),))
    if not samples:
        raise InputError("There is nothing to search for. Give a target image, or a scenario with a target.")
    judges = []
    for label, pictures in samples.items():
        for index, picture in enumerate(pictures):
            try:
                made = (
                    SiftVerifier(picture, profile, device)
                    if choice is SiftVerifier
                    else construct(choice, picture, device=device)
                )
            except InputError as error:
                raise SampleError(str(error), label, index) from None
            judges.append((label, _judge(made)))
    return Verifier(tuple(judges))


def _judge(verifier: Any) -> Callable[[np.ndarray], Any]:
    verify = getattr(verifier, "verify", verifier)
    if not callable(verify):
        raise InputError("A verifier needs verify(image), or must be a function of an image.")
    return verify


def _as_match(verdict: Any) -> Match:
    if isinstance(verdict, Match):
        return replace(verdict, confirmed=True) if verdict.identical else verdict
    found = getattr(verdict, "found", verdict)
    if not isinstance(found, bool | np.bool_):
        raise InputError(
            f"A verifier must return a bool or something with a bool .found, not {verdict!r:.60}."
        )
    identical = bool(found and getattr(verdict, "identical", True))
    confirmed = bool(getattr(verdict, "confirmed", identical))
    return Match(
        found=bool(found),
        identical=identical,
        confirmed=confirmed,
        score=float(getattr(verdict, "score", confirmed)),
        visible=float(getattr(verdict, "visible", found)),
        reason=str(getattr(verdict, "reason", f"the verifier said {'yes' if confirmed else 'no'}")),
    )
