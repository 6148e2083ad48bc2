"""The robot's joint states. Each joint is followed by itself, because several nodes may share the topic."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from fovsim.head import HeadError
from hw_bridge.messages import JOINT_STATES, read_stamp
from hw_bridge.ros.robot.link import Link
from hw_bridge.ros.robot.stamps import Stamps

_KEPT_CHANGES = 4096
_MOST_NAMES = 40


class State(NamedTuple):
    made: float
    """On our clock."""
    position: float


class Joint:
    def __init__(self, is_simulated: bool) -> None:
        self.stamps = Stamps(is_simulated)
        self.state = State(-math.inf, math.nan)
        self._left: deque[State] = deque(maxlen=_KEPT_CHANGES)
        """The last state at each earlier position."""

    def hear(self, stamp: int, arrival: float, position: float) -> None:
        if (made := self.stamps.date(stamp, arrival)) is not None:
            if position != self.state.position:
                self._left.append(self.state)
            self.state = State(made, position)

    def last_away(self, angle: float) -> float:
        """When it was last further than `angle` from where it is."""
        here = self.state.position
        return next((made for made, at in reversed(self._left.copy()) if abs(at - here) > angle), -math.inf)


class JointStates(dict[str, Joint]):
    def __init__(self, link: Link) -> None:
        self._link, self._settings = link, (settings := link.settings)
        super().__init__({name: Joint(settings.simulator) for name in settings.joints})
        self.pan = self[settings.pan_joint]
        self.aiming = [
            settings.pan_joint,
            settings.tilt_joint,
            *([settings.base.joint] if settings.base else []),
        ]
        """The joints that turn the cameras."""
        self._named: set[str] = set()
        link.listen("ros.joint_states", settings.joint_states, (JOINT_STATES.type,), self._hear)
        if not link.discover(lambda: not self._unheard()):
            named = ", ".join(sorted(self._named.copy())[:_MOST_NAMES])
            remedy = f"Choose the joints of hardware.ros from: {named}" if named else "Start its controllers"
            raise HeadError(
                f"{settings.joint_states} gives no position for '{self._unheard()[0]}'. {remedy}."
            )

    def measure(self, names: Sequence[str]) -> list[float]:
        """Positions that were measured after this call began."""
        asked, seconds = self._link.clock.now(), self._settings.timeout_seconds

        def overdue() -> list[str]:
            return [name for name in names if self[name].state.made < asked]

        self._link.wait_for(lambda: not overdue(), seconds)
        for name in overdue():
            topic = self._settings.joint_states
            if self[name].stamps.heard_at < asked + seconds / 2:
                problem = f"{topic} has stopped reporting '{name}'. Check the robot and the network"
            else:
                problem = (
                    f"{topic} reports '{name}' over {seconds:g} s late, or with old stamps. Check the "
                    "network, or raise hardware.ros.timeout_seconds. For a simulator that runs slowly, "
                    "set hardware.ros.simulator to true"
                )
            raise HeadError(f"{problem}. No move is sent without fresh states.")
        return [self[name].state.position for name in names]

    def last_moved(self, angle: float, is_fixed: bool = False) -> float:
        """When a camera last pointed over `angle` from where it does. Only the base turns a fixed one."""
        names = self.aiming[2:] if is_fixed else self.aiming
        return max((self[name].last_away(angle) for name in names), default=-math.inf)

    def _unheard(self) -> list[str]:
        return [name for name, joint in self.items() if math.isnan(joint.state.position)]

    def _hear(self, message: Any) -> None:
        """Positions are optional, and ros2_control sends NaN until its hardware has been read."""
        stamp, arrival = read_stamp(message), self._link.clock.now()
        if len(message.name) == len(message.position):
            for name, position in zip(message.name, message.position, strict=True):
                if math.isfinite(position):
                    self._named.add(name)
                    if name in self:
                        self[name].hear(stamp, arrival, position)
