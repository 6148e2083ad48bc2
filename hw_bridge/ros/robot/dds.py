"""The `Link` to a real ROS 2 graph, which a thread of its own listens to."""

import os
import threading
from typing import Any

import rclpy
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from fovsim.head import HeadError
from hw_bridge.clock import Clock
from hw_bridge.messages import JOINT_STATES, Fields, Topic
from hw_bridge.ros.conversion import filled, message_class, quality
from hw_bridge.ros.middleware import loopback_variables
from hw_bridge.ros.robot.link import Link, Listener
from hw_bridge.ros.robot.settings import RobotSettings

_SPIN_SECONDS = 0.1
_STATES_QUEUE, _PICTURES_QUEUE = 50, 2


class DdsLink(Link):
    """It has a context of its own, so the program's other nodes and its signals are left alone."""

    def __init__(self, settings: RobotSettings, clock: Clock) -> None:
        super().__init__(settings, clock)
        if not settings.network:
            os.environ.update(loopback_variables(os.environ))
        self._context = rclpy.Context()
        try:
            rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
            self._node = rclpy.create_node("fovsim_head", context=self._context)
        except Exception as error:  # rclpy's classes for these are private, and differ between releases
            raise HeadError(f"ROS 2 did not start. Check its environment variables. {error}") from None
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._publishers: dict[Topic, Any] = {}
        self._is_open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def offers(self) -> dict[str, str]:
        names = (name for name, _ in self._node.get_topic_names_and_types())
        return {name: each.topic_type for name in names for each in self._publishers_of(name)}

    def subscribe(self, topic: Topic, listener: Listener) -> None:
        """Best effort suits any publisher, but loses a whole picture with any of its packets.

        Joint states always take it, because another of their publishers may yet appear.
        """
        offered = [each.qos_profile for each in self._publishers_of(topic.name)]
        is_states = topic.type == JOINT_STATES.type
        wanted = QoSProfile(depth=_STATES_QUEUE if is_states else _PICTURES_QUEUE)
        if is_states or any(each.reliability != ReliabilityPolicy.RELIABLE for each in offered):
            wanted.reliability = ReliabilityPolicy.BEST_EFFORT
        if topic.type.endswith("/CameraInfo") and all(
            each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offered
        ):
            wanted.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self._node.create_subscription(message_class(topic.type), topic.name, listener, wanted)

    def publish(self, topic: Topic, fields: Fields) -> None:
        self._publisher(topic).publish(filled(message_class(topic.type)(), fields))

    def is_heard(self, topic: Topic) -> bool:
        return self._publisher(topic).get_subscription_count() > 0

    def knows(self, topic: Topic) -> bool:
        try:
            return bool(message_class(topic.type))
        except ImportError:
            return False

    def close(self) -> None:
        """A last halt, and the last detections, are delivered first."""
        if not self._is_open:
            return
        self._is_open = False
        self._executor.wake()
        self._thread.join()
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=1))
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.try_shutdown()

    def _publishers_of(self, name: str) -> list[Any]:
        return self._node.get_publishers_info_by_topic(name)

    def _publisher(self, topic: Topic) -> Any:
        if topic not in self._publishers:
            wanted = quality(topic.latched)
            wanted.depth = 1  # after a break in the link, only the last command may be delivered
            self._publishers[topic] = self._node.create_publisher(
                message_class(topic.type), topic.name, wanted
            )
        return self._publishers[topic]

    def _spin(self) -> None:
        while self._is_open:
            self._executor.spin_once(_SPIN_SECONDS)
