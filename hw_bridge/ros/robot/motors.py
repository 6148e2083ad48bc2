"""Two joints of a robot as `Motors`, and a third as a `TurningBase`."""

import math

from fovsim.head import HeadError, Rig
from fovsim.head.axis import Axis
from fovsim.head.camera import wrap_angle
from hw_bridge.ros.robot.controller import Controller, as_cubic
from hw_bridge.ros.robot.joints import JointStates
from hw_bridge.ros.robot.link import Link
from hw_bridge.ros.robot.settings import BaseJointSettings

_STILL_SECONDS, _STUCK_SECONDS = 0.1, 0.5
_TURN_ATTEMPTS = 3


class JointMotors:
    """`rig` has the times that moves are to take."""

    def __init__(self, link: Link, joints: JointStates, rig: Rig) -> None:
        settings = link.settings
        self.controller = Controller(link, joints, settings, "ros", (settings.pan_joint, settings.tilt_joint))
        self.faults = 0
        """Rises when a joint has stirred between two readings, even if it is back in its place."""
        self._clock, self._joints, self._axes = link.clock, joints, (rig.pan, rig.tilt)
        self._jitter, self._read_at = math.radians(settings.jitter_deg), link.clock.now()

    def start_move(self, pan: float, tilt: float) -> None:
        self.controller.move((pan, tilt), self._axes)

    def angles(self) -> tuple[float, float]:
        before, self._read_at = self._read_at, self._clock.now()
        pan, tilt = self._joints.measure(self._joints.aiming)[:2]
        self.faults += self._joints.last_moved(self._jitter) > before
        return pan, tilt

    def halt(self) -> None:
        self.controller.halt()

    def close(self) -> None:
        """The link is the mount's to close."""


class JointBase:
    def __init__(
        self, link: Link, joints: JointStates, settings: BaseJointSettings, speed_deg: float
    ) -> None:
        self._controller = Controller(link, joints, settings, "ros.base", (settings.joint,))
        self._clock, self._joint, self._settings = link.clock, joints[settings.joint], settings
        self._axis = as_cubic(Axis(speed_deg=speed_deg, acceleration_deg=4 * speed_deg))
        self._tolerance = math.radians(link.settings.tolerance_deg)
        self._jitter = math.radians(link.settings.jitter_deg)
        self._goal: float | None = None
        self._due, self._attempts = -math.inf, 0

    def start_turn(self, yaw: float) -> None:
        self._goal, self._attempts = yaw, 0
        self._send(yaw)

    def is_turning(self) -> bool:
        """A turn that ends elsewhere is sent again, because its command may have been lost."""
        miss = 0.0 if self._goal is None else wrap_angle(self._goal - self.yaw())
        made = self._joint.state.made
        still = made - self._joint.last_away(self._jitter)
        if abs(miss) <= self._tolerance:
            return made < self._due or still < _STILL_SECONDS
        if min(still, made - self._due) >= _STUCK_SECONDS and self._goal is not None:
            if self._attempts == _TURN_ATTEMPTS:
                raise HeadError(
                    f"{self._controller.diagnosis(self._jitter)}The base stops "
                    f"{abs(math.degrees(miss)):.1f}° from its goal. '{self._settings.joint}' must be free "
                    "to turn without end."
                )
            self._send(self._goal)
        return True

    def yaw(self) -> float:
        turned = self._controller.measure()[0] - math.radians(self._settings.zero_deg)
        return wrap_angle(self._settings.sign * turned) + 0.0

    def halt(self) -> None:
        self._goal, self._due = None, -math.inf
        self._controller.halt()

    def close(self) -> None:
        """The link is the mount's to close."""

    def _send(self, yaw: float) -> None:
        way = self._settings.sign * wrap_angle(yaw - self.yaw())
        self._controller.move([self._joint.state.position + way], [self._axis])
        self._due, self._attempts = self._clock.now() + self._axis.travel_time(way), self._attempts + 1
