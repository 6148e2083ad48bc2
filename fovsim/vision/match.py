"""What a verifier says about one image."""

from dataclasses import dataclass, field

import numpy as np


def _no_points() -> np.ndarray:
    return np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Match:
    """Points are (x, y), with pixel centres at whole numbers. `Match()` means "not there".

    A homography without `found` is a hint: 4 to 9 inliers and a likeness, which a better aim may confirm.
    """

    found: bool = False
    """Enough features agree on one pose. Signs of the same layout pass this too."""
    identical: bool = False
    """Found, and every textured window of the sample that is in view agrees."""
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
    """(n,), in view and agreeing. A verifier always gives the same windows in the same order."""
    differing: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """(n,), in view and not agreeing. A window that is out of view or illegible is neither."""
    contradicted: bool = False
    """A window in view disagrees by more than noise could explain."""
    doubtful: bool = False
    """Another noisy frame of the same view might change the verdict."""
    confirmed: bool = False
    """The verdict to go by: this is that sign. Enough of it agrees, and nothing speaks against it."""
    visible: float = 0.0
    """The share of the sign that could be compared."""
    reason: str = "nothing here resembles the sample"
    """The verdict's cause, in words."""

    @property
    def inliers(self) -> int:
        return len(self.image_points)
