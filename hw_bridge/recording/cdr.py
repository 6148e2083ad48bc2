"""Turns the fields of `hw_bridge.messages` into the bytes that ROS 2 sends, and back."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from fovsim.inputs.errors import needs_extra
from hw_bridge.messages import Fields

with needs_extra("bags", "Recording or replaying"):
    from rosbags.interfaces import Nodetype
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

# vision_msgs 4, which rosbags does not carry.
_VISION_MSGS = {
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "Detection3D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\n"
    "string id",
    "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
}


def serialise(fields: Fields, type_name: str) -> memoryview:
    return _store().serialize_cdr(_builder(type_name)(fields), type_name, little_endian=True)


def deserialise(data: memoryview, type_name: str) -> Any:
    """By fovsim's own definition of the type. rosbags compiles definitions, so a file's are never used."""
    return _store().deserialize_cdr(data, type_name)


@cache
def definition(type_name: str) -> bytes:
    """In the encoding "ros2msg", with the types that it uses."""
    return _store().generate_msgdef(type_name, ros_version=2)[0].encode()


@cache
def type_hash(type_name: str) -> str:
    return _store().hash_rihs01(type_name)


@cache
def _store() -> Any:
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, text in _VISION_MSGS.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return store


@cache
def _builder(type_name: str) -> Callable[[Fields | None], Any]:
    """Makes a message. Fields that are left out are zero or empty."""
    message_type = _store().types[type_name]
    converters = [(name, _converter(*field)) for name, field in _store().fielddefs[type_name][1]]
    return lambda fields: message_type(*[convert((fields or {}).get(name)) for name, convert in converters])


def _converter(kind: Nodetype, detail: Any) -> Callable[[Any], Any]:
    if kind == Nodetype.NAME:
        return _builder(detail)
    if kind == Nodetype.BASE:
        default = "" if detail[0] == "string" else 0
        return lambda value: default if value is None else value
    (item_kind, item), length = detail
    if item_kind == Nodetype.BASE and item[0] != "string":
        zeros = np.zeros(length if kind == Nodetype.ARRAY else 0, item[0])
        return lambda values: zeros if values is None else np.asarray(values, zeros.dtype)
    convert = _converter(item_kind, item)
    return lambda values: [convert(value) for value in values or ()]
