"""What a recording holds beside the standard topics, so that a replay is exact."""

from typing import Any, Literal, Self

from pydantic import model_validator

from fovsim.head import Camera, Pose, Rig
from fovsim.head.distortion import MODEL_BY_COUNT
from fovsim.inputs.settings import Settings
from hw_bridge.messages import Topic

VERSION = 1
MANIFEST = "fovsim.json"
"""The first attachment."""
CALLS = Topic("/fovsim/head_calls", "std_msgs/msg/String")
"""Each message is a JSON list of `Call`s. A grab ends its list, and its images go just before it."""
MAX_RECORD_BYTES = 512 << 20
READINGS = ("now", "pose", "zoom")
_VALUE_COUNTS = {"move_to": 3, "turn_to": 1, "zoom_to": 2, "wait": 1, "pose": 3, "zoom": 1, "end": 1}


class Manifest(Settings):
    version: Literal[1]
    rig: Rig
    start: float
    """On the head's clock."""
    settings: dict[str, Any]


class Shot(Settings):
    """A `Frame` without its pixels. ROS's stamps would round the time."""

    name: Literal["left", "right", "tele"]
    time: float
    pose: Pose
    camera: Camera

    @model_validator(mode="after")
    def _check_lens(self) -> Self:
        if min(self.camera.fx, self.camera.fy) <= 0 or len(self.camera.distortion) not in MODEL_BY_COUNT:
            raise ValueError("not a camera")
        return self


class Call(Settings):
    """One call of the head, and the time when it returned.

    `values` are the arguments; for "pose" and "zoom", the result; for "end", whether the run was complete.
    """

    name: Literal["move_to", "turn_to", "zoom_to", "wait", "halt", "grab", "now", "pose", "zoom", "end"]
    time: float
    values: tuple[float, ...] = ()
    shots: tuple[Shot, ...] = ()

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if len(self.values) != _VALUE_COUNTS.get(self.name, 0) or bool(self.shots) != (self.name == "grab"):
            raise ValueError(f"not a call of {self.name}")
        return self
