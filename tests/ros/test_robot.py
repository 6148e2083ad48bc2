"""The robot's driver on virtual time, without ROS. tests/head/test_contract.py runs on it too."""

import json
import math
import sys

import numpy as np
import pytest

from benchmarks.ros_faults import KINDS, VIOLATIONS, NumberedPictures, Trial, rig_with
from benchmarks.stand_in.robot import IMAGES, INFOS, NECK, STATES, Lens, Robot
from benchmarks.stand_in.virtual import RIG, VirtualLink
from fovsim.gaze.events import Detection
from fovsim.head import HeadError
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import merge
from hw_bridge.opening import open_head
from hw_bridge.ros.robot.stamps import Stamps
from hw_bridge.settings import hardware_of


@pytest.fixture
def pictures():
    return NumberedPictures()


@pytest.fixture
def link(pictures):
    return VirtualLink(pictures.robot())


def altering(topic, **fields):
    return lambda on, message: vars(message).update(fields if on == topic else {})


def assert_sees_truly(head, link, pictures):
    head.move_to(0.2, 0.1)
    asked = link.clock.now()
    exposed, angles = pictures.exposure(frame := head.grab("tele"))
    assert exposed >= asked and angles == pytest.approx(frame.pose)
    assert angles == pytest.approx((0.2, 0.1, 0), abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_sample_of_the_fault_campaign(kind):
    counts = Trial(kind, 0).run()
    assert counts["frames"] and not set(counts) & set(VIOLATIONS), counts


def test_the_campaign_catches_a_driver_that_dates_by_arrival(monkeypatch):
    monkeypatch.setattr(Stamps, "date", lambda self, stamp, arrival: arrival)
    assert any(Trial("late", seed).run()["stale frame"] for seed in range(10))


def test_commands_keep_to_the_rigs_speeds_and_leave_other_joints_alone(link):
    head = link.open_head(rig_with())
    head.close()
    assert not link.published
    head = link.open_head(file := rig_with())
    for pan in (0.05, -2.5):
        start = link.clock.now()
        head.move_to(pan, 0.3)
        roll, pitch, yaw = np.transpose(
            [link.robot.controllers[NECK].at(t) for t in np.arange(start, link.clock.now(), 0.01)]
        )
        assert (roll == 0.02).all() and pitch[-1] == pytest.approx(-0.3, abs=1e-3)
        assert np.degrees(np.abs(np.diff(yaw))).max() / 0.01 <= file.rig.pan.speed_deg
        assert np.degrees(np.abs(np.diff(yaw, 2))).max() / 0.01**2 <= file.rig.pan.acceleration_deg


def test_no_command_is_sent_once_states_stop(link, pictures):
    head = link.open_head(rig_with())
    head.move_to(1, 0, wait=False)
    link.delays = lambda topic: [] if topic == STATES else [0]
    for call in (lambda: head.move_to(0, 0), lambda: head.turn_to(1), lambda: head.grab("tele")):
        with pytest.raises(HeadError, match="/joint_states has stopped"):
            call()
    head.halt()
    assert len(link.published) == 1
    link.delays = lambda topic: [0]
    assert_sees_truly(head, link, pictures)


def test_a_camera_that_is_always_late_is_known_by_the_joints_clock(link, pictures):
    link.delays = lambda topic: [0.8 * (topic in IMAGES.values())]
    assert_sees_truly(link.open_head(rig_with()), link, pictures)


def test_a_camera_clock_that_may_be_lateness_must_be_stated(link, pictures):
    link.robot.camera_offset = -7
    with pytest.raises(HeadError, match=r"/zoom/image_raw/compressed is 7\.\d s old.*tele\.own_clock"):
        link.open_head(rig_with()).grab("tele")
    assert_sees_truly(link.open_head(rig_with(tele={"own_clock": True})), link, pictures)


def test_a_slow_simulator(link, pictures):
    link.robot.clock_rate = 0.4
    with pytest.raises(HeadError, match=r"ros\.simulator"):
        link.open_head(rig_with()).move_to(1, 0)
    assert_sees_truly(link.open_head(rig_with(ros={"simulator": True})), link, pictures)


def test_a_robot_that_stamps_nothing(link, pictures):
    link.alter = lambda topic, message: vars(message.header.stamp).update(sec=0, nanosec=0)
    assert_sees_truly(link.open_head(rig_with()), link, pictures)


@pytest.mark.parametrize("has_noise", [True, False])
def test_a_frozen_camera_is_named(link, pictures, has_noise):
    pictures.has_noise = has_noise
    head = link.open_head(rig_with())
    head.grab("tele")
    link.robot.frozen = {"tele": None}
    head.move_to(0, 0 if has_noise else 0.02)
    head.wait(0.2)
    with pytest.raises(HeadError, match="/zoom/image_raw/compressed repeats one picture"):
        head.grab("tele")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ros": {"pan_joint": "pan"}}, "no position for 'pan'.*neck_pitch, neck_roll, neck_yaw"),
        (
            {"ros": {"joint_states": "states"}},
            r"Nothing publishes /states.*joint_states to one of: /joint_states",
        ),
        ({"ros": {"controller": "/head"}}, r"Nothing listens to /head/joint_trajectory.*ros\.controller"),
        ({"ros": {"other_joints": []}}, rf"Nothing moves on commands to {NECK}.*ros\.other_joints"),
        ({"ros": {"pan_zero_deg": 355}}, r"'neck_yaw' at 5°.*pan_zero_deg"),
        ({"tele": {"image": "/zoom/image_raw"}}, r"tele\.image to one of: /zoom/image_raw/compressed"),
        ({"tele": {"image": INFOS["tele"]}}, "carries sensor_msgs/msg/CameraInfo"),
        (
            {"stereo": {"camera_info": INFOS["right"], "right_camera_info": INFOS["left"]}},
            "Exchange the eyes",
        ),
    ],
)
def test_a_wrong_name_is_told_with_its_remedy(link, changes, words):
    with pytest.raises(HeadError, match=words):
        link.open_head(rig_with(**changes)).move_to(0.1, 0)


