"""The default attention for naming objects."""

from collections.abc import Callable, Sequence

import numpy as np

from fovsim.gaze.attention.base import Attention
from fovsim.gaze.events import Proposal
from fovsim.gaze.view import View
from fovsim.vision.stc.fine import ObjectSaliency, find_peaks
from fovsim.vision.stc.model import STC

PEAKS = 32
_HORIZON = np.radians([-1.5, 6.5])
_ABOVE_HORIZON = 0.4  # things rest on furniture, mostly below the eye; pictures and windows are higher


class ObjectAttention(Attention):
    """Proposes the peaks of STC: as printed under `paper`, and sharpened under `robust`."""

    def __init__(self, profile: str = "robust", device: str = "cpu") -> None:
        self._profile, self._device = profile, device
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._model: Callable[[np.ndarray], np.ndarray] = (
            STC(seed, "paper", self._device)
            if self._profile == "paper"
            else ObjectSaliency(seed, self._device)
        )
        self.saliency = None
        self._view: View | None = None

    def propose(self, view: View) -> Sequence[Proposal]:
        if view is not self._view:
            saliency, camera = self._model(view.image), view.left.camera
            if self._profile != "paper":
                rows = np.linspace(0, camera.height - 1, len(saliency))
                elevations = view.left.tilt + camera.off_axis((camera.cy - rows) / camera.fy)
                saliency *= np.interp(elevations, _HORIZON, (1, _ABOVE_HORIZON))[:, None]
            self._view, self.saliency = view, saliency
            self._proposals = [
                Proposal((x, y), peak) for x, y, peak in find_peaks(saliency, camera.size, PEAKS)
            ]
        return self._proposals
