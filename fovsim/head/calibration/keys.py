"""The many names that programs and tutorials give to the parts of a calibration."""

import re
from collections.abc import Mapping
from typing import Any

from fovsim.head.calibration.syntax import Entries

# Without case or punctuation. The earlier of two spellings in one file counts.
_SPELLINGS = {
    "camera_matrix": "cameramatrix k m cm mtx cammatrix cammat cameramat intrinsicmatrix intrinsics "
    "intrinsic cameraintrinsics",
    "distortion_coefficients": "distortioncoefficients distortioncoeffs distortioncoefficient distcoeffs "
    "distcoeff distcoefs distcoef distcoefficients distortion dist d",
    "distortion_model": "distortionmodel distortiontype lensmodel",
    "camera_model": "cameramodel",
    "fisheye_model": "fisheyemodel fisheye isfisheye usefisheye",
    "xi": "xi",
    "image_width": "imagewidth width imgwidth framewidth",
    "image_height": "imageheight height imgheight frameheight",
    "image_size": "imagesize imgsize cameraresolution resolution framesize size dim",
    "rectification_matrix": "rectificationmatrix rectification",
    "projection_matrix": "projectionmatrix projection projmatrix p",
    "R": "r rotationmatrix rotation rot om",
    "T": "t translationvector translation trans",
    "T_cn_cnm1": "tcncnm1",
    "T_cam_imu": "tcamimu",
    "T_imu_cam": "timucam tbs",
    "binning_x": "binningx",
    "binning_y": "binningy",
    "roi": "roi",
    "rostopic": "rostopic",
}
_KEYS = {spelling: key for key, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_OF_EVERY_CAMERA = (
    "distortion_model",
    "camera_model",
    "fisheye_model",
    "image_width",
    "image_height",
    "image_size",
)
_EYES = {"l": "left", "r": "right"}
_MARKED = (
    re.compile(rf"(?P<spelling>{'|'.join(_KEYS)})(?:cam|camera)?(?P<mark>left|right|l|r|\d)"),
    re.compile(rf"(?P<mark>left|right|l|r|(?:cam|camera)\d)(?:cam|camera)?(?P<spelling>{'|'.join(_KEYS)})"),
)


def standard(entries: Mapping[Any, Any]) -> Entries:
    """The entries that fovsim knows, under its names for them."""
    found = {plain(key): value for key, value in entries.items()}
    return {key: found[spelling] for spelling, key in reversed(_KEYS.items()) if spelling in found}


def cameras_in(entries: Mapping[Any, Any]) -> dict[str, Entries]:
    """Each camera's standard entries: in sections, under marked keys such as K1 or mtx_left, or alone."""
    own = standard(entries)
    marked: dict[str, Entries] = {}
    for key, value in entries.items():
        found = next(filter(None, (pattern.fullmatch(plain(key)) for pattern in _MARKED)), None)
        if found and plain(key) not in _KEYS:
            marked.setdefault(_EYES.get(found["mark"], found["mark"]), {})[found["spelling"]] = value
    sections = {str(name): value for name, value in entries.items() if isinstance(value, Mapping)}
    shared = {key: own[key] for key in _OF_EVERY_CAMERA if key in own}
    for groups in (dict(sorted(marked.items())), sections):
        cameras = {
            name: shared | standard(group) for name, group in groups.items() if _is_camera(standard(group))
        }
        if len(cameras) > 1 or (cameras and not _is_camera(own)):
            return cameras
    return {"": own} if _is_camera(own) else {}


def _is_camera(entries: Entries) -> bool:
    """A lone number under k1 is a coefficient, and a mapping under 'intrinsics' is a section."""
    matrix = entries.get("camera_matrix")
    return isinstance(matrix, list | str) or (isinstance(matrix, Mapping) and "data" in matrix)


def plain(key: Any) -> str:
    return re.sub(r"[\W_]", "", str(key).lower())
