"""The commands on the stand-in robot: a search over real ROS 2, and the bring-up on virtual time."""

import json
from contextlib import closing
from importlib.util import find_spec

import pytest

from benchmarks.ros_faults import rig_with
from benchmarks.ros_robot import write_survey
from benchmarks.stand_in.virtual import RIG, StandInSource
from fovsim.sim.models.shipped import ASSETS
from hw_bridge.check.motion import check_sign


def test_a_plain_rclpy_robot_is_searched_recorded_and_told_the_detections(network, tmp_path, fovsim_here):
    if not (find_spec("trajectory_msgs") and find_spec("rosbags")):
        pytest.skip("needs ROS 2's trajectory_msgs, and the extra 'bags'")
    robot = network.robot("exit_signs", 0)
    one_view = {"base": None, "pan": {"min_deg": -30, "max_deg": 30}, "hardware": {"ros": {"base": None}}}
    one_view["hardware"]["ros"]["discovery_seconds"] = 200  # the robot may be compiling its kernels
    (tmp_path / "robot.yaml").write_text(json.dumps({"extends": str(RIG), **one_view}))
    survey = write_survey(tmp_path / "survey.yaml", "exit_signs", 0)
    options = "--target", ASSETS / "signs/exit.png", "--truth", survey, "--record=run.mcap", "--out=out"
    search = network.fovsim("search", "--head=robot.yaml", *options)
    assert search.finish() == 0, search.output
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert (result["found"], result["false_positives"]) == (1, 0)

    network.wait_for(robot, "]]}")
    heard = json.loads(robot.output.rpartition("HEARD ")[2])
    assert heard["places"] == [pytest.approx(result["detections"][0]["position"], abs=1e-3)]
    replayed = json.loads(fovsim_here("search", "--head=run.mcap", "--json").stdout)
    assert replayed["detections"][0]["position"] == result["detections"][0]["position"]


def test_the_check_finds_a_pitch_that_looks_down():
    with closing(StandInSource(rig_file=rig_with(ros={"tilt_sign": 1}))) as source:
        assert check_sign(source.reset(0), "tilt").changes == {"hardware": {"ros": {"tilt_sign": -1}}}
