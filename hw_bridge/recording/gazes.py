"""Finds a recorded frame by where it looked, for a replay that has left the recorded order."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from fovsim.head import HeadError, Pose, Rig
from hw_bridge.recording.contents import Shot
from hw_bridge.recording.reader import Entry, Place

TOLERANCE = 0.1
"""How far a frame's gaze may be from the one asked for, as a share of that camera's field."""
_SAME_ZOOM = 0.05


class Gazes:
    """`served` grabs, from the start, have been handed out already."""

    def __init__(self, entries: Iterable[Entry], rig: Rig, served: int, source: object) -> None:
        self._grabs = [
            {shot.name: (shot, place) for shot, place in zip(call.shots, places, strict=True)}
            for call, places in entries
            if call.shots
        ]
        shots = [next(iter(grab.values()))[0] for grab in self._grabs]
        poses = np.array([shot.camera.carried(shot.pose) for shot in shots]).reshape(-1, 3)
        self._focals = np.array([shot.camera.fx / shot.camera.width for shot in shots])
        self._azimuths, self._tilts = poses[:, 0] + poses[:, 2], poses[:, 1]
        self._uses = (np.arange(len(poses)) < served).astype(int)
        self._rig, self._source = rig, source
        self._holding: dict[tuple[object, ...], np.ndarray] = {}

    def find(
        self, names: Sequence[str], sizes: Sequence[tuple[int, int]], pose: Pose, zoom: float
    ) -> list[tuple[Shot, Place]]:
        """The nearest exposure that is large enough. Of several, the least used, and then the earliest."""
        if (key := (*names, *sizes)) not in self._holding:
            self._holding[key] = np.flatnonzero([_holds(grab, names, sizes) for grab in self._grabs])
        holding, camera = self._holding[key], self._rig.camera(names[0], zoom)
        if self._rig.has_zoom(names[0]):
            holding = holding[np.isclose(self._focals[holding], camera.fx / camera.width, _SAME_ZOOM)]
        pose = camera.carried(pose)
        across = (self._azimuths[holding] - pose.pan - pose.yaw + math.pi) % math.tau - math.pi
        distances = np.hypot(across, self._tilts[holding] - pose.tilt)
        near = distances <= TOLERANCE * camera.fov[0]
        if not near.any():
            raise self._missing(names, sizes[0], pose, camera.fov_deg, distances)
        steps = np.rint(distances[near] / math.radians(self._rig.pan.step_deg))
        best = holding[near][np.lexsort((self._uses[holding[near]], steps))[0]]
        self._uses[best] += 1
        return [self._grabs[best][name] for name in names]

    def _missing(
        self, names: Sequence[str], size: tuple[int, int], pose: Pose, fov_deg: float, distances: np.ndarray
    ) -> HeadError:
        what = "stereo pair" if len(names) > 1 else f"{names[0]} frame"
        what += f" {fov_deg:.1f}° wide" * self._rig.has_zoom(names[0])
        gaze = "pan {:.2f}°, tilt {:.2f}°, yaw {:.2f}°".format(*map(math.degrees, pose))
        if len(distances):
            lack = f"no {what} at {gaze}; the nearest is {math.degrees(distances.min()):.2f}° away"
        else:
            lack = f"no {what} of {size[0]}×{size[1]} pixels or more, at {gaze} or elsewhere"
        return HeadError(
            f"{self._source}: the recording holds {lack}. "
            "Replay it with the agent, seed and settings that made it, or record this run."
        )


def _holds(grab: dict, names: Sequence[str], sizes: Sequence[tuple[int, int]]) -> bool:
    return all(
        name in grab and grab[name][0].camera.width >= width and grab[name][0].camera.height >= height
        for name, (width, height) in zip(names, sizes, strict=True)
    )
