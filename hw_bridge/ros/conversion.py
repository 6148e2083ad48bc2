"""Plain values as rclpy's messages and qualities of service."""

import array
from importlib import import_module
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile

from hw_bridge.messages import Fields

QUEUE = 10


def message_class(kind: str) -> Any:
    """From "package/msg/Name" or "package/Name"."""
    package, *_, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def quality(latched: bool) -> QoSProfile:
    if latched:
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=QUEUE)


def filled(message: Any, fields: Fields) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            filled(getattr(message, name), value)
        elif isinstance(value, np.ndarray):  # any other sequence of bytes would be checked one by one
            setattr(message, name, array.array("B", value.tobytes()))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            kind = message.get_fields_and_field_types()[name].removeprefix("sequence<").removesuffix(">")
            element = message_class(kind)
            setattr(message, name, [filled(element(), each) for each in value])
        else:
            setattr(message, name, value)
    return message
