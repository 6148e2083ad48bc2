"""The outcome of one check."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "change", "unknown"]
    detail: str
    changes: dict[str, Any] = field(default_factory=dict)
    """What to put in the rig file, nested as there."""


def change(name: str, detail: str, key: str, value: Any) -> Finding:
    """`key` is a dotted path."""
    for part in reversed(key.split(".")):
        value = {part: value}
    return Finding(name, "change", detail, value)
