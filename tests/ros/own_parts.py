"""A user's recogniser and head, for module:name."""

import time

from fovsim.head import Pose, Rig


class Reddish:
    classes_ = ("red", "other")

    def predict_proba(self, images, masks):
        red, green, _ = images[0][masks[0]].mean(axis=0)
        return [[0.999, 0.001] if red > 1.2 * green else [0.001, 0.999]]


class StuckHead:
    """Any pan to the left takes for ever."""

    def __init__(self, **_):
        self.rig, self._pose, self.grab = Rig.model_validate({}), Pose(), None

    def move_to(self, pan, tilt, wait=True):
        if pan > 0:
            print("moving", flush=True)
            time.sleep(3600)
        self._pose = Pose(pan, tilt)

    def turn_to(self, yaw):
        pass

    def pose(self):
        return self._pose

    def now(self):
        return 0.0

    def close(self):
        print("closed", flush=True)
