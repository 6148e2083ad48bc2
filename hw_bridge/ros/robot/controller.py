"""Commands a joint_trajectory_controller through its topic.

It never answers there, and silently drops a trajectory while it is inactive, or one that is empty or names
other joints than its own. A new trajectory replaces the last. One without a stamp begins on arrival, whatever
the robot's clock says. One point at rest is reached along a cubic from the controller's own state.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

from fovsim.head import HeadError
from fovsim.head.axis import Axis
from hw_bridge import messages
from hw_bridge.messages import Topic
from hw_bridge.ros.robot.joints import JointStates
from hw_bridge.ros.robot.link import Link
from hw_bridge.ros.robot.settings import ControllerSettings

AnyAxis = TypeVar("AnyAxis", bound=Axis)
_SHORTEST_SECONDS = 0.05
_HALT_SECONDS = 0.25
_SAG = 0.005  # radians or metres


def as_cubic(axis: AnyAxis) -> AnyAxis:
    """The axis whose travel times keep a cubic within this one's speed and acceleration.

    Over a distance D in a time T, a cubic reaches the speed 1.5 D/T and the acceleration 6 D/T².
    """
    slower = {"speed_deg": axis.speed_deg / 1.5, "acceleration_deg": axis.acceleration_deg / 1.5}
    return axis.model_copy(update={**slower, "base_speed_deg": 1e-3})


class Controller:
    """Of some joints. It is sent nothing without fresh states of all that it moves."""

    def __init__(
        self, link: Link, joints: JointStates, settings: ControllerSettings, key: str, names: Sequence[str]
    ) -> None:
        self._link, self._joints, self._key, self._names = link, joints, key, names
        self._topic = Topic(settings.controller, "trajectory_msgs/msg/JointTrajectory")
        self._held = dict.fromkeys(settings.other_joints, math.inf)
        self._sent_at = self._due = -math.inf
        self._check_heard()

    def measure(self) -> list[float]:
        return self._joints.measure([*self._names, *self._held])[: len(self._names)]

    def move(self, goal: Sequence[float], axes: Sequence[Axis]) -> None:
        self._check_heard()
        ways = zip(axes, self.measure(), goal, strict=True)
        self._send(
            goal, max(_SHORTEST_SECONDS, *(axis.travel_time(end - start) for axis, start, end in ways))
        )

    def halt(self) -> None:
        """Only a move of our own is stopped, so opening and closing the head command nothing."""
        if self._link.clock.now() < self._due + self._link.settings.timeout_seconds:
            self._send(self.measure(), _HALT_SECONDS)

    def diagnosis(self, jitter: float) -> str:
        """For joints that have not arrived."""
        if any(self._joints[name].last_away(jitter) > self._sent_at for name in self._names):
            return ""
        return (
            f"Nothing moves on commands to {self._topic.name}. See that `ros2 control list_controllers` "
            f"calls it active, and that its joints are exactly {', '.join([*self._names, *self._held])}. "
            f"List any others in hardware.{self._key}.other_joints. "
        )

    def _check_heard(self) -> None:
        if not self._link.discover(lambda: self._link.is_heard(self._topic)):
            raise HeadError(
                f"Nothing listens to {self._topic.name}. Start the controller, or set "
                f"hardware.{self._key}.controller to a joint_trajectory_controller that "
                "`ros2 control list_controllers` names."
            )

    def _send(self, goal: Sequence[float], seconds: float) -> None:
        for name, held in self._held.items():
            # A joint that sags would creep down if it were always sent to where it is.
            if abs((position := self._joints[name].state.position) - held) > _SAG:
                self._held[name] = position
        positions = {**dict(zip(self._names, goal, strict=True)), **self._held}
        self._sent_at = self._link.clock.now()
        self._due = self._sent_at + seconds
        self._link.publish(self._topic, messages.trajectory(positions, seconds))
