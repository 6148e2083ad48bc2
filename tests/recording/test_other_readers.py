"""The bag as ROS's tools see it."""

from collections import defaultdict
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest.importorskip("mcap_ros2")
pytest.importorskip("rosbags")

from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from fovsim.head import Pose, Rig
from fovsim.sim.models.shipped import ASSETS
from hw_bridge import messages
from hw_bridge.recording.recorder import Recorder

GAZE = Pose(0.4, -0.25, 2.0)


@pytest.fixture(scope="module")
def bag(tmp_path_factory, kit):
    path, head = tmp_path_factory.mktemp("bags") / "run.mcap", kit.Head()
    head.rig = Rig(
        tele={"resolution": (48, 32), "rotation_deg": (1, 2, 3), "distortion": (0.5, 0, 0.01, 0, 0)}
    )
    with Recorder(head, path) as head:
        head.turn_to(GAZE.yaw)
        head.move_to(GAZE.pan, GAZE.tilt)
        frame = head.grab("tele")
        head.add_detection(
            SimpleNamespace(position=np.array([1.0, 2, 3]), score=0.75, label="mug", has_range=True)
        )
    topics = defaultdict(list)
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        assert reader.get_header().profile == "ros2"
        for _, channel, _, message in reader.iter_decoded_messages():
            topics[channel.topic].append(message)
    return path, frame, topics


