"""One search in progress on any head."""

from fovsim.gaze.events import Detection, Fixation, Proposal
from fovsim.gaze.view import View

__all__ = ["Detection", "Fixation", "Proposal", "View"]
