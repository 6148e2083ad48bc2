"""Every observation that an env can give. Each is computed only if it was asked for."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from gymnasium import spaces

from fovsim.envs import picture_observers
from fovsim.envs.observable import Observable
from fovsim.envs.picture_observers import Size
from fovsim.gaze.codes import SLOTS, CandidateColumn, OpticsField, ProgressField, RecognitionField
from fovsim.head import Head, Rig
from fovsim.head.camera import bearing, wrap_angle
from fovsim.head.rig import CAMERA_NAMES, check_resolution
from fovsim.inputs.errors import InputError, unknown_name

TARGET_RESOLUTION = 64, 48


@dataclass(frozen=True)
class Observer:
    space: Callable[[Observable], spaces.Space]
    read: Callable[[Observable], np.ndarray]


def choose(observers: Mapping[str, Observer], names: Sequence[str]) -> dict[str, Observer]:
    """In a fixed order, since reading a camera takes time on the head's clock."""
    names = [names] if isinstance(names, str) else names
    if not names:
        raise InputError(f"Choose at least one observation from: {', '.join(observers)}.")
    if unknown := [name for name in names if name not in observers]:
        raise unknown_name("observation", unknown[0], observers)
    return {name: observer for name, observer in observers.items() if name in names}


def check_stereo(names: Collection[str], rig: Rig) -> None:
    if rig.right is None and (needing := [name for name in ("right", "depth") if name in names]):
        raise InputError(
            f"The observation '{needing[0]}' needs stereo, and this rig has none. Leave it out, or give the "
            "rig a right camera."
        )


def picture_sizes(
    observers: Mapping[str, Observer], resolution: Size | Mapping[str, Size], usual: Size
) -> dict[str, Size]:
    """The target's picture has a size of its own, unless `resolution` names it."""
    stated = resolution if isinstance(resolution, Mapping) else {}
    if unknown := [name for name in stated if name not in observers]:
        raise unknown_name("observation", unknown[0], observers)
    sizes = dict.fromkeys(observers, usual if isinstance(resolution, Mapping) else resolution)
    return {
        name: check_resolution(size)
        for name, size in {**sizes, "target": TARGET_RESOLUTION, **stated}.items()
    }


def numbers(read: Callable[[Observable], object], *shape: int) -> Observer:
    return Observer(
        lambda _: spaces.Box(-1, 1, shape, np.float32),
        lambda env: np.array(read(env), np.float32).clip(-1, 1),
    )


def picture(name: str, channels: int, draw: Callable[[Observable, Size], np.ndarray | None]) -> Observer:
    """Black while there is nothing to show."""

    def sized(env: Observable) -> np.ndarray:
        size = env.size_of(name)
        image, shape = draw(env, size), (*size[::-1], channels)
        if image is None:
            return np.zeros(shape, np.uint8)
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA).reshape(shape)  # also copies it

    return Observer(lambda env: spaces.Box(0, 255, (*env.size_of(name)[::-1], channels), np.uint8), sized)


def _camera(name: str) -> Observer:
    return picture(name, 3, lambda env, _: env.camera_image(name))


def seen_from_gaze(head: Head, point: np.ndarray) -> tuple[float, float, float]:
    """The pan and tilt from the present gaze to a world point, over π, and 1 / its range in metres."""
    gaze, offset = head.pose(), point - head.rig.pivot
    azimuth, elevation = bearing(offset)
    pan, tilt = wrap_angle(azimuth - gaze.yaw - gaze.pan), elevation - gaze.tilt
    return pan / math.pi, tilt / math.pi, 1 / math.hypot(*offset)


def _candidates(env: Observable) -> np.ndarray:
    search, table = env.scanned_search(), np.zeros((SLOTS, len(CandidateColumn)))
    for row, candidate in zip(table, search.candidates, strict=False):
        proposal, place = candidate.proposal, seen_from_gaze(search.head, candidate.point)
        row[:] = 1, proposal.score, *place, proposal.reserve, *env.appearance.of(candidate)
    return table


def _recognition(env: Observable) -> list[float]:
    fixation, head = env.search.fixation, env.search.head
    if fixation is None:
        return [0] * len(RecognitionField)
    reaim = [0.0, 0.0, 0.0]
    if fixation.next_aim is not None:
        gaze = head.pose()
        aim = head.rig.aim(fixation.next_aim, gaze.yaw)
        reaim = [1, (aim.pan - gaze.pan) / math.pi, (aim.tilt - gaze.tilt) / math.pi]
    return [1, fixation.match.found, fixation.detection is not None, fixation.match.score, *reaim]


def progress_of(env: Observable, left: float) -> list[float]:
    found = len(env.search.detections)
    return [left, 1 - env.steps / env.settings.max_steps, found / (found + 4)]


def _progress(env: Observable) -> list[float]:
    return progress_of(env, env.search.views_left / len(env.search.plan))


def optics_of(rig: Rig, views: int) -> np.ndarray:
    view_width = (math.tau if rig.base else rig.pan.limits[1] - rig.pan.limits[0]) / views
    return np.array([*rig.camera("left").fov, *rig.camera("tele").fov, view_width]) / math.pi


OBSERVERS = {
    **{name: _camera(name) for name in CAMERA_NAMES},
    "saliency": picture("saliency", 1, picture_observers.saliency),
    "depth": picture("depth", 1, picture_observers.depth),
    "log_polar": picture("log_polar", 3, picture_observers.retina),
    "visited": picture("visited", 1, picture_observers.visited),
    "candidates": numbers(_candidates, SLOTS, len(CandidateColumn)),
    "recognition": numbers(_recognition, len(RecognitionField)),
    "pose": numbers(lambda env: [wrap_angle(angle) / math.pi for angle in env.search.head.pose()], 3),
    "progress": numbers(_progress, len(ProgressField)),
    "optics": numbers(lambda env: optics_of(env.search.head.rig, len(env.search.plan)), len(OpticsField)),
    "action_mask": Observer(  # not MultiBinary, which wrappers that stack or normalise refuse
        lambda env: spaces.Box(0, 1, (env.choices,), np.int8), lambda env: env.action_masks().astype(np.int8)
    ),
}
