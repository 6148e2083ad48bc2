import sys

import numpy as np
import pybullet
import pytest
from pybullet_utils.bullet_client import BulletClient
from typer.testing import CliRunner

from fovsim.cli.ros import app
from fovsim.head import Pose, Rig
from fovsim.inputs.errors import InputError
from hw_bridge.ros.description import urdf_of
from hw_bridge.ros.middleware import frame_variables, loopback_variables

RANGE, ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "needs rclpy.*Source the setup file"),
        (["--node", "head"], "Unknown node 'head'"),
        (["--node", "temporal_reasoning", "--record", "run.mcap"], "It is the head that records"),
    ],
)
def test_the_command_says_what_to_do(monkeypatch, arguments, words):
    for module in ("rclpy", "rclpy.node"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=words):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("environment", "added"),
    [
        ({}, {RANGE: "LOCALHOST"}),
        ({"ROS_DISTRO": "jazzy", RANGE: "SUBNET"}, {RANGE: "LOCALHOST"}),
        ({"ROS_DISTRO": "humble", ONLY: "0"}, {ONLY: "1"}),
        ({"ROS_DISTRO": "jazzy", RANGE: "OFF"}, {}),
        ({RANGE: "SUBNET"}, {}),
    ],
)
def test_discovery_stays_on_loopback_unless_the_user_chose(environment, added):
    assert loopback_variables(environment) == added


def test_a_users_own_middleware_profile_is_kept():
    assert frame_variables({}) and not frame_variables({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"})


def test_the_description_puts_the_cameras_where_the_rig_does(tmp_path):
    rig = Rig.model_validate(
        {"height": 0.9, "tele": {"position": (0.02, 0.05, 0.07), "rotation_deg": (2, -1, 3)}}
    )
    (tmp_path / "head.urdf").write_text(urdf_of(rig))
    client, pose = BulletClient(pybullet.DIRECT), Pose(0.4, -0.3, 2.0)
    robot = client.loadURDF(str(tmp_path / "head.urdf"))
    joints = {client.getJointInfo(robot, n)[1].decode(): n for n in range(client.getNumJoints(robot))}
    for name, angle in pose._asdict().items():
        client.resetJointState(robot, joints[name], angle)
    for name, camera in rig.cameras.items():
        position, orientation = client.getLinkState(robot, joints[f"{name}_mount"])[4:6]
        axes, origin = camera.placement(pose)
        np.testing.assert_allclose(position, origin, atol=1e-5)
        np.testing.assert_allclose(
            np.reshape(client.getMatrixFromQuaternion(orientation), (3, 3)), axes, atol=1e-5
        )
    client.disconnect()
