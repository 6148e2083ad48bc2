"""The interface to a robot's turning base, which its owner implements."""

from typing import Protocol


class TurningBase(Protocol):
    """Turns on the spot, about the head's pan axis. No method may block: the head keeps the deadline.

    Radians, positive to the left, and zero where the base faced when it was opened.
    """

    def start_turn(self, yaw: float) -> None:
        """Towards this heading, the shorter way round."""

    def is_turning(self) -> bool: ...

    def yaw(self) -> float:
        """The measured heading."""

    def halt(self) -> None: ...

    def close(self) -> None: ...
