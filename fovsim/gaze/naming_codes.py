"""How Recognize-v0 numbers its actions and lays out its belief. Agents read these too."""

from enum import IntEnum, auto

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
