"""The seam between the stack and any head: simulated, real or recorded."""

from fovsim.head.camera import Camera, Pose
from fovsim.head.errors import HeadError
from fovsim.head.protocol import Frame, Head
from fovsim.head.rig import Rig

__all__ = ["Camera", "Frame", "Head", "HeadError", "Pose", "Rig"]
