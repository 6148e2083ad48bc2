"""The text of a calibration file as nested mappings and lists, whichever program wrote it."""

import codecs
import re
from pathlib import Path
from typing import Any

import cv2

from fovsim.inputs.errors import InputError
from fovsim.inputs.yaml_files import MAX_DEPTH, parse_yaml

FORMATS = "ROS's YAML, INI and echoed camera_info, OpenCV's YAML, XML and JSON, and Kalibr's camera chains"
MAX_BYTES = 10_000_000
MAX_BRACKETS = 2000
MAX_CAMERAS = 32
_MAX_KEYS = 1000
_LONGEST_MATRIX = 16
_STAMP = re.compile(r"^ +(stamp|seq|secs?|nsecs|nanosec):.*\n", re.MULTILINE)
Entries = dict[str, Any]


def parse(path: Path) -> Entries:
    """A file with several cameras may give a mapping for each, under its name."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB. Is it the right file?")
    is_utf16 = path.read_bytes().startswith(codecs.BOM_UTF16_LE)  # what `>` writes in PowerShell
    text = path.read_text(encoding="utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if re.search(r"^[ \t]*\[image\]", text, re.MULTILINE | re.IGNORECASE):
        return _ros_ini(path, text)
    if "opencv-matrix" in text or "<opencv_storage" in text:
        return _file_storage(path, text)
    if re.search(r"^header:", text, re.MULTILINE) and "frame_id:" in text:
        return _echoed_messages(path, text)
    if "\0" in text or ":" not in text:
        raise InputError(f"{path}: not a calibration that fovsim reads. It reads {FORMATS}.")
    # OpenCV's "%YAML:1.0" is not YAML, and an echoed message ends as if another followed.
    return parse_yaml(re.sub(r"^%YAML.*", "", text).rstrip().removesuffix("\n---").encode(), path)


def _ros_ini(path: Path, text: str) -> Entries:
    """Not INI as configparser knows it: a name on one line, and its numbers on the next ones.

    Each camera's section has the size of the [image] before it.
    """
    cameras: Entries = {}
    image: Entries = {}
    section, numbers = image, []
    for line in (re.split("[#;]", line)[0].strip() for line in text.splitlines()):
        if line.lower() == "[image]":
            section = image = {}
        elif line.startswith("["):
            if line[1:-1] in cameras or len(cameras) == MAX_CAMERAS:
                raise InputError(f"{path}: {line} is repeated, or one of too many. Keep one for each camera.")
            section = cameras[line[1:-1]] = {key: image[key] for key in ("width", "height") if key in image}
        elif line[:1].isalpha():
            numbers = section[line.lower()] = []
        else:
            numbers += line.split()
    return cameras or image


def _echoed_messages(path: Path, text: str) -> Entries:
    """From `ros2 topic echo` or `rostopic echo`, by frame. It may hold notices, and be cut by Ctrl-C."""
    parts = re.split(r"^---[ \t]*$", _STAMP.sub("", text), flags=re.MULTILINE)
    if len(parts) > 1 and "do_rectify" not in parts[-1] and any("header:" in part for part in parts[:-1]):
        parts.pop()
    messages = dict.fromkeys(part[part.index("header:") :].strip() for part in parts if "header:" in part)
    cameras: Entries = {}
    for message in messages:
        values = parse_yaml(re.sub(r"(?s)(do_rectify: \w+\}?).*", r"\1", message).encode(), path)
        header = values.pop("header", None)
        frame = str(header.get("frame_id") if isinstance(header, dict) else "")
        if cameras.setdefault(frame, values) != values or len(cameras) > MAX_CAMERAS:
            raise InputError(f"{path}: its messages hold different calibrations. Keep the one that is right.")
    return cameras


def _file_storage(path: Path, text: str) -> Entries:
    if sum(map(text.count, "[{<")) > MAX_BRACKETS:  # OpenCV's parsers recurse without a limit
        raise InputError(f"{path}: over {MAX_BRACKETS} brackets. Keep only the calibration's own entries.")
    text = text.lstrip()
    if text.startswith("<opencv_storage"):
        text = f'<?xml version="1.0"?>\n{text}'
    elif not text.startswith(("<", "{", "%YAML")):
        text = f"%YAML:1.0\n{text}"
    if text.startswith("%") and any(_levels(line) > 10 * MAX_DEPTH for line in text.splitlines()):
        raise InputError(f"{path}: nested too deeply. Keep only the calibration's own entries.")
    try:
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        entries = _plain(storage.root(), MAX_DEPTH)
    except (cv2.error, SystemError):
        entries = None
    if not isinstance(entries, dict):
        raise InputError(f"{path}: OpenCV cannot read it. Is it complete, and indented with spaces?")
    return entries


def _levels(line: str) -> int:
    """At most how many levels of YAML a line opens without brackets."""
    return len(line) - len(line.lstrip(" -")) + line.count(":") + line.count("- ") + line.count("--")


def _plain(node: Any, depth: int) -> Any:
    """Long lists, which hold the corners and poses of the boards, are left out."""
    if node.isMap() and depth and node.size() <= _MAX_KEYS:
        return {key: _plain(node.getNode(key), depth - 1) for key in node.keys()}  # noqa: SIM118
    if node.isSeq() and depth and node.size() <= _LONGEST_MATRIX:
        return [_plain(node.at(index), depth - 1) for index in range(node.size())]
    if node.isInt() or node.isReal():
        return node.real()
    return node.string() if node.isString() else None
