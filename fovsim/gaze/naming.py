"""The events of naming objects."""

from dataclasses import dataclass

from fovsim.gaze.events import Detection, Fixation
from fovsim.gaze.sighting import Sighting


@dataclass(frozen=True, eq=False, kw_only=True)
class NamedDetection(Detection):
    label: str
    sighting: Sighting


@dataclass(frozen=True, eq=False, kw_only=True)
class Naming(Fixation):
    """A fixation on an object. `attempts` counts its frames, and `match.score` is the leading belief."""

    sighting: Sighting
    belief: dict[str, float]
    probabilities: tuple[dict[str, float], ...]
    """The recogniser's, for each frame that had a mask."""
    verdict: str | None
    """None while the belief is undecided, else a class or "unknown"."""
    reason: str | None
    """Why it is unknown."""
    can_retry: bool
    """Whether a further frame would start afresh, with another camera or mask."""
    answer: str | None = None
    """Set once the agent has answered."""
