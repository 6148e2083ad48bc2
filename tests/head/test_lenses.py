"""Rational and fisheye lenses, against OpenCV and plain geometry, from the rig to a recording."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

import fovsim
from fovsim.gaze.view import View
from fovsim.head import Camera, Pose, Rig
from fovsim.head.rig import CameraSpec
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import validate
from fovsim.sim.simulation import Simulation
from hw_bridge import messages

KINECT = (0.7799, -2.9803, 0.0007, 0.0001, 1.6998, 0.6572, -2.8119, 1.6302)
RATIONAL = {"distortion_model": "rational_polynomial", "fov_deg": 93, "distortion": KINECT}
FISHEYE = {"distortion_model": "equidistant", "fov_deg": 190, "distortion": (-0.01, 0.003, 0, 0)}
SMALL = {"resolution": (400, 300)}
PIXELS = np.random.default_rng(0).uniform(0, (639, 479), (300, 2))
STILL = np.zeros(3), np.zeros(3)


def lens(focal, distortion):
    return Camera(640, 480, focal, focal * 1.01, 325, 236, distortion)


@pytest.mark.parametrize(
    "camera",
    [
        lens(330, KINECT),
        lens(400, (5, 3, 0.001, -0.001, 0.1, 5.4, 4.9, 0.8)),  # 125° from corner to corner
        lens(500, (*KINECT, 0.001, -0.002, 0.002, 0.001)),
        lens(500, (*KINECT, 0.001, -0.002, 0.002, 0.001, 0.01, -0.02)),
        lens(7000, (0.5, 3, 0.01, 0, 0, 0.1, 0, 0)),
        lens(300, (-0.02, 0.01, -0.003, 0.0004)),
        lens(300, (0, 0, 0, 0)),
        lens(200, (0.3, 0.1, 0, 0)),
    ],
)
def test_projection_is_opencvs_and_back_projection_undoes_it(camera):
    rays, pose = camera.rays(PIXELS), Pose(0.3, -0.2, 1)
    project = cv2.fisheye.projectPoints if camera.model == "equidistant" else cv2.projectPoints
    expected = project(rays[:, None], *STILL, camera.matrix, np.array(camera.distortion, float))[0]
    assert expected.reshape(-1, 2) == pytest.approx(PIXELS, abs=1e-3)
    points = camera.back_project(PIXELS, 2.0, pose)
    assert np.linalg.norm(points, axis=1) == pytest.approx(2)
    assert camera.project(points, pose) == pytest.approx(PIXELS, abs=1e-3)
    assert camera.project(points[0], pose).shape == (2,) and camera.project(points[:0], pose).shape == (0, 2)


def test_a_pole_that_a_zero_all_but_cancels_does_not_end_the_picture():
    spiked, plain = lens(500, (-4.00001, 0, 0, 0, 0, -4, 0, 0)), lens(500, (0,) * 5)
    assert spiked.undistort(PIXELS) == pytest.approx(plain.undistort(PIXELS), abs=1 / 500)


def test_a_fisheye_sees_behind_itself_and_knows_its_field():
    camera = CameraSpec(distortion_model="equidistant", fov_deg=200, distortion=(0,) * 4, position=(0, 0, 0))
    camera, angle = camera.camera(), np.radians(95)
    assert np.degrees(camera.fov) == pytest.approx((200, 150))
    point = np.array([np.cos(angle), -np.sin(angle), 0])
    pixel = camera.project(point, Pose())
    assert pixel == pytest.approx((319.5 + 320 * 0.95, 239.5))
    assert camera.back_project(pixel, 1, Pose()) == pytest.approx(point)
    top, bottom = camera.project(np.add(point, [(0, 0, 0.005), (0, 0, -0.005)]), Pose())
    height = (bottom - top)[1] * camera.apparent_depth(point, Pose()) / camera.fy
    assert height == pytest.approx(0.01, rel=1e-3)
    assert camera.pixel_span(pixel, 2) == pytest.approx(
        2 / camera.fx * (np.sin(angle) / angle) ** 0.5, rel=0.01
    )
    # With tan's own series it is a pinhole.
    assert lens(600, (1 / 3, 2 / 15, 17 / 315, 62 / 2835)).fov == pytest.approx(
        lens(600, (0,) * 5).fov, rel=1e-4
    )


@pytest.mark.parametrize("distortion", [(-0.2, 0, 0, 0), (-0.2, 0, 0, 0, 0, 0.01, 0, 0)])
def test_what_lies_past_the_fold_does_not_come_back_into_the_picture(distortion):
    camera = lens(400, distortion)
    assert np.isnan(camera.project([(0.1, 1, 0), (-1, 0, 0), (0, 0, 0)], Pose())).all()
    assert np.isfinite(camera.back_project((0, 0), 1, Pose())).all()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"distortion": (0.1, 0, 0, 0)}, "plumb_bob takes 5"),
        ({"distortion_model": "equidistant"}, "equidistant takes 4"),
        ({"distortion_model": "omni"}, "equidistant"),
        ({"fov_deg": 170}, "needs a fisheye"),
        ({**FISHEYE, "distortion": (-1, 0, 0, 0)}, "folds"),
        ({**RATIONAL, "distortion": (-1, 0, 0, 0, 0, 0, 0, 0)}, "folds"),
        ({**RATIONAL, "distortion": (1e308,) * 8}, "folds"),
    ],
)
def test_a_rig_refuses_impossible_lenses(fields, message):
    with pytest.raises(InputError, match=message):
        validate(Rig, {"left": fields}, "rig")


@pytest.mark.parametrize(
    ("fields", "aside"),
    [(RATIONAL, (0.7, 0.3)), (FISHEYE, (1.6, 0)), (FISHEYE, (0.785, 0)), (FISHEYE, (-0.7, -0.7))],
)
def test_the_simulator_draws_a_mark_where_the_lens_puts_it(tmp_path, fields, aside):
    Image.new("RGB", (64, 64), (255, 0, 255)).save(tmp_path / "mark.png")
    changes = {
        "target": {"image": tmp_path / "mark.png", "count": 1},
        "rig": {"left": fields | SMALL, "right": fields | SMALL},
    }
    simulation = Simulation({"extends": "exit_signs", **changes})
    with simulation.reset() as head:
        mark = simulation.truth.bodies("target")[0]
        centre = simulation.truth.centre(mark)
        head.turn_to(np.arctan2(centre[1], centre[0]) + aside[0])
        head.move_to(0, head.rig.tilt.clamp(aside[1]))
        view = View(*head.grab_stereo(), index=0)
        camera, pose = view.left.camera, view.left.pose
        pixel = camera.project(centre, pose)
        red, green, blue = view.image.astype(int).transpose(2, 0, 1)
        for shown in (np.minimum(red, blue) - green > 70, simulation.truth.ids(camera, pose) == mark.id):
            assert np.argwhere(shown).mean(0)[::-1] == pytest.approx(pixel, abs=0.7)


@pytest.mark.parametrize("fields", [RATIONAL, FISHEYE | {"fov_deg": 150}])
def test_stereo_measures_the_room_through_the_lens(fields):
    rig = {"left": fields, "right": fields | {"rotation_deg": (1, -1, 2)}}
    simulation = Simulation({"extends": "exit_signs", "rig": rig})
    with simulation.reset() as head:
        view = View(*head.grab_stereo(), index=0)
        flat, pose = view.rectifier.camera, view.left.pose
        depths, errors = simulation.renderer.render(flat, pose).depth, []
        for x, y in (np.random.default_rng(0).uniform(0.1, 0.9, (60, 2)) * flat.size).astype(int):
            axes, origin = flat.placement(pose)
            measured = view.measure(flat.back_project((x, y), 0.1, pose))
            errors.append(abs((measured - origin) @ axes[:, 2] / depths[y, x] - 1))
    assert np.median(errors) < 0.03


def test_a_fisheye_rig_keeps_its_observations_in_their_space():
    room = {"extends": "exit_signs", "rig": dict.fromkeys(("left", "right"), FISHEYE | SMALL)}
    with gym.make("fovsim/Gaze-v0", scenario=room, observations=["left", "depth", "visited"]) as env:
        env.action_space.seed(0)
        assert env.reset(seed=0)[0] in env.observation_space
        assert env.step(env.action_space.sample())[0] in env.observation_space
        assert len(env.unwrapped.search.plan) >= 3  # stereo reaches over only 120°


def test_recordings_and_camera_info_keep_the_lens(tmp_path):
    pytest.importorskip("mcap")
    from hw_bridge.recording.recorder import Recorder
    from hw_bridge.recording.replay import Recording

    room = {"extends": "exit_signs", "rig": {"left": FISHEYE | SMALL, "right": RATIONAL | SMALL}}
    with Recorder(fovsim.open_head(room), tmp_path / "run.mcap") as head:
        frames = head.grab_stereo()
    with Recording(tmp_path / "run.mcap").reset() as replay:
        assert replay.rig.model_dump() == head.rig.model_dump()
        assert [frame.camera for frame in replay.grab_stereo()] == [frame.camera for frame in frames]
    for frame, fields in zip(frames, (FISHEYE, RATIONAL), strict=True):
        info = SimpleNamespace(**messages.camera_info(frame.camera, 0, "eye"))
        assert (info.distortion_model, tuple(info.d)) == (fields["distortion_model"], fields["distortion"])
        assert messages.read_camera(info, replace(frame.camera, distortion=(0,) * 5)) == frame.camera
