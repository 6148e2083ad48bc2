"""A rig's kinematics as URDF, from which robot_state_publisher makes the transforms."""

import math
from xml.etree.ElementTree import Element, SubElement, tostring

from scipy.spatial.transform import Rotation

from fovsim.head import Pose, Rig
from hw_bridge.messages import WORLD, mount_of


def urdf_of(rig: Rig) -> str:
    """With the links of `assets/head/head.urdf`, but this rig's height, limits and calibrated mounts."""
    robot = Element("robot", name="fovsim_head")
    SubElement(robot, "link", name=WORLD)

    def hang(name: str, kind: str, parent: str, child: str) -> Element:
        SubElement(robot, "link", name=child)
        joint = SubElement(robot, "joint", name=name, type=kind)
        SubElement(joint, "parent", link=parent)
        SubElement(joint, "child", link=child)
        return joint

    SubElement(hang("stand", "fixed", WORLD, "pivot"), "origin", xyz=f"0 0 {rig.height}")
    SubElement(hang("yaw", "continuous", "pivot", "base"), "axis", xyz="0 0 1")
    for name, axis, links, about in (
        ("pan", rig.pan, ("base", "pan_link"), "0 0 1"),
        ("tilt", rig.tilt, ("pan_link", "platform"), "0 -1 0"),
    ):
        joint = hang(name, "revolute", *links)
        lower, upper = map(str, axis.limits)
        SubElement(joint, "axis", xyz=about)
        speed = str(math.radians(axis.speed_deg))
        SubElement(joint, "limit", lower=lower, upper=upper, effort="0", velocity=speed)
    for name, camera in rig.cameras.items():
        angles = Rotation.from_matrix(camera.placement(Pose())[0]).as_euler("xyz")
        origin = {"xyz": " ".join(map(str, camera.position)), "rpy": " ".join(map(str, angles))}
        SubElement(hang(f"{name}_mount", "fixed", mount_of(camera), name), "origin", origin)
    return tostring(robot, encoding="unicode")
