"""What a search tells its listeners. Listening changes nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fovsim.gaze.view import View
from fovsim.head import Frame
from fovsim.vision.match import Match

Samples = Mapping[str, Sequence[np.ndarray]]
"""What is sought: the RGB pictures of each label."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A place worth a look. An attention needs to give only `pixel`, in the left image, and `score`."""

    pixel: tuple[float, float]
    score: float
    region: np.ndarray | None = None
    """A bool mask on the saliency grid."""
    reserve: bool = False
    """A long shot, of which a search takes only a few in each view."""
    view: View | None = None
    """An earlier view, if the pixel is not in the present one."""
    outline: np.ndarray | None = None
    """(4, 2): the corners of the sample's plate in the left image, clockwise from its top left."""
    label: str | None = None
    """The target that it resembles most."""
    sample: int = 0
    """Which of that target's pictures `outline` belongs to."""


@dataclass(frozen=True, eq=False)
class Candidate:
    proposal: Proposal
    point: np.ndarray
    """In the world, by stereo."""
    view: View


@dataclass(frozen=True, eq=False)
class Ranking:
    """The candidates of a new view, or of the same one after a find."""

    view: View
    candidates: list[Candidate]
    saliency: np.ndarray | None
    weights: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Detection:
    time: float
    position: np.ndarray
    score: float
    frame: Frame
    """The one that showed it best."""
    label: str | None = None
    visible: float = 1.0
    """The share of it that was seen."""
    has_range: bool = True
    """False if only its direction from the camera was measured. `position` is then a guess along that."""


@dataclass(frozen=True, eq=False)
class NearMiss:
    """Something that resembled a target, and was not reported."""

    label: str | None
    position: np.ndarray
    reason: str


@dataclass(frozen=True, eq=False)
class Fixation:
    """One gaze direction that was examined. `frame` and `match` are those of the last attempt."""

    frame: Frame
    point: np.ndarray
    """Where the head was looking."""
    match: Match
    attempts: int
    candidate: Candidate | None = None
    detection: Detection | None = None
    """Set when this fixation reports something for the first time."""
    next_aim: np.ndarray | None = None
    """Where another look could settle the matter."""
    label: str | None = None
    """The target that `match` is about."""


Listener = Callable[[Ranking | Fixation], None]
