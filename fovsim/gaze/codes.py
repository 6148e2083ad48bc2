"""How the envs number their actions and lay out their observations. Agents read these too."""

from enum import IntEnum, auto

SLOTS = 10


class Action(IntEnum):
    """Search-v0. The actions below `SLOTS` fixate that candidate."""

    AGAIN = SLOTS
    TURN = auto()
    STOP = auto()


class GridAction(IntEnum):
    """Gaze-v0 with a grid. These follow the cells, so they count from the end."""

    AGAIN = -3
    TURN = -2
    STOP = -1


class Mode(IntEnum):
    """Gaze-v0. The action's third number picks a mode by its quarter of [−1, 1]."""

    SACCADE = 0
    FIXATE = auto()
    TURN = auto()
    STOP = auto()

    @property
    def code(self) -> float:
        return self / 2 - 0.75

    @classmethod
    def decode(cls, code: float) -> "Mode":
        return cls(min(int(2 * (code + 1)), cls.STOP))


class CandidateColumn(IntEnum):
    PRESENT = 0
    SCORE = auto()
    PAN = auto()
    TILT = auto()
    NEARNESS = auto()
    RESERVE = auto()
    LIKENESS = auto()
    REDDER = auto()
    BLUER = auto()
    BRIGHTER = auto()
    SIZE = auto()


class TruthColumn(IntEnum):
    PRESENT = 0
    FOUND = auto()
    PAN = auto()
    TILT = auto()
    NEARNESS = auto()


class RecognitionField(IntEnum):
    EXAMINED = 0
    FOUND = auto()
    REPORTED = auto()
    SCORE = auto()
    REAIM = auto()
    REAIM_PAN = auto()
    REAIM_TILT = auto()


class ProgressField(IntEnum):
    VIEWS_LEFT = 0
    STEPS_LEFT = auto()
    DETECTIONS = auto()


class OpticsField(IntEnum):
    WIDE_WIDTH = 0
    WIDE_HEIGHT = auto()
    TELE_WIDTH = auto()
    TELE_HEIGHT = auto()
    VIEW_WIDTH = auto()