@pytest.mark.parametrize(
    ("alter", "words"),
    [
        (altering(INFOS["tele"], k=[0.0] * 9), r"/zoom/camera_info is not a usable.*tele\.camera_info"),
        (altering(INFOS["tele"], height=40), r"/zoom/camera_info is not a usable.*64×40"),
        (
            altering(IMAGES["right"], encoding="32FC1"),
            r"/eyes/right/image_raw \(hardware\.stereo\.right_image",
        ),
        (altering(STATES, position=[math.nan] * 3), "no position for 'neck_yaw'"),
    ],
)
def test_a_bad_message_is_told_with_its_topic(link, alter, words):
    link.alter = alter
    with pytest.raises(HeadError, match=words):
        link.open_head(rig_with())


def test_an_absent_robot(link):
    link.types.clear()
    with pytest.raises(HeadError, match=r"ROS_DOMAIN_ID.*ros\.network"):
        link.open_head(rig_with())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ros": {"controller": "head controller"}}, "not a ROS name"),
        ({"ros": {"tilt_joint": "neck_yaw"}}, "named twice"),
        ({"ros": {"controller": "/turret_controller/follow_joint_trajectory"}}, "a controller of its own"),
        ({"ros": None, "ptu": {"port": "x"}}, "needs the robot's joints"),
        ({"tele": {"right_image": "/x"}}, "belong under 'stereo'"),
    ],
)
def test_bad_rig_files(changes, words):
    with pytest.raises(InputError, match=words):
        hardware_of(rig_with(**changes))


def test_without_ros_it_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy.node", None)
    with pytest.raises(InputError, match="Source the setup file"):
        open_head(RIG)


