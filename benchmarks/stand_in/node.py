"""The stand-in as a plain rclpy node, in real time. Run it only where discovery stays on loopback.

python -m benchmarks.stand_in.node SCENARIO SEED

It prints the detections that it hears, so it is also a plain client of those.
"""

import array
import json
import sys
import time
from typing import Any

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs import msg as sensor_msgs
from trajectory_msgs.msg import JointTrajectory
from visualization_msgs.msg import Marker, MarkerArray

from benchmarks.stand_in.robot import IMAGES, INFOS, STATE_SECONDS, STATES, TYPES, Robot
from benchmarks.stand_in.room import robot_in
from fovsim.sim.simulation import Simulation

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
QUALITIES = {STATES: qos_profile_sensor_data, IMAGES["tele"]: qos_profile_sensor_data, INFOS["tele"]: LATCHED}


def fill(message: Any, values: dict[str, Any]) -> Any:
    for name, value in values.items():
        if isinstance(value, dict):
            fill(getattr(message, name), value)
        else:
            setattr(message, name, array.array("B", value) if isinstance(value, bytes) else value)
    return message


def show(markers: MarkerArray) -> None:
    places = [each.pose.position for each in markers.markers if each.type == Marker.SPHERE]
    frame = markers.markers[0].header.frame_id
    print("HEARD", json.dumps({"frame": frame, "places": [[p.x, p.y, p.z] for p in places]}), flush=True)


def serve(robot: Robot) -> None:
    node, began = rclpy.create_node("robot"), time.monotonic()
    kinds = {topic: getattr(sensor_msgs, kind.rpartition("/")[2]) for topic, kind in TYPES.items()}
    publishers = {
        topic: node.create_publisher(kind, topic, QUALITIES.get(topic, 2)) for topic, kind in kinds.items()
    }
    sent = set()

    def now() -> float:
        return time.monotonic() - began

    def send(messages: Any) -> None:
        for topic, values in list(messages):
            if topic not in sent:
                publishers[topic].publish(fill(kinds[topic](), values))
            if QUALITIES.get(topic) is LATCHED:
                sent.add(topic)

    for topic in robot.controllers:
        node.create_subscription(
            JointTrajectory,
            topic,
            lambda goal, topic=topic: robot.hear(topic, goal, now()),
            qos_profile_sensor_data,
        )
    node.create_subscription(MarkerArray, "/fovsim/markers", show, LATCHED)
    node.create_timer(STATE_SECONDS, lambda: send(robot.states(now())))
    node.create_timer(1 / robot.frame_rate, lambda: send(robot.pictures(now())))
    print("READY", flush=True)
    rclpy.spin(node)


if __name__ == "__main__":
    stand_in = robot_in(Simulation(sys.argv[1]), int(sys.argv[2]))
    list(stand_in.pictures(0))  # loads the kernels
    assert not any(name.startswith("hw_bridge") for name in sys.modules)
    rclpy.init()
    serve(stand_in)
