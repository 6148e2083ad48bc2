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
    """The observation "candidates". An empty slot is all zeros.

    PRESENT: 1.
    SCORE: The attention's.
    PAN, TILT: From the present gaze, over π.
    NEARNESS: 1 / range in metres, by stereo.
    RESERVE: 1 for a bottom-up long shot that the learnt weights would have dropped.
    LIKENESS: From 0 to 1, how near its colour in the wide view is to the mean of the target's picture.
    REDDER, BLUER, BRIGHTER: The signed parts of that difference.
    SIZE: The side of the patch that has this colour, as a share of 0.2 rad.
    """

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
    """The observation "truth", which only `WithGroundTruth` gives."""

    PRESENT = 0
    FOUND = auto()
    PAN = auto()
    TILT = auto()
    NEARNESS = auto()


class RecognitionField(IntEnum):
    """The observation "recognition", of the latest fixation; all zeros before one.

    FOUND and SCORE are the verifier's, and REPORTED is 1 for a new report. REAIM is 1 if another look could
    settle the matter, and the last two are the saccade for it, over π.
    """

    EXAMINED = 0
    FOUND = auto()
    REPORTED = auto()
    SCORE = auto()
    REAIM = auto()
    REAIM_PAN = auto()
    REAIM_TILT = auto()


class ProgressField(IntEnum):
    """The observation "progress": the shares of views and steps left, and n / (n + 4) for n reports."""

    VIEWS_LEFT = 0
    STEPS_LEFT = auto()
    DETECTIONS = auto()


class OpticsField(IntEnum):
    """The observation "optics": the fields of view, and the angle between views, over π."""

    WIDE_WIDTH = 0
    WIDE_HEIGHT = auto()
    TELE_WIDTH = auto()
    TELE_HEIGHT = auto()
    VIEW_WIDTH = auto()
