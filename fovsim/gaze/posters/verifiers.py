"""The built-in verifier and users' own, as one function from an image to the best label and its `Match`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fovsim.gaze.events import Samples
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import construct, find_plugin
from fovsim.vision.core.arrays import as_frames
from fovsim.vision.match import Match
from fovsim.vision.sift.verifier import SiftVerifier

VERIFIERS = {"sift": partial(SiftVerifier, upright=True), "sift-any-way-up": partial(SiftVerifier)}


class Judge(NamedTuple):
    label: str | None
    sample: int
    """Which of the label's pictures it was given."""
    verify: Callable[[np.ndarray], Any]
    sift: SiftVerifier | None
    """The verifier itself, if it is the built-in one."""


@dataclass(frozen=True, eq=False)
class Verifier:
    judges: tuple[Judge, ...]

    def __call__(self, image: np.ndarray) -> tuple[str | None, Match]:
        verdicts = zip(self.judges, self._matches(image), strict=True)
        judge, match = max(verdicts, key=lambda verdict: (verdict[1].confirmed, verdict[1].score))
        return judge.label, replace(match, sample=judge.sample)

    def _matches(self, image: np.ndarray) -> list[Match]:
        """The paper's verifiers all start from the same features, which are nearly all their cost."""
        papers = [judge.sift for judge in self.judges if judge.sift and judge.sift.profile == "paper"]
        if len(papers) < max(len(self.judges), 2):
            return [_as_match(judge.verify(image)) for judge in self.judges]
        searched, pairs = next(papers[0].first_looks(as_frames(image, papers[0].device).pixels))
        return [sift.judge(searched, None if index else pairs) for index, sift in enumerate(papers)]


class SampleError(InputError):
    """A sample that cannot be used. The caller may know its file."""

    def __init__(self, message: str, label: str, index: int) -> None:
        super().__init__(message)
        self.label, self.index = label, index

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def make_verifier(choice: Any, samples: Samples, profile: str, device: str) -> Verifier:
    """From a name, `module:name`, a class that takes one sample, an object with `verify`, or a function."""
    if isinstance(choice, str):
        choice = find_plugin("verifier", choice, VERIFIERS)
    if choice is SiftVerifier or any(choice is own for own in VERIFIERS.values()):
        make = partial(
            VERIFIERS["sift"] if choice is SiftVerifier else choice, profile=profile, device=device
        )
    elif isinstance(choice, type):
        make = partial(construct, choice, device=device)
    elif len(samples) > 1:
        raise InputError(
            f"This verifier cannot tell {', '.join(samples)} apart, since it is given no sample. "
            "Give one target, or a verifier class that takes the sample."
        )
    else:
        return Verifier((_judge(next(iter(samples), None), 0, choice),))
    if not samples:
        raise InputError("There is nothing to search for. Give a target image, or a scenario with a target.")
    judges = []
    for label, pictures in samples.items():
        for index, picture in enumerate(pictures):
            try:
                made = make(picture)
            except InputError as error:
                raise SampleError(str(error), label, index) from None
            judges.append(_judge(label, index, made))
    return Verifier(tuple(judges))


def _judge(label: str | None, sample: int, verifier: Any) -> Judge:
    verify = getattr(verifier, "verify", verifier)
    if not callable(verify):
        raise InputError("A verifier needs verify(image), or must be a function of an image.")
    return Judge(label, sample, verify, verifier if type(verifier) is SiftVerifier else None)


def _as_match(verdict: Any) -> Match:
    """One that gives no reason was made by hand, and then `identical` is its yes."""
    if isinstance(verdict, Match):
        if verdict.reason != Match.reason or not (verdict.identical or verdict.confirmed):
            return verdict
        return replace(
            verdict, confirmed=True, visible=verdict.visible or 1.0, reason="the verifier said yes"
        )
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
