"""The choices that `fovsim ros` passes to its nodes."""

from pathlib import Path
from typing import NamedTuple

NODES = ("camera_head", "visual_attention", "object_attention", "object_recognition", "temporal_reasoning")


class Settings(NamedTuple):
    scenario: str
    head: str | None
    recognizer: str | None
    profile: str
    device: str
    renderer: str
    seed: int
    record: Path | None
    force: bool
    once: bool
