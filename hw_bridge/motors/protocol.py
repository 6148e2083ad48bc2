"""What a pan-tilt unit offers, and what a head needs of one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from fovsim.gaze.events import Detection
from fovsim.head import HeadError, Rig
from hw_bridge.motors.settings import MountSettings


class Motors(Protocol):
    """A pan-tilt unit. No method may wait for a move: the head keeps the deadline.

    Radians, in the unit's own directions and from its own zero. A failure raises `HeadError` or `OSError`.
    """

    def start_move(self, pan: float, tilt: float) -> None:
        """Replaces any move in progress."""

    def angles(self) -> tuple[float, float]:
        """Pan and tilt, measured now."""

    def halt(self) -> None: ...

    def close(self) -> None: ...


@runtime_checkable
class ZoomingMotors(Motors, Protocol):
    """A zoom is a magnification: the focal length over the shortest. `halt` stops the lens too."""

    def start_zoom(self, zoom: float) -> None: ...

    def zoom(self) -> float:
        """Measured now."""


class Mount(ABC):
    """`Motors` that know when they have stopped, in the rig's angles. `Supervisor` makes one of any."""

    settings: MountSettings
    rig: Rig
    """The given one, with the unit's own steps and limits where it reports them."""
    stopped_at: float
    """On the clock: when the last move ended."""
    has_zoom = False

    @abstractmethod
    def start_move(self, pan: float, tilt: float) -> None: ...

    @abstractmethod
    def angles(self) -> tuple[float, float]: ...

    @abstractmethod
    def halt(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def finish_move(self) -> None:
        """Returns once pan, tilt and zoom have stopped at their goals."""

    @abstractmethod
    def is_at_rest(self) -> bool:
        """Whether it was seen to stop, and there is no news of it since."""

    @abstractmethod
    def has_stayed(self) -> bool:
        """Asks the unit whether it is still where it stopped."""

    def announce(self, found: Sequence[Detection]) -> None:  # noqa: B027
        """A mount that is part of a robot tells it all that this search has found."""

    def start_zoom(self, zoom: float) -> None:
        raise HeadError(f"The motors of hardware.{self.settings.KEY} have no zoom.")

    def zoom(self) -> float:
        return 1.0
