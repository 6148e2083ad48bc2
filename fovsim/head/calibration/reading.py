"""Finds a camera in calibration files, and reads its lens and its place among the others."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from fovsim.head.calibration.fields import Calibration, Size, off_centre
from fovsim.head.calibration.keys import cameras_in, plain, standard
from fovsim.head.calibration.syntax import FORMATS, MAX_CAMERAS, Entries, parse
from fovsim.head.distortion import FISHEYE, PLUMB_BOB, RATIONAL, standard_coefficients
from fovsim.inputs.errors import InputError, warn_once

_MODEL_SPELLINGS = {
    PLUMB_BOB: "plumbbob radtan radialtangential brownconrady none",
    RATIONAL: "rationalpolynomial rational",
    FISHEYE: "equidistant equi fisheye kannalabrandt kannalabrandt4 kb4 opencvfisheye",
}
_MODELS = {spelling: model for model, spellings in _MODEL_SPELLINGS.items() for spelling in spellings.split()}
_FLAGS = dict.fromkeys(("0", "false", "no"), PLUMB_BOB) | dict.fromkeys(("1", "true", "yes"), FISHEYE)
_UNSUPPORTED = ("omni", "omnidir", "omnidirectional", "mei", "ucm", "eucm", "ds", "doublesphere", "fov")
_LARGEST_TANGENTIAL = 0.02
_LARGEST_SKEW = 2  # pixels, at the top of the picture
Place = tuple[np.ndarray, np.ndarray]


@contextmanager
def blaming(*paths: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{_listed(paths)}: not a usable calibration: {error}.") from None


def read_calibration(*paths: Path, role: str = "", name: str | None = None) -> Calibration:
    """The only camera of these files, or else the one called `name`, or else the one that suits `role`."""
    files = [parse(path) for path in paths]
    entries = {key: value for file in files for key, value in file.items()}
    alone = [camera for found in map(cameras_in, files) if len(found) == 1 for camera in found.values()]
    with blaming(*paths):
        cameras = dict(zip(("left", "right"), alone, strict=True)) if len(alone) == 2 else cameras_in(entries)
        if not cameras:
            raise ValueError(f"'camera_matrix' is missing. fovsim reads {FORMATS}")
        if len(cameras) > MAX_CAMERAS or len(alone) > 2:
            raise ValueError("too many cameras. Keep those of the head")
        if len(cameras) > 1 and re.fullmatch(r"(cam\d+ ?)+", " ".join(cameras)):
            cameras = dict(sorted(cameras.items(), key=lambda item: int(item[0][3:])))
        name = _choose(cameras, role, name)
        camera = cameras[name]
        matrix = _matrix(camera)
        distortion = _distortion(camera, paths)
        size = _size(camera, matrix)
        turn, centre = _place(cameras, name, standard(entries)) or (None, np.zeros(3))
        return Calibration(size, matrix, distortion, turn, centre, _window(camera, size), _binning(camera))


def _choose(cameras: Mapping[str, Entries], role: str, name: str | None) -> str:
    if name is not None and name in cameras:
        return name
    if name is None:
        labels = {key: f"{key} {camera.get('rostopic', '')}".lower() for key, camera in cameras.items()}
        suited = [key for key, label in labels.items() if role in label or len(cameras) == 1]
        if len(suited) == 1:
            return suited[0]
        names_eyes = any(re.search("left|right|tele", label) for label in labels.values())
        if len(cameras) == 2 and role in ("left", "right") and not names_eyes:
            return list(cameras)[role == "right"]
    if "" in cameras:
        raise ValueError(f"it holds one camera, without a name. Remove names.{role}")
    raise ValueError(
        f"it holds the cameras {', '.join(cameras)}. Say which is the {role} one, as in "
        f"'names: {{{role}: {next(iter(cameras))}}}' under 'calibration'"
    )


def _matrix(camera: Entries) -> np.ndarray:
    kind = "omni" if "xi" in camera else str(camera.get("camera_model") or "pinhole")
    numbers = _numbers(camera, "camera_matrix")
    # Beside a 3×3 matrix, an unknown name is the product's.
    if plain(kind) in _UNSUPPORTED or (numbers.size != 9 and plain(kind) not in ("pinhole", *_MODELS)):
        raise ValueError(
            f"the camera model '{kind}' is not supported. In Kalibr, use pinhole-equi or -radtan"
        )
    if numbers.size == 4:  # as Kalibr lists them
        fx, fy, cx, cy = numbers
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    matrix = _numbers(camera, "camera_matrix", 3, 3)
    if matrix[2, :2].any():
        raise ValueError("'camera_matrix' is transposed, as MATLAB's is. Transpose it, and any rotation")
    if abs(matrix[0, 1] * matrix[1, 2]) > _LARGEST_SKEW * abs(matrix[1, 1]):
        raise ValueError(f"a skew of {matrix[0, 1]:g} is not modelled. Calibrate without skew")
    return matrix


def _distortion(camera: Entries, paths: tuple[Path, ...]) -> np.ndarray:
    values, model = _numbers(camera, "distortion_coefficients"), _stated_model(camera)
    if model is None and len(values) == 4:
        # cv2.fisheye writes four, as a column. Tangential terms are small.
        stored = camera["distortion_coefficients"]
        is_column = (
            stored.get("rows") == 4
            if isinstance(stored, Mapping)
            else len(stored) == 4 and np.ndim(stored) == 2
        )
        remedy = f"Add 'distortion_model: {FISHEYE}' or 'distortion_model: {PLUMB_BOB}' to the file"
        if is_column or np.abs(values[2:]).max() > _LARGEST_TANGENTIAL:
            raise ValueError(f"four distortion coefficients may be a fisheye's, or k1, k2, p1, p2. {remedy}")
        warn_once(
            f"{_listed(paths)}: read its four coefficients as k1, k2, p1, p2, not a fisheye's. {remedy}."
        )
    return np.array(standard_coefficients(model or PLUMB_BOB, values))


def _stated_model(camera: Entries) -> str | None:
    name, kind = (str(camera.get(key) or "") for key in ("distortion_model", "camera_model"))
    models = [model for model in (_MODELS.get(plain(name), name), _MODELS.get(plain(kind))) if model]
    if "fisheye_model" in camera:
        if (flag := str(camera["fisheye_model"]).lower().removesuffix(".0")) not in _FLAGS:
            raise ValueError("'fisheye_model' must be 0 or 1")
        models.append(_FLAGS[flag])
    if FISHEYE in models and set(models) != {FISHEYE}:
        raise ValueError("one entry calls the lens a fisheye, and another does not. Remove the wrong one")
    return models[0] if models else None


def _size(camera: Entries, matrix: np.ndarray) -> Size | None:
    if "image_width" in camera or "image_height" in camera:
        width, height = (_whole(camera, key) for key in ("image_width", "image_height"))
    elif isinstance(size := camera.get("image_size"), Mapping) and "data" not in size:
        return _size(standard(size), matrix)
    elif isinstance(size, list | Mapping):
        width, height = map(int, _numbers(camera, "image_size", 2))
        if min(width, height) > 0 and off_centre(matrix, (height, width)) < 0.1 < off_centre(
            matrix, (width, height)
        ):
            raise ValueError(
                f"its size, {width}×{height}, seems to give the height first. Put the width first"
            )
    else:
        return None
    if min(width, height) < 1:
        raise ValueError("the image size must be positive")
    return width, height


def _window(camera: Entries, size: Size | None) -> tuple[int, int, int, int] | None:
    """ROS's region of interest. All zeros stand for the whole picture."""
    roi = camera.get("roi")
    if not isinstance(roi, Mapping):  # as a list, it is what OpenCV found valid after undistorting
        return None
    x, y, width, height = (
        _whole({key: 0, **roi}, key) for key in ("x_offset", "y_offset", "width", "height")
    )
    if not (x or y or width or height):
        return None
    if not (size and 0 <= x < x + width <= size[0] and 0 <= y < y + height <= size[1]):
        raise ValueError(
            "the region of interest is empty, or not inside the calibrated picture. Correct 'roi'"
        )
    return x, y, width, height


