"""What the five nodes share: publishing plain values, and matching messages by their stamps.

Every message about one frame has the stamp of the goal that asked for it. Visual attention repeats a request
until it is answered, and the others answer a repeat as they did before. So nodes may start in any order, and
neither a lost message nor a restart stalls the chain.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import rclpy
from rclpy.duration import Duration

from fovsim.gaze.view import View
from fovsim.head import Frame, Pose, Rig
from fovsim.inputs.errors import InputError
from hw_bridge.messages import Fields, read_camera, read_stamp
from hw_bridge.ros.conversion import QUEUE, filled, message_class, quality
from hw_bridge.ros.topics import CAMERA_INFOS, IMAGES, JOINT_STATES, NAMESPACE, Topic

Outgoing = list[tuple[Topic, Fields]]
Parts = dict[Topic, Any]
"""What was read from the messages of one stamp."""


class Recent(dict[int, Any]):
    """By stamp, forgetting the oldest."""

    def __init__(self, size: int = QUEUE) -> None:
        self._size = size

    def __setitem__(self, stamp: int, value: Any) -> None:
        super().__setitem__(stamp, value)
        if len(self) > self._size:
            del self[next(iter(self))]


class Node:
    def __init__(self, name: str, publishes: Iterable[Topic]) -> None:
        self.ros = rclpy.create_node(name, namespace=NAMESPACE)
        self.log = self.ros.get_logger()
        self._publishers = {
            topic: self.ros.create_publisher(message_class(topic.type), topic.name, quality(topic.latched))
            for topic in publishes
        }
        self._listeners: dict[Topic, list[Callable[[int, Any], None]]] = {}
        self._last_stamp = 0

    def new_stamp(self) -> int:
        """ROS time in nanoseconds, and never the same twice."""
        self._last_stamp = max(self.ros.get_clock().now().nanoseconds, self._last_stamp + 1)
        return self._last_stamp

    def publish(self, outgoing: Outgoing) -> None:
        for topic, fields in outgoing:
            self._publishers[topic].publish(filled(message_class(topic.type)(), fields))

    def listen(self, topic: Topic, listener: Callable[[int, Any], None]) -> None:
        """It gets the stamp (0 without one) and what the topic's reader makes of the message."""
        if topic not in self._listeners:
            self.ros.create_subscription(
                message_class(topic.type),
                topic.name,
                lambda message: self._hear(topic, message),
                quality(topic.latched),
            )
        self._listeners.setdefault(topic, []).append(listener)

    def gather(
        self, topics: Sequence[Topic], listener: Callable[[int, Parts], None], kept: int = QUEUE
    ) -> None:
        """It is called when each topic has brought a message of one stamp, in whatever order."""
        waiting = {topic: Recent(kept) for topic in topics}

        def keep(topic: Topic) -> Callable[[int, Any], None]:
            def hear(stamp: int, value: Any) -> None:
                waiting[topic][stamp] = value
                if all(stamp in values for values in waiting.values()):
                    listener(stamp, {each: values.pop(stamp) for each, values in waiting.items()})

            return hear

        for topic in topics:
            self.listen(topic, keep(topic))

    def answer(
        self, topics: Sequence[Topic], work: Callable[[int, Parts], Outgoing], kept: int = QUEUE
    ) -> None:
        """Gathers, and publishes what `work` returns. A stamp that has an answer is not worked on again."""
        answers = Recent(kept)

        def respond(stamp: int, parts: Parts) -> None:
            answers[stamp] = outgoing = answers.get(stamp) or work(stamp, parts)
            self.publish(outgoing)

        self.gather(topics, respond, kept)

    def close(self) -> None:
        """Lets subscribers have the last state first."""
        for topic, publisher in self._publishers.items():
            if topic.latched:
                publisher.wait_for_all_acked(Duration(seconds=1))
        self.ros.destroy_node()

    def _hear(self, topic: Topic, message: Any) -> None:
        try:
            if (value := topic.read(message)) is None:
                return
        except ValueError as error:
            self.log.warning(f"Ignoring a message on {topic.name}: {error}", throttle_duration_sec=5)
            return
        stamp = read_stamp(message) if hasattr(message, "header") else 0
        for listener in self._listeners[topic]:
            listener(stamp, value)


def frame_from(parts: Parts, stamp: int, rig: Rig, camera: str) -> Frame:
    lens = read_camera(parts[CAMERA_INFOS[camera]], rig.camera(camera))
    pose: Pose = parts[JOINT_STATES]
    return Frame(parts[IMAGES[camera]], stamp / 1e9, *pose, lens)


def view_from(parts: Parts, stamp: int, rig: Rig, index: int = 0) -> View:
    right = frame_from(parts, stamp, rig, "right") if rig.right else None
    return View(frame_from(parts, stamp, rig, "left"), right, index)


def check_profile(own: str, asked: str) -> None:
    if own != asked:
        raise InputError(
            f"This node has the profile '{own}', another '{asked}'. Give all the same --profile."
        )
