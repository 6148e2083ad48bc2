"""What a verifier says about one image."""

from dataclasses import dataclass, field

import numpy as np


def _no_points() -> np.ndarray:
    return np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Match:
    """Go by `confirmed`. Points are (x, y), with pixel centres at whole numbers. `Match()` means "not there".

    A homography without `found` is a hint: 4 to 9 inliers and a likeness, which a better aim may confirm.
    """

    found: bool = False
    """Enough features agree on one pose. Signs of the same layout pass this too."""
    identical: bool = False
    """Found, and every textured window of the sample that is in view agrees. Real photographs rarely are."""
    score: float = 0.0
    """0 to 1: under 0.5 unless found, and 0.75 or more only if identical."""
    sample_points: np.ndarray = field(default_factory=_no_points)
    """(inliers, 2), in the sample."""
    image_points: np.ndarray = field(default_factory=_no_points)
    """(inliers, 2), their partners in the image."""
    homography: np.ndarray | None = None
    """(3, 3), from sample pixels to image pixels."""
    outline: np.ndarray | None = None
    """(4, 2), the sample's corners in the image, clockwise from its top left."""
    windows: np.ndarray = field(default_factory=_no_points)
    """(n, 2), the centres of the sample's textured windows in the image; empty without a homography."""
    agreed: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """(n,), in view and agreeing. A sample always has the same windows in the same order."""
    differing: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """(n,), in view and not agreeing. A window that is out of view or illegible is neither."""
    contradicted: bool = False
    """There is evidence against: other print, a mark, another colour, or the wrong way up."""
    doubtful: bool = False
    """Another noisy frame of the same view might change the verdict."""
    confirmed: bool = False
    """This is that sign: enough of it agrees, and nothing speaks against it."""
    visible: float = 0.0
    """The share of the sign that could be compared."""
    reason: str = "nothing here resembles the sample"
    """The verdict's cause, in words."""
    difference: np.ndarray | None = None
    """(2,), where in the image the evidence against lies, if it has a place."""
    sample: int = 0
    """Which of the verifier's samples this is about."""

    @property
    def inliers(self) -> int:
        return len(self.image_points)
