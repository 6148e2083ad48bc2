"""Every observation that an env can give. Each is computed only if it was asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np
from gymnasium import spaces

from fovsim.gaze.codes import SLOTS, CandidateColumn, OpticsField, ProgressField, RecognitionField
from fovsim.head.camera import bearing, wrap_angle

if TYPE_CHECKING:
    from fovsim.envs.base import HeadEnv


@dataclass(frozen=True)
class Observer:
    space: Callable[["HeadEnv"], spaces.Space]
    read: Callable[["HeadEnv"], np.ndarray]


def _numbers(read: Callable[["HeadEnv"], object], *shape: int) -> Observer:
    return Observer(
        lambda _: spaces.Box(-1, 1, shape, np.float32),
        lambda env: np.array(read(env), np.float32).clip(-1, 1),
    )


def _picture(read: Callable[["HeadEnv"], np.ndarray | None], channels: int) -> Observer:
    """Black while there is nothing to show."""

    def sized(env: "HeadEnv") -> np.ndarray:
        image, (width, height) = read(env), env.resolution
        if image is None:
            return np.zeros((height, width, channels), np.uint8)
        return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA).reshape(
            height, width, channels
        )

    return Observer(lambda env: spaces.Box(0, 255, (*env.resolution[::-1], channels), np.uint8), sized)


def _candidates(env: "HeadEnv") -> np.ndarray:
    search, table = env.scanned_search(), np.zeros((SLOTS, len(CandidateColumn)))
    gaze = search.head.pose()
    for row, candidate in zip(table, search.candidates, strict=False):
        offset = candidate.point - search.head.rig.pivot
        azimuth, elevation = bearing(offset)
        pan, tilt = wrap_angle(azimuth - gaze.yaw - gaze.pan) / math.pi, (elevation - gaze.tilt) / math.pi
        row[:] = (
            1,
            candidate.proposal.score,
            pan,
            tilt,
            1 / np.linalg.norm(offset),
            candidate.proposal.reserve,
        )
    return table


def _recognition(env: "HeadEnv") -> list[float]:
    fixation, head = env.search.fixation, env.search.head
    if fixation is None:
        return [0] * len(RecognitionField)
    reaim = [0.0, 0.0, 0.0]
    if fixation.next_aim is not None:
        gaze = head.pose()
        aim = head.rig.aim(fixation.next_aim, gaze.yaw)
        reaim = [1, (aim.pan - gaze.pan) / math.pi, (aim.tilt - gaze.tilt) / math.pi]
    return [1, fixation.match.found, fixation.detection is not None, fixation.match.score, *reaim]


def _progress(env: "HeadEnv") -> list[float]:
    search = env.search
    found = len(search.detections)
    return [search.views_left / len(search.plan), 1 - env.steps / env.max_steps, found / (found + 4)]


def _optics(env: "HeadEnv") -> np.ndarray:
    rig, plan = env.search.head.rig, env.search.plan
    view_width = (math.tau if rig.base else rig.pan.limits[1] - rig.pan.limits[0]) / len(plan)
    return np.array([*rig.camera("left").fov, *rig.camera("tele").fov, view_width]) / math.pi


def _saliency(env: "HeadEnv") -> np.ndarray | None:
    saliency = getattr(env.scanned_search().attention, "saliency", None)
    return None if saliency is None else cv2.convertScaleAbs(saliency, alpha=255 / max(saliency.max(), 1e-9))


OBSERVERS = {
    "left": _picture(lambda env: env.camera_image("left"), 3),
    "right": _picture(lambda env: env.camera_image("right"), 3),
    "tele": _picture(lambda env: env.camera_image("tele"), 3),
    "saliency": _picture(_saliency, 1),
    "candidates": _numbers(_candidates, SLOTS, len(CandidateColumn)),
    "recognition": _numbers(_recognition, len(RecognitionField)),
    "pose": _numbers(lambda env: [wrap_angle(angle) / math.pi for angle in env.search.head.pose()], 3),
    "progress": _numbers(_progress, len(ProgressField)),
    "optics": _numbers(_optics, len(OpticsField)),
    "action_mask": Observer(
        lambda env: spaces.MultiBinary(env.choices), lambda env: env.action_masks().astype(np.int8)
    ),
}
