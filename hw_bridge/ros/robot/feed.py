"""One image topic: its latest pictures, each dated, and whether they can be believed."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from fovsim.head import Camera, HeadError
from fovsim.inputs.errors import InputError, warn_once
from hw_bridge.messages import read_stamp
from hw_bridge.ros.robot.encodings import Picture, decode
from hw_bridge.ros.robot.joints import JointStates
from hw_bridge.ros.robot.link import Link
from hw_bridge.ros.robot.settings import TopicCameraSettings
from hw_bridge.ros.robot.stamps import Stamps

_KINDS = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_KEPT, _FIRST = 8, 4
_SAME_CLOCK_SECONDS = 30
"""Stamps that trail those of the joint states by less are late. Any others come from another clock."""
_VISIBLE_PIXELS = 2
_STATE_SECONDS = 0.02  # a joint's state may be dated this much too late


class Received(NamedTuple):
    message: Any
    made: float
    """When it was stamped, on our clock."""
    first_made: float
    """The same for the first of an unbroken run of messages with these very pixels."""
    delay: float
    """The least by which that run seemed late. A clock that was set back a little makes all seem so."""


class Feed:
    lens: Camera
    """It says how far the head must turn for the picture to change."""

    def __init__(
        self, link: Link, joints: JointStates, settings: TopicCameraSettings, key: str, topic: str
    ) -> None:
        self.topic, self._link, self._joints, self._settings, self._key = topic, link, joints, settings, key
        self._stamps = Stamps(link.settings.simulator)
        self._received: deque[Received] = deque(maxlen=_KEPT)
        self._has_noise = False
        link.listen(key, topic, _KINDS, self._hear)

    def first_picture(self) -> Picture:
        """Also learns, with the head at rest, whether this camera ever gives the same pixels twice."""
        self._link.discover(lambda: len(self._received) >= _FIRST)
        if not (received := self._received.copy()):
            raise HeadError(
                f"{self.topic} has a publisher, but no picture arrives. Large messages are easily lost, so "
                f"set hardware.{self._key} to a compressed topic, or check the camera."
            )
        if not self._stamps.newest:
            warn_once(
                f"{self.topic} has no stamps, so a picture that is held up cannot be told from a new one."
            )
        is_changing = all(each.first_made == each.made for each in received)
        self._has_noise = is_changing and not self._link.settings.simulator
        return self.picture(received[-1])

    def since(self, moment: float) -> list[Received]:
        """Those stamped from then on, oldest first."""
        return [each for each in self._received.copy() if each.made >= moment]

    def picture(self, received: Received) -> Picture:
        try:
            return decode(received.message)
        except InputError as error:
            raise HeadError(f"{self.topic} (hardware.{self._key}): {error}") from None

    def is_frozen(self, received: Received) -> bool:
        """A driver may go on stamping its last picture. But a camera without noise repeats a still scene."""
        if received.first_made == received.made:
            return False
        moved = self._joints.last_moved(_VISIBLE_PIXELS / self.lens.fx, self.lens.fixed)
        if not self._has_noise and received.first_made + received.delay >= moved - _STATE_SECONDS:
            return False
        pixels = self.picture(received)[0]
        return not np.all(pixels == pixels[0, 0])  # a blank wall looks the same from every pose

    def trouble(self, asked: float) -> str | None:
        """Why it has no picture from after that moment."""
        section, last = f"hardware.{self._key.partition('.')[0]}", self._received[-1]
        if self._stamps.heard_at < self._link.clock.now() - self._settings.timeout_seconds / 2:
            return (
                f"{self.topic} has stopped sending pictures. Check the camera and the network, or raise "
                f"{section}.timeout_seconds for a slow camera."
            )
        if last.made < asked + self._settings.latency_seconds:
            problem = f"The newest picture on {self.topic} is {self._link.clock.now() - last.made:.1f} s old."
            if self._lateness() > self._settings.timeout_seconds / 2:
                problem += f" If its clock is not that of the joint states, set {section}.own_clock to true."
            return f"{problem} Use a compressed topic or a lower rate, or raise {section}.timeout_seconds."
        if self.is_frozen(last):
            return (
                f"{self.topic} repeats one picture under new stamps. Restart the camera's driver or, for a "
                "simulator, set hardware.ros.simulator to true."
            )
        return None

    def _lateness(self) -> float:
        """How much longer than a joint state even the quickest picture has taken."""
        lateness = self._stamps.offset - self._joints.pan.stamps.offset
        return lateness if 0 < lateness < _SAME_CLOCK_SECONDS and not self._settings.own_clock else 0.0

    def _hear(self, message: Any) -> None:
        arrival = self._link.clock.now()
        if (date := self._stamps.date(read_stamp(message), arrival)) is None:
            return
        first_made = made = date - self._lateness()
        delay = arrival - date
        if self._received and (last := self._received[-1]).message.data == message.data:
            first_made, delay = last.first_made, min(last.delay, delay)
        self._received.append(Received(message, made, first_made, delay))
