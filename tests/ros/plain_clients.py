"""What a user's own nodes do. They know ROS 2 and the manual, and nothing of fovsim."""

import json
import sys
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from visualization_msgs.msg import Marker, MarkerArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def fields(message):
    return {pair.key: json.loads(pair.value) for pair in message.status[0].values}


def joints(second, frame="", **angles):
    message = JointState(name=list(angles), position=list(angles.values()))
    message.header.stamp.sec, message.header.frame_id = second, frame
    return message


def spin_until(node, condition, repeat=lambda: None):
    due = 0
    while not condition():
        if time.monotonic() > due:
            repeat()
            due = time.monotonic() + 0.5
        rclpy.spin_once(node, timeout_sec=0.1)


def records_by_second(node, topic):
    records = {}
    node.create_subscription(
        DiagnosticArray,
        topic,
        lambda message: records.update({message.header.stamp.sec: fields(message)}),
        10,
    )
    return records


def read_names(node, namespace="/fovsim"):
    latest = {}
    for kind, topic in ((DiagnosticArray, "search/status"), (MarkerArray, "markers")):
        node.create_subscription(
            kind, f"{namespace}/{topic}", lambda message: latest.update({type(message): message}), LATCHED
        )

    def is_done():
        if len(latest) < 2 or not fields(status := latest[DiagnosticArray])["done"]:
            return False
        return latest[MarkerArray].markers[0].header.stamp == status.header.stamp

    spin_until(node, is_done)
    labels = [each.text for each in latest[MarkerArray].markers if each.type == Marker.TEXT_VIEW_FACING]
    return {**fields(latest[DiagnosticArray]), "labels": labels}


def lose_goals(node):
    """Passes the goals on to a head that listens elsewhere, but loses the first copy of every fifteenth."""
    publisher, seen, lost = node.create_publisher(JointState, "/robot/relayed", 10), set(), []

    def relay(goal):
        stamp = goal.header.stamp.sec, goal.header.stamp.nanosec
        is_lost = stamp not in seen and len(seen) % 15 == 4
        seen.add(stamp)
        (lost.append if is_lost else publisher.publish)(goal)

    node.create_subscription(JointState, "/robot/head/goal", relay, 10)
    return {**read_names(node, "/robot"), "lost": len(lost)}


def send_a_late_result(node):
    """Each step waits for its belief, so the order in which the node hears things is certain."""
    head = node.create_publisher(JointState, "/fovsim/joint_states", 10)
    recognizer = node.create_publisher(DiagnosticArray, "/fovsim/object/probabilities", 10)
    beliefs = records_by_second(node, "/fovsim/object/belief")

    def send(second, pan, probabilities):
        values = {"classes": ["cup", "ball"], "probabilities": probabilities}
        pairs = [KeyValue(key=key, value=json.dumps(value)) for key, value in values.items()]
        result = DiagnosticArray(status=[DiagnosticStatus(values=pairs)])
        result.header.stamp.sec = second

        def repeat():
            head.publish(joints(100 + second, elbow=1.0))  # the rest of the robot
            recognizer.publish(DiagnosticArray())  # nonsense is ignored
            recognizer.publish(result)
            if second == 2:
                head.publish(joints(3, pan=pan))  # a frame whose result will be late
            if pan is not None:
                head.publish(joints(second, pan=pan))

        beliefs.pop(second, None)
        spin_until(node, lambda: second in beliefs, repeat)
        return beliefs[second]

    cup, ball = [0.8, 0.2], [0.2, 0.8]
    steps = {"first": send(1, 0.0, cup), "jitter": send(2, 0.005, cup), "repeat": send(2, 0.005, cup)}
    return {**steps, "saccade": send(4, 0.1, ball), "late": send(3, None, cup), "next": send(5, 0.1, ball)}


def send_goals(node):
    publisher = node.create_publisher(JointState, "/fovsim/head/goal", 10)
    statuses = records_by_second(node, "/fovsim/head/status")
    goals = [
        joints(1, pan=9.0),
        joints(2, roll=0.0),
        joints(3, "rear"),
        joints(4, yaw=float("nan")),
        joints(5, tilt=0.2),
    ]
    for goal in goals:
        spin_until(node, lambda: goal.header.stamp.sec in statuses, lambda: publisher.publish(goal))  # noqa: B023
    print("RESULT", json.dumps(list(statuses.values())), flush=True)
    spin_until(node, lambda: False, lambda: publisher.publish(joints(6, pan=1.0)))


if __name__ == "__main__":
    rclpy.init()
    print("RESULT", json.dumps(globals()[sys.argv[1]](rclpy.create_node("user"))), flush=True)
    assert not any(name.startswith(("fovsim", "hw_bridge")) for name in sys.modules)
