"""How the envs number their actions and lay out their observations. Agents read these too."""

from enum import IntEnum, auto

SLOTS = 10
SPOTS = 12
FIND_GRID = 56, 42
"""Find-v0's columns and rows of cells, by default."""
TRACK_REACH = 2
"""The telephoto widths that an action of 1 moves the gaze in Track-v0."""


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


class SpotColumn(IntEnum):
    """The observation "spots": small patches of the target's colour in "left". An empty row is all zeros.

    SCORE: The share of the way from its background's colour to the target's. The best come first.
    ACROSS, DOWN: Its place in the picture, from −1 at the left or top edge to 1.
    PAN, TILT: The saccade that would fixate it, over π.
    """

    SCORE = 0
    ACROSS = auto()
    DOWN = auto()
    PAN = auto()
    TILT = auto()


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
    """The observation "progress": the shares of views and steps left, and n / (n + 4) for n reports.

    Find-v0 has no views, and gives the share of its looks that is left in their place.
    """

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
