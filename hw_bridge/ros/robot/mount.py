"""All that a head takes from a ROS 2 robot, and the detections that it gives back."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fovsim.gaze.events import Detection
from fovsim.head import HeadError, Rig
from hw_bridge import messages
from hw_bridge.cameras.device import CameraSettings, Stream
from hw_bridge.clock import Clock
from hw_bridge.motors.supervisor import Supervisor
from hw_bridge.ros.middleware import require_ros
from hw_bridge.ros.robot.camera import TopicCamera
from hw_bridge.ros.robot.controller import as_cubic
from hw_bridge.ros.robot.joints import JointStates
from hw_bridge.ros.robot.lenses import rig_as_published
from hw_bridge.ros.robot.link import Link
from hw_bridge.ros.robot.motors import JointBase, JointMotors
from hw_bridge.ros.robot.settings import RobotSettings, TopicCameraSettings

_LISTS = {messages.MARKERS: messages.markers, messages.DETECTIONS: messages.detections}


def open_dds(settings: RobotSettings, clock: Clock) -> Link:
    require_ros("hardware.ros", "sensor_msgs", "trajectory_msgs", "visualization_msgs")
    from hw_bridge.ros.robot.dds import DdsLink

    return DdsLink(settings, clock)


class RobotMount(Supervisor):
    """The robot's pan and tilt joints, with the `cameras` and the `base` that share their link."""

    motors: JointMotors
    base: JointBase | None = None

    def __init__(
        self,
        settings: RobotSettings,
        rig: Rig,
        cameras: Iterable[tuple[CameraSettings, Stream]],
        clock: Clock,
        open_link: Callable[[RobotSettings, Clock], Link] = open_dds,
    ) -> None:
        self._link = link = open_link(settings, clock)
        try:
            self._joints = joints = JointStates(link)
            self._check_first_angles(rig)
            rig = rig.model_copy(update={"pan": as_cubic(rig.pan), "tilt": as_cubic(rig.tilt)})
            if settings.base and rig.base:
                self.base = JointBase(link, joints, settings.base, rig.base.speed_deg)
            super().__init__(JointMotors(link, joints, rig), settings, rig, clock)
            self.cameras = {
                stream.name: TopicCamera(camera, stream, link, joints)
                for camera, stream in cameras
                if isinstance(camera, TopicCameraSettings)
            }
            self.rig = rig_as_published(self.rig, self.cameras, link)
            for name, camera in self.cameras.items():
                camera.set_lens(self.rig.camera("left" if name == "stereo" else name))
        except BaseException:
            link.close()
            raise

    def announce(self, found: Sequence[Detection]) -> None:
        """In the robot's own frame, and by its own clock, so that tf can place them."""
        settings, stamp = self._link.settings, self._joints.pan.stamps.newest
        placed = [replace(each, position=each.position + np.array([*settings.pivot_xy, 0])) for each in found]
        for topic, listing in _LISTS.items():
            if self._link.knows(topic):  # vision_msgs is not part of a base installation
                self._link.publish(topic, listing(placed, stamp, settings.frame))

    def close(self) -> None:
        self._link.close()

    def _miss(self, reading: Any) -> str | None:
        miss = super()._miss(reading)
        return miss and self.motors.controller.diagnosis(self._jitter) + miss

    def _check_first_angles(self, rig: Rig) -> None:
        """From a joint that counts to 2π, or in degrees, the first move would be a long sweep."""
        settings = self._link.settings
        for name, joint in (("pan", settings.pan_joint), ("tilt", settings.tilt_joint)):
            axis, position = getattr(rig, name), math.degrees(self._joints[joint].state.position)
            zero, sign = (getattr(settings, f"{name}_{key}") for key in ("zero_deg", "sign"))
            reach = 180 if name == "pan" else 120
            if not min(axis.min_deg, -reach) <= sign * (position - zero) <= max(axis.max_deg, reach):
                raise HeadError(
                    f"{settings.joint_states} has '{joint}' at {position:.0f}°, far from "
                    f"hardware.ros.{name}_zero_deg, {zero:g}°. Set that to the joint's angle when the "
                    "cameras face forward. Joint states must be in radians."
                )
