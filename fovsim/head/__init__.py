"""The seam between the stack and any head: simulated, real or recorded."""

from fovsim.head.camera import Camera, Pose
from fovsim.head.protocol import Frame, Head, RecordingEndedError
from fovsim.head.rig import Rig
from fovsim.inputs.errors import HeadError

__all__ = ["Camera", "Frame", "Head", "HeadError", "Pose", "RecordingEndedError", "Rig"]
