"""Agents for Find-v0 and Track-v0 that read the ground truth, but act as any other must."""

import numpy as np

from fovsim.gaze.codes import TRACK_REACH
from fovsim.head.camera import bearing, wrap_angle


class _Oracle:
    def __init__(self, env):
        self._env = env

    def reset(self, seed):
        pass

    def target(self):
        return self._env.truth.centre(self._env.truth.targets()[0])


class FindOracle(_Oracle):
    """Turns the shorter way until the target is in the wide view, and looks at its cell."""

    def act(self, observation):
        head, (columns, rows) = self._env.search.head, self._env.grid
        camera, gaze = head.rig.camera("left").resized(columns, rows), head.pose()
        turn = wrap_angle(bearing(self.target())[0] - gaze.pan - gaze.yaw)
        column, row = np.rint(camera.project(self.target(), gaze)) if abs(turn) < 0.7 else (-1, -1)
        if 0 <= column < columns and 0 <= row < rows:
            return int(row) * columns + int(column)
        horizon = round(np.clip(camera.cy + camera.fy * np.tan(gaze.tilt), 0, rows - 1))
        return (rows + horizon) * columns + (0 if turn > 0 else columns - 1)


class TrackOracle(_Oracle):
    """Aims at where the target will be when the next picture is taken, hidden or not."""

    def act(self, observation):
        head = self._env.search.head
        with self._env.truth.world.rewound(head.now() + 0.14):
            aim = head.rig.aim(self.target())
        reach = TRACK_REACH * head.rig.camera("tele").fov[0]
        return np.clip(np.subtract(aim, head.pose())[:2] / reach, -1, 1)
