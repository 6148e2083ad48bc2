import numpy as np
import pytest

from fovsim.gaze.coverage import plan_views
from fovsim.head import Rig

FISHEYE = {"fov_deg": 170, "distortion_model": "equidistant", "distortion": [0, 0, 0, 0]}


@pytest.mark.parametrize(
    ("changes", "lowest", "most_views"),
    [
        ({}, -25, 5),
        ({"base": None}, -25, 5),
        ({"left": {"fov_deg": 50}}, -25, 16),
        ({"left": FISHEYE, "right": FISHEYE}, -25, 5),
        ({"tilt": {"min_deg": -60, "max_deg": 80}}, -60, 15),
        ({"tilt": {"min_deg": -10, "max_deg": 10}}, -10, 5),
    ],
)
def test_a_sweep_sees_as_high_as_the_head_tilts(changes, lowest, most_views):
    rig = Rig.model_validate(changes)
    left, plan = rig.camera("left"), plan_views(rig, 0.1, by_pan=True)
    pans = np.linspace(*((-np.pi, np.pi) if rig.base else rig.pan.limits), 180)
    pan, tilt = np.meshgrid(pans, np.linspace(np.radians(lowest), rig.tilt.limits[1], 60))
    points = rig.pivot + 3 * np.dstack([np.cos(pan) * np.cos(tilt), np.sin(pan) * np.cos(tilt), np.sin(tilt)])
    pixels = np.array([left.project(points, pose) for pose in plan])
    assert ((pixels >= 0) & (pixels < left.size)).all(-1).any(0).all()
    assert len(plan) <= most_views
    assert all(rig.tilt.clamp(pose.tilt) == pose.tilt for pose in plan)
