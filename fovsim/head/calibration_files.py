"""Reads ROS camera_info files (YAML and INI) and OpenCV's FileStorage files (YAML, XML and JSON)."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fovsim.head.calibration import Calibration
from fovsim.inputs.errors import InputError
from fovsim.inputs.yaml_files import read_yaml

MAX_BYTES = 10_000_000
MAX_BRACKETS = 2000
_INI_KEYS = {
    "width": "image_width",
    "height": "image_height",
    "camera matrix": "camera_matrix",
    "distortion": "distortion_coefficients",
    "rectification": "rectification_matrix",
    "projection": "projection_matrix",
}
_OPENCV_ALIASES = {"cameramatrix": "camera_matrix", "distcoeffs": "distortion_coefficients"}
Entries = Mapping[str, Any]


def read_calibration(path: Path) -> Calibration:
    """One camera."""
    entries = _entries(path)
    with blaming(path):
        if "m1" in entries:
            raise ValueError("it describes a pair. List it under 'stereo'")
        if any(entries.get(key) not in (None, 0, 1) for key in ("binning_x", "binning_y")):
            raise ValueError("binning is not applied. Remove it, and state the rig's resolution instead")
        roi = entries.get("roi") or {}
        if not isinstance(roi, Mapping) or roi.get("x_offset") or roi.get("y_offset"):
            raise ValueError("a region of interest is not applied. Calibrate the cropped picture")
        distortion = _numbers(entries, "distortion_coefficients")
        model = "equidistant" if np.any(entries.get("fisheye_model")) else entries.get("distortion_model")
        rectification, baseline = None, 0.0
        if (
            "projection_matrix" in entries
            and (projection := _numbers(entries, "projection_matrix", 3, 4))[0, 0]
        ):
            rectification = _numbers(entries, "rectification_matrix", 3, 3)
            baseline = -projection[0, 3] / projection[0, 0]
        matrix = _numbers(entries, "camera_matrix", 3, 3)
        return Calibration(
            _size(entries), matrix, distortion, str(model or _model(distortion)), rectification, baseline
        )


def read_opencv_stereo(*paths: Path) -> tuple[Calibration, Calibration]:
    """Left and right from M1, D1, M2, D2, R and T, in one file or spread over several."""
    entries = {key: value for path in paths for key, value in _entries(path).items()}
    with blaming(*paths):
        turn, shift = _numbers(entries, "r", 3, 3), _numbers(entries, "t", 3)
        right_centre = -turn.T @ shift
        if not right_centre[0] > 0:
            raise ValueError("T[0] must be negative: camera 1 is the left one")
        baseline = float(np.linalg.norm(right_centre))
        across = right_centre / baseline
        down = np.cross((0, 0, 1), across) / np.hypot(*across[:2])
        level = np.array([across, down, np.cross(across, down)])
        eyes = []
        for eye, rectification, offset in (("1", level, 0.0), ("2", level @ turn.T, baseline)):
            matrix, distortion = _numbers(entries, f"m{eye}", 3, 3), _numbers(entries, f"d{eye}")
            eyes.append(
                Calibration(_size(entries), matrix, distortion, _model(distortion), rectification, offset)
            )
        return eyes[0], eyes[1]


@contextmanager
def blaming(*paths: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{', '.join(map(str, paths))}: not a usable calibration: {error}.") from None


def _entries(path: Path) -> Entries:
    """Top-level values under lower-case names."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB. Is it the right file?")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if re.search(r"^\s*\[image\]", text, re.MULTILINE):
        return _ini_entries(text)
    if "opencv-matrix" in text or text.startswith("%YAML:"):
        return _opencv_entries(path, text)
    return {str(key).lower(): value for key, value in read_yaml(path).items()}


def _ini_entries(text: str) -> Entries:
    """Not INI as configparser knows it: a name on one line, and its numbers on the next ones."""
    entries: dict[str, list[str]] = {}
    numbers: list[str] = []
    for line in (line.partition("#")[0].strip() for line in text.splitlines()):
        if line[:1].isalpha() or line.startswith("["):
            entries[_INI_KEYS.get(line, line)] = numbers = []
        else:
            numbers += line.split()
    return entries


def _opencv_entries(path: Path, text: str) -> Entries:
    if sum(map(text.count, "[{<")) > MAX_BRACKETS:  # OpenCV's parsers recurse without a limit
        raise InputError(f"{path}: over {MAX_BRACKETS} brackets. Keep only the calibration's own entries.")
    entries = {}
    try:
        storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
        for name in storage.root().keys():  # noqa: SIM118 (a FileNode cannot be iterated)
            node, key = storage.getNode(name), _OPENCV_ALIASES.get(name.lower(), name.lower())
            if node.isMap() and (data := node.getNode("data")).isSeq() and data.size() <= 16:
                entries[key] = [data.at(index).real() for index in range(data.size())]
            elif node.isInt() or node.isReal() or node.isString():
                entries[key] = node.string() if node.isString() else node.real()
    except (cv2.error, SystemError):
        raise InputError(f"{path}: OpenCV cannot read it. Is it complete?") from None
    return entries


def _numbers(entries: Entries, key: str, *shape: int) -> np.ndarray:
    if key not in entries:
        raise ValueError(f"'{key}' is missing")
    value = entries[key].get("data") if isinstance(entries[key], Mapping) else entries[key]
    try:
        numbers = np.array(value, float).reshape(shape or -1)  # PyYAML leaves 1e-05 a string
    except (TypeError, ValueError):
        raise ValueError(f"'{key}' must hold {'×'.join(map(str, shape)) or 'only'} numbers") from None
    if not np.isfinite(numbers).all():
        raise ValueError(f"'{key}' must hold finite numbers")
    return numbers


def _size(entries: Entries) -> tuple[int, int] | None:
    if "image_width" not in entries:
        return None
    width, height = (int(_numbers(entries, key, 1)[0]) for key in ("image_width", "image_height"))
    if min(width, height) < 1:
        raise ValueError("the image size must be positive")
    return width, height


def _model(distortion: np.ndarray) -> str:
    return "plumb_bob" if len(distortion) <= 5 else "rational_polynomial"
