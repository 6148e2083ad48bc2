"""How Recognize-v0 numbers its actions and lays out its belief. Agents read these too."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import ArrayLike

from fovsim.gaze.codes import SLOTS


class NamingAction(IntEnum):
    """The actions below `SLOTS` saccade to that candidate."""

    KEEP_LOOKING = SLOTS
    ANSWER = auto()
    TURN = auto()
    STOP = auto()


class BeliefField(IntEnum):
    OPEN = 0
    NAMED = auto()
    UNKNOWN = auto()
    LEADING = auto()
    FAMILIAR = auto()
    FRAMES = auto()
    TELE = auto()
    CAN_RETRY = auto()


def is_final(has_decided: bool, can_retry: bool) -> bool:
    """Whether to answer now: the belief has decided, and no other camera or mask is left to try."""
    return has_decided and not can_retry


def shortest_saccade(offsets: ArrayLike) -> int:
    """Which row of (pan, tilt) to take next. Every candidate gets its turn, so only the travel matters."""
    return int(np.linalg.norm(offsets, axis=1).argmin())