def _binning(camera: Entries) -> Size:
    x, y = (max(_whole({key: 1, **camera}, key), 1) for key in ("binning_x", "binning_y"))
    return x, y


def _place(cameras: Mapping[str, Entries], name: str, pair: Entries) -> Place | None:
    """The turn from this camera's frame into one that its fellows share, and its centre there."""
    camera, order = cameras[name], list(cameras.values())
    index = list(cameras).index(name)
    if len(order) == 2 and "T" in pair:  # OpenCV's: from the first camera's frame to the second's
        if name == "right" or (index == 1 and name != "left"):
            turn = _numbers(pair, "R")
            turn = cv2.Rodrigues(turn)[0] if turn.size == 3 else _numbers(pair, "R", 3, 3)
            return _inverse(turn, _numbers(pair, "T", 3))
        return np.eye(3), np.zeros(3)
    if len(order) > 1 and all("T_cn_cnm1" in later for later in order[1:]):  # Kalibr's, likewise
        chain = np.eye(4)
        for link in order[1 : index + 1]:
            chain = _numbers(link, "T_cn_cnm1", 4, 4) @ chain
        return _inverse(chain[:3, :3], chain[:3, 3])
    if "T_cam_imu" in camera:
        transform = _numbers(camera, "T_cam_imu", 4, 4)
        return _inverse(transform[:3, :3], transform[:3, 3])
    if "T_imu_cam" in camera:
        transform = _numbers(camera, "T_imu_cam", 4, 4)
        return transform[:3, :3], transform[:3, 3]
    return _rectified_place(camera)


def _rectified_place(camera: Entries) -> Place | None:
    if "projection_matrix" not in camera or _numbers(camera, "projection_matrix").size == 9:
        return None
    projection = _numbers(camera, "projection_matrix", 3, 4)
    if not (projection[0, 0] and projection[1, 1]):
        return None
    key = "R" if "R" in camera and "rectification_matrix" not in camera else "rectification_matrix"
    turn = _numbers(camera, key, 3, 3) if key in camera or projection[:, 3].any() else np.eye(3)
    centre = np.array([-projection[0, 3] / projection[0, 0], -projection[1, 3] / projection[1, 1], 0])
    return turn if turn.any() else np.eye(3), centre  # some drivers leave it as zeros


def _inverse(turn: np.ndarray, shift: np.ndarray) -> Place:
    return turn.T, -turn.T @ shift


def _numbers(entries: Mapping, key: str, *shape: int) -> np.ndarray:
    if key not in entries:
        raise ValueError(f"'{key}' is missing")
    value = entries[key].get("data") if isinstance(entries[key], Mapping) else entries[key]
    try:
        numbers = np.array(value, float).reshape(shape or -1)  # INI files and PyYAML leave them as text
    except (TypeError, ValueError, OverflowError):
        amount = "×".join(map(str, shape)) or "only"
        raise ValueError(f"'{key}' must hold {amount} numbers, with points as decimal marks") from None
    if not (np.abs(numbers) < 1e12).all():
        raise ValueError(f"'{key}' must hold finite numbers")
    return numbers


def _whole(entries: Mapping, key: str) -> int:
    return int(_numbers(entries, key, 1)[0])


def _listed(paths: tuple[Path, ...]) -> str:
    return ", ".join(map(str, paths))