def world_from(link, *tf_messages):
    parents = {each.child_frame_id: each for message in tf_messages for each in message.transforms}
    matrix = np.eye(4)
    while link != "world":
        shift, turn, step = parents[link].transform.translation, parents[link].transform.rotation, np.eye(4)
        step[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
        step[:3, 3] = shift.x, shift.y, shift.z
        matrix, link = step @ matrix, parents[link].header.frame_id
    return matrix


def test_images_joints_and_detections(bag):
    _, frame, topics = bag
    (image,), (info,), (joints,) = (
        topics[f"/fovsim/{name}"] for name in ("tele/image_raw", "tele/camera_info", "joint_states")
    )
    assert (image.encoding, image.width, image.height, image.step) == ("rgb8", 48, 32, 144)
    assert bytes(image.data) == frame.image.tobytes() and image.header.frame_id == "tele"
    assert messages.read_stamp(image) == messages.read_stamp(info) == messages.read_stamp(joints) > 10**18
    assert messages.read_pose(joints) == frame.pose
    assert messages.read_camera(info, frame.camera.resized(8, 8)) == frame.camera
    none, found = topics["/fovsim/detections"]
    (result,) = found.detections[0].results
    assert not none.detections and (result.hypothesis.class_id, result.hypothesis.score) == ("mug", 0.75)
    assert (result.pose.pose.position.y, found.header.frame_id) == (2, "world")
    assert [marker.text for marker in topics["/fovsim/markers"][-1].markers] == ["", "", "mug"]


def test_tf_and_camera_info_put_a_world_point_on_its_pixel(bag):
    _, frame, topics = bag
    point = frame.camera.back_project((5.0, 27.0), 3, frame.pose)
    local = np.linalg.inv(world_from("tele", *topics["/tf"], *topics["/tf_static"])) @ [*point, 1]
    (info,) = topics["/fovsim/tele/camera_info"]
    lens = np.reshape(info.k, (3, 3)), np.array(info.d)
    pixel = cv2.projectPoints(local[None, :3], np.zeros(3), np.zeros(3), *lens)[0]
    assert pixel.ravel() == pytest.approx((5, 27), abs=1e-4)


@pytest.mark.parametrize("size", [None, (32, 24)])
def test_the_eyes_camera_info_rectifies_and_gives_depth(tmp_path, kit, size):
    """As stereo_image_proc reads it."""
    head = kit.Head()
    right = {"rotation_deg": (1, -2, 3), "position": (0.004, -0.05, 0.003), "fov_deg": 80}
    head.rig = Rig(left={"resolution": (64, 48)}, right={"resolution": (64, 48), **right})
    with Recorder(head, tmp_path / "pair.mcap") as head:
        frames = head.grab_stereo(size)
    with (tmp_path / "pair.mcap").open("rb") as file:
        decoded = make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages()
        infos = {channel.topic: message for _, channel, _, message in decoded}
    point, seen = np.array([2, 0.5, 1.7]), []
    for name, frame in zip(("left", "right"), frames, strict=True):
        info = infos[f"/fovsim/{name}/camera_info"]
        k, r, p = (np.reshape(matrix, (3, -1)) for matrix in (info.k, info.r, info.p))
        raw = frame.camera.project(point, Pose())
        seen.append(cv2.undistortPoints(raw[None, None], k, np.array(info.d), R=r, P=p).ravel())
    assert -p[0, 3] / p[0, 0] == pytest.approx(np.linalg.norm((0.004, 0.11, 0.003)))
    assert seen[0][1] == pytest.approx(seen[1][1], abs=1e-3)
    ray = np.linalg.solve(p[:, :3], [*seen[0], 1])
    distance = np.linalg.norm(ray) * -p[0, 3] / (seen[0][0] - seen[1][0])
    assert distance == pytest.approx(np.linalg.norm(point - (0, 0.06, 1.3)), rel=1e-3)


def test_the_urdf_with_the_joint_states_gives_the_same_frames(bag):
    import pybullet
    from pybullet_utils.bullet_client import BulletClient

    _, _, topics = bag
    client = BulletClient(pybullet.DIRECT)
    body = client.loadURDF(str(ASSETS / "head/head.urdf"), (0, 0, 1.3))
    (state,) = topics["/fovsim/joint_states"]
    joints = [client.getJointInfo(body, index) for index in range(client.getNumJoints(body))]
    for name, angle in zip(state.name, state.position, strict=True):
        client.resetJointState(body, next(joint[0] for joint in joints if joint[1].decode() == name), angle)
    for joint in joints:
        if (link := joint[12].decode()) != "tele":  # which this rig has turned
            position, turn = client.getLinkState(body, joint[0], computeForwardKinematics=True)[4:6]
            matrix = world_from(link, *topics["/tf"], *topics["/tf_static"])
            assert matrix[:3, 3] == pytest.approx(position, abs=1e-5)
            assert matrix[:3, :3] == pytest.approx(Rotation.from_quat(turn).as_matrix(), abs=1e-5)


def test_rosbags_opens_it_and_finds_the_static_transforms_latched(bag):
    from rosbags.highlevel import AnyReader
    from rosbags.interfaces import QosDurability

    with AnyReader([bag[0]]) as reader:
        read = [reader.deserialize(data, link.msgtype) for link, _, data in reader.messages()]
        (offered,) = reader.topics["/tf_static"].connections[0].ext.offered_qos_profiles
    assert len(read) == sum(map(len, bag[2].values()))
    assert offered.durability == QosDurability.TRANSIENT_LOCAL


def test_ros_itself_deserialises_the_messages(bag):
    serialization = pytest.importorskip("rclpy.serialization")
    sensor, visual = (pytest.importorskip(f"{name}_msgs.msg") for name in ("sensor", "visualization"))
    types = {"Image": sensor, "CameraInfo": sensor, "JointState": sensor, "MarkerArray": visual}
    read = {}
    with bag[0].open("rb") as file:
        for schema, _, message in make_reader(file).iter_messages():
            if (name := schema.name.split("/")[-1]) in types:
                read[name] = serialization.deserialize_message(message.data, getattr(types[name], name))
    frame = bag[1]
    assert np.array_equal(messages.read_image(read["Image"]), frame.image)
    assert messages.read_camera(read["CameraInfo"], frame.camera.resized(8, 8)) == frame.camera
    assert messages.read_pose(read["JointState"]) == frame.pose
    clear, ball, label = read["MarkerArray"].markers
    assert (clear.action, ball.type, label.type) == (clear.DELETEALL, ball.SPHERE, label.TEXT_VIEW_FACING)
