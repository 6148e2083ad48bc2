"""Walks nested dicts, lists and tuples. Their subclasses are users' objects, and count as leaves."""

from collections.abc import Callable
from typing import Any


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) is dict:
        return {key: map_leaves(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_leaves(item, change) for item in value)
    return change(value)


def leaves(value: Any) -> list[Any]:
    found: list[Any] = []
    map_leaves(value, found.append)
    return found
