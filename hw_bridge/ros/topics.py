"""The topics between the nodes: their names, their types, and how to read their messages."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from fovsim.head import Pose, Rig
from fovsim.head.rig import CAMERA_NAMES
from hw_bridge import messages
from hw_bridge.ros import records

NAMESPACE = "/fovsim"
STEREO = "stereo"
"""The wide view: both eyes, or without stereo the left camera alone."""
ZOOM = "zoom"
"""In a goal, the telephoto's field."""


class Topic(NamedTuple):
    name: str
    """Relative to the node's namespace."""
    type: str
    latched: bool = False
    read: Callable[[Any], Any] = lambda message: message
    """Raises ValueError for a message that makes no sense, and gives None for one meant for others."""


def _as_in_bags(topic: messages.Topic, **reader: Any) -> Topic:
    return Topic(topic.name.removeprefix(f"{NAMESPACE}/"), topic.type, topic.latched, **reader)


def _record(name: str, kind: type[records.Record], latched: bool = False) -> Topic:
    return Topic(name, "diagnostic_msgs/msg/DiagnosticArray", latched, kind.read)


def _image(name: str) -> Topic:
    return Topic(name, "sensor_msgs/msg/Image", read=messages.read_image)


def _read_joints(message: Any) -> Pose | None:
    """The rest of a robot may share the topic."""
    if set(messages.JOINTS).isdisjoint(message.name):
        return None
    if not all(map(math.isfinite, pose := messages.read_pose(message))):
        raise ValueError(f"the angles must be finite, not {pose}")
    return pose


GOAL = Topic("head/goal", "sensor_msgs/msg/JointState")
HEAD_STATUS = _record("head/status", records.HeadStatus)
RIG = Topic("head/rig", "std_msgs/msg/String", True, lambda message: Rig.model_validate_json(message.data))
DESCRIPTION = Topic("robot_description", "std_msgs/msg/String", latched=True)
JOINT_STATES = _as_in_bags(messages.JOINT_STATES, read=_read_joints)
IMAGES = {name: _as_in_bags(messages.IMAGES[name], read=messages.read_image) for name in CAMERA_NAMES}
CAMERA_INFOS = {name: _as_in_bags(messages.CAMERA_INFOS[name]) for name in CAMERA_NAMES}

SALIENCY = _image("attention/saliency")
PEAK = _record("attention/peak", records.Peak)
LOOK = _record("attention/look", records.Look)

OUTLINE = _record("object/outline", records.OutlineRecord)
PICTURE = _image("object/image")
PICTURE_INFO = Topic("object/camera_info", "sensor_msgs/msg/CameraInfo")
MASK = _image("object/mask")
PROBABILITIES = _record("object/probabilities", records.Probabilities)
BELIEF = _record("object/belief", records.BeliefRecord)

SEARCH_STATUS = _record("search/status", records.SearchStatus, latched=True)
RESTART = Topic("search/restart", "std_msgs/msg/Empty")
MARKERS = _as_in_bags(messages.MARKERS)
DETECTIONS = _as_in_bags(messages.DETECTIONS)


def frame_topics(*cameras: str) -> list[Topic]:
    """Those whose messages of one stamp make up these cameras' frames."""
    return [JOINT_STATES, *(topic for name in cameras for topic in (IMAGES[name], CAMERA_INFOS[name]))]
