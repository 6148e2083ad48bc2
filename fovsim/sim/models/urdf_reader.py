"""Reads a URDF, and refuses what PyBullet would crash on, misread, or turn down without a reason."""

import math
import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from fovsim.head.camera import gaze_rotation
from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import read_xml

MAX_URDF_BYTES = 5_000_000
MAX_LINKS = 127  # PyBullet reports no pose for more
_TAGS = ("link", "joint", "material")
_JOINT_TYPES = ("fixed", "revolute", "continuous", "prismatic", "floating", "planar", "spherical")
_SIZES = {"box": ("size",), "sphere": ("radius",), "cylinder": ("radius", "length"), "mesh": ()}
_SIZES["capsule"] = _SIZES["cylinder"]
_WITH_DEFAULT = re.compile(r"\$\(optenv \w+ ([^()$]*)\)")  # xacro leaves these in some expanded files


def read_urdf(path: Path) -> Element:
    if path.stat().st_size > MAX_URDF_BYTES:
        raise InputError(f"{path}: over {MAX_URDF_BYTES // 10**6} MB. Is it a URDF?")
    robot = read_xml(path, "URDF")
    if robot.tag != "robot":
        raise InputError(f"{path}: starts with <{robot.tag}>, not <robot>. Convert it to URDF.")
    robot[:] = [child for child in robot if child.tag in _TAGS or child.tag.startswith("xacro:")]
    for element in robot.iter():
        element.attrib = {name: _WITH_DEFAULT.sub(r"\1", value) for name, value in element.items()}
        values = element.attrib.values()
        if element.tag.startswith("xacro:") or any("${" in value or "$(" in value for value in values):
            raise InputError(f"{path}: is a xacro file. Expand it first: xacro {path.name} > robot.urdf")
    try:
        _check_tree(robot)
        for link in robot.iterfind("link"):
            _check_link(link)
        for colour in robot.iterfind(".//material/color"):
            numbers(colour, "rgba", 4)
    except ValueError as error:
        raise InputError(f"{path}: not a valid URDF: {error}.") from None
    return robot


def numbers(element: Element, name: str, count: int, default: str = "") -> np.ndarray:
    """As in PyBullet, a vector may have numbers to spare."""
    text = element.get(name, default)
    try:
        values = [float(word) for word in text.replace(", ", " ").split()]
    except ValueError:
        values = []
    values = values[:count] if count > 1 else values
    if len(values) != count or not all(map(math.isfinite, values)):
        wanted = "a number" if count == 1 else f"{count} numbers with spaces between"
        raise ValueError(f"<{element.tag}> needs {wanted} as '{name}', not '{text[:60]}'")
    return np.array(values)


def sizes(shape: Element) -> list[float]:
    return [
        size
        for name in _SIZES[shape.tag]
        for size in numbers(shape, name, 3 if name == "size" else 1).tolist()
    ]


def mesh_scale(shape: Element) -> np.ndarray:
    """One number stands for three, as in PyBullet."""
    return numbers(shape, "scale", 1 if len(shape.get("scale", "1").split()) == 1 else 3, "1") * np.ones(3)


def origin(parent: Element, scale: float = 1.0) -> np.ndarray:
    transform = np.eye(4)
    if (pose := parent.find("origin")) is not None:
        roll, pitch, yaw = numbers(pose, "rpy", 3, "0 0 0")
        transform[:3, :3] = gaze_rotation(yaw, -pitch, roll)
        transform[:3, 3] = numbers(pose, "xyz", 3, "0 0 0") * scale
    return transform


def link_frames(robot: Element, scale: float = 1.0) -> dict[str, np.ndarray]:
    """Of each link that the root reaches, in the root's frame, with every joint at zero."""
    joints = [(_end(joint, "parent"), _end(joint, "child"), joint) for joint in robot.iterfind("joint")]
    children = {child for _, child, _ in joints}
    reached = [name for link in robot.iterfind("link") if (name := link.attrib["name"]) not in children][:1]
    frames = dict.fromkeys(reached, np.eye(4))
    for link in reached:
        for parent, child, joint in joints:
            if parent == link:
                frames[child] = frames[link] @ origin(joint, scale)
                reached.append(child)
    return frames


def _end(joint: Element, end: str) -> str:
    return next((element.get("link", "") for element in joint.iterfind(end)), "")


def _check_tree(robot: Element) -> None:
    links, joints = [link.get("name", "") for link in robot.iterfind("link")], robot.findall("joint")
    if not 0 < len(links) <= MAX_LINKS:
        raise ValueError(f"it needs 1 to {MAX_LINKS} links, and has {len(links)}")
    for names, what in (
        (links, "link's name"),
        ([joint.get("name", "") for joint in joints], "joint's name"),
        ([_end(joint, "child") for joint in joints], "joint's child"),
    ):
        for name, count in Counter(names).items():
            if count > 1 or not name:
                raise ValueError(f"the {what} '{name}' is repeated" if name else f"a {what} is missing")
    for joint in joints:
        name, kind = joint.attrib["name"], joint.get("type")
        for link in (_end(joint, "parent"), _end(joint, "child")):
            if link not in links:
                raise ValueError(f"the joint '{name}' joins '{link}', which is not a link")
        if kind not in _JOINT_TYPES:
            raise ValueError(f"the type of the joint '{name}' must be one of {', '.join(_JOINT_TYPES)}")
        if kind in ("revolute", "prismatic") and joint.find("limit") is None:
            raise ValueError(f"the {kind} joint '{name}' needs a <limit>")
    if loose := set(links) - set(link_frames(robot)):
        raise ValueError(f"joints must join all links in one tree, and '{min(loose)}' is loose or in a loop")


def _check_link(link: Element) -> None:
    try:
        for inertial in link.iterfind("inertial"):
            origin(inertial)
            if (mass := inertial.find("mass")) is None or inertial.find("inertia") is None:
                raise ValueError("<inertial> needs a <mass> and an <inertia>")
            numbers(mass, "value", 1)
        for part in (*link.iterfind("visual"), *link.iterfind("collision")):
            origin(part)
            shape = part.find("geometry/*")
            if shape is not None and (part.tag, shape.tag) == ("collision", "plane"):
                continue
            if shape is None or shape.tag not in _SIZES:
                raise ValueError(f"a <{part.tag}> needs a <geometry> with one of {', '.join(_SIZES)}")
            if shape.tag == "mesh" and not (shape.get("filename") and mesh_scale(shape).all()):
                raise ValueError("<mesh> needs a 'filename', and a 'scale' other than 0")
            sizes(shape)
    except ValueError as error:
        raise ValueError(f"in the link '{link.get('name')}', {error}") from None
