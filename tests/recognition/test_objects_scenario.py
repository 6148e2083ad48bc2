import math
from contextlib import closing

import numpy as np
import pytest

from fovsim.envs.tasks.object_views import crowded
from fovsim.head import Pose
from fovsim.head.camera import bearing
from fovsim.inputs.errors import InputError
from fovsim.sim.rooms.layout import lay_out
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation


@pytest.mark.parametrize("seed", range(3))
def test_exhibits_rest_in_range_and_in_sight(seed):
    with closing(Simulation("objects")) as simulation:
        rig, truth = simulation.reset(seed).rig, simulation.truth
        assert {body.item.label for body in truth.bodies("object")} == set(simulation.scenario.classes)
        assert len(truth.bodies("stranger")) == 4
        for body in truth.bodies("object", "stranger"):
            offset = truth.centre(body) - rig.pivot
            assert 0.95 < np.linalg.norm(offset) < 3.05 and truth.centre(body)[2] > 0.5
            azimuth, _ = bearing(offset)
            assert (truth.ids(rig.camera("left"), Pose(yaw=azimuth)) == body.id).sum() > 30


def test_poses_vary_and_repeat_with_the_seed():
    scenario = load_scenario("objects")
    first, other, again = (
        np.array([item.rotation for item in lay_out(scenario, seed).items if item.kind == "object"])
        for seed in (1, 2, 1)
    )
    assert np.array_equal(first, again)
    roll, pitch, yaw = np.vstack([first, other]).T
    assert 0.1 < np.mean(np.cos(roll) * np.cos(pitch) < 0.5) < 0.7 and np.ptp(yaw) > math.pi


def test_training_rooms_hold_no_stranger():
    kinds = [item.kind for item in lay_out(crowded(load_scenario("objects")), 0).items]
    assert "stranger" not in kinds and kinds.count("object") > 12


@pytest.mark.parametrize(
    ("exhibits", "message"),
    [
        ({"classes": ["mugg"]}, "Did you mean 'mug'"),
        ({"strangers": ["mug"]}, "mug cannot be in both"),
        ({"tumbled": 2}, "tumbled"),
    ],
)
def test_bad_exhibits_are_refused(exhibits, message):
    with pytest.raises(InputError, match=message):
        load_scenario({"extends": "objects", "exhibits": exhibits})