def test_lenses_and_the_baseline_come_from_camera_info(link):
    lens = link.robot.lenses["right"]._replace(distortion=(-0.1, 0, 0, 0, 0), baseline=0.07)
    link.robot.lenses["right"] = lens
    link.alter = altering(
        INFOS["tele"], width=128, height=64, binning_x=2, binning_y=2, k=[900, 0, 63.5, 0, 900, 31.5, 0, 0, 1]
    )
    left, right, tele = link.open_head(rig_with()).rig.cameras.values()
    assert (right.size, right.distortion[0], tele.size) == ((64, 32), -0.1, (64, 32))
    assert (right.fx, tele.fx, left.position[1] - right.position[1]) == pytest.approx((35, 450, 0.07))
    assert not any(link.open_head(rig_with(stereo={"rectified": True})).rig.camera("right").distortion)


def test_eyes_that_are_not_stamped_together_go_under_left_and_right(link):
    def stagger(topic, message):
        if topic == IMAGES["right"]:
            message.header.stamp.nanosec -= 20_000_000

    link.alter = stagger
    with pytest.raises(HeadError, match=r"hardware\.left and hardware\.right"):
        link.open_head(rig_with()).grab_stereo()
    eyes = {
        eye: {"driver": "ros", "image": IMAGES[eye], "camera_info": INFOS[eye]} for eye in ("left", "right")
    }
    assert len(link.open_head(rig_with(stereo=None, **eyes)).grab_stereo()) == 2


def with_one_eye(tmp_path, **changes):
    devices = {
        "stereo": None,
        "left": {"driver": "ros", "image": IMAGES["left"], "camera_info": INFOS["left"]},
    }
    values = merge({"extends": str(RIG), "right": None, "hardware": devices}, changes)
    (tmp_path / "robot.yaml").write_text(json.dumps(values))
    return load_rig_file(tmp_path / "robot.yaml")


def test_a_fixed_camera_without_noise_is_not_frozen_by_a_pan(link, pictures, tmp_path):
    link.robot.frozen = {"left": None}
    head = link.open_head(with_one_eye(tmp_path, left={"fixed": True}))
    head.move_to(0.5, 0)
    assert head.grab("left").camera.fixed
    head.turn_to(0.5)
    with pytest.raises(HeadError, match="repeats one picture"):
        head.grab("left")


def test_one_camera_gives_both_views_by_a_crop(tmp_path):
    sensor = np.random.default_rng(0).integers(256, size=(96, 128, 3), dtype=np.uint8)
    link = VirtualLink(Robot(lambda *_: sensor, {"left": Lens(128, 96, 200, ())}))
    rig = {"left": {"resolution": [64, 48]}, "hardware": {"tele": None}}
    head = link.open_head(with_one_eye(tmp_path, crop={"sensor": [128, 96], "window": [32, 32]}, **rig))
    wide, narrow = head.grab("left"), head.grab("tele")
    assert (wide.camera.fx, narrow.camera.fx) == pytest.approx((100, 200))
    assert np.array_equal(narrow.image, sensor[32:64, 48:80])
    with pytest.raises(HeadError, match=r"128×96 pixels.*crop\.sensor"):
        link.open_head(with_one_eye(tmp_path, crop={"sensor": [256, 192], "window": [32, 32]}, **rig))


def test_detections_are_published_in_the_robots_frame_and_time(link):
    head = link.open_head(rig_with(ros={"frame": "torso", "pivot_xy": [0.1, 0]}))
    head.announce([Detection(0, np.array([3.0, 1, 2]), 0.9, None, "exit")])
    (listing,) = (message for _, topic, message in link.published if topic == "/fovsim/detections")
    assert listing.header.frame_id == "torso" and listing.header.stamp.sec == 86_400 + int(link.clock.now())
    assert vars(listing.detections[0].bbox.center.position) == {"x": 3.1, "y": 1, "z": 2}
