import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fovsim.gaze.coverage import plan_views
from fovsim.gaze.memory import Places
from fovsim.gaze.presets import preset_for
from fovsim.gaze.view import View
from fovsim.head import Pose, Rig
from fovsim.head.camera import gaze_rotation
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation
from fovsim.vision.stereo import disparity_at

RIG = Rig.model_validate({"tele": {"rotation_deg": (1, -0.5, 2)}})
angles = st.floats(-2.5, 2.5)


@given(angles, st.floats(-0.7, 0.45), st.floats(0.8, 10), angles)
def test_aiming_centres_a_point_despite_parallax(pan, tilt, distance, yaw):
    point = RIG.pivot + distance * gaze_rotation(pan + yaw, tilt)[:, 0]
    pose, tele = RIG.aim(point, yaw), RIG.camera("tele")
    stepped = Pose(RIG.pan.quantise(pose.pan), RIG.tilt.quantise(pose.tilt), yaw)
    assert np.linalg.norm(tele.project(point, pose) - (319.5, 239.5)) < 1
    assert np.linalg.norm(tele.project(point, stepped) - (319.5, 239.5)) < 5


@given(st.floats(0, 639), st.floats(0, 479), angles, st.sampled_from(["left", "tele"]))
def test_projection_undoes_back_projection(x, y, pan, name):
    camera, pose = RIG.camera(name), Pose(pan, 0.3, 1)
    assert camera.project(camera.back_project((x, y), 2.5, pose), pose) == pytest.approx((x, y), abs=1e-4)


@given(st.floats(-5, 5).filter(lambda distance: abs(distance) > 0.01))
def test_a_move_keeps_to_the_motors_speeds(distance):
    times = np.linspace(0, RIG.pan.travel_time(distance), 200)
    positions = np.array([RIG.pan.travelled(distance, time) for time in times])
    speeds = np.degrees(np.abs(np.diff(positions))) / times[1] / RIG.pan.step_deg
    assert positions[[0, -1]] == pytest.approx((0, distance))
    assert speeds.min() > 999 and speeds.max() < 2903
    assert np.abs(np.diff(speeds)).max() / times[1] < 2001


def test_disparity_is_found_to_a_fraction_of_a_pixel():
    left = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 255, (60, 200), np.uint8), (0, 0), 1)
    right = cv2.warpAffine(left, np.float32([[1, 0, -13.25], [0, 1, 0]]), (200, 60))
    assert disparity_at(left, right, (120, 30), 60) == pytest.approx(13.25, abs=0.1)
    assert disparity_at(np.zeros_like(left), right, (120, 30), 60) is None


@pytest.mark.parametrize("right", [{}, {"rotation_deg": (1, -2, 1.5), "position": (0.004, -0.06, 0.006)}])
def test_stereo_finds_the_range_of_posters(right):
    simulation = Simulation(load_scenario("exit_signs", {"rig": {"right": right}}))
    view = View(*simulation.reset(2).grab_stereo(), 0)
    errors = []
    for poster in simulation.truth.bodies("target", "distractor"):
        centre = simulation.truth.centre(poster)
        x, y = view.left.camera.project(centre, view.left.pose)
        if centre[0] > 3 and 40 < x < 600:
            errors.append(np.linalg.norm(view.point_at((x, y)) - centre))
    assert len(errors) > 4 and np.median(errors) < 0.05


def test_places_are_remembered_by_direction():
    places = Places(RIG.pivot)
    places.add(RIG.pivot + 3 * gaze_rotation(3.13, 0)[:, 0], np.radians(3))
    assert RIG.pivot + gaze_rotation(-3.13, 0)[:, 0] in places
    assert RIG.pivot + 3 * gaze_rotation(3.13, np.radians(3.1))[:, 0] not in places


@pytest.mark.parametrize("base", [{}, None])
@pytest.mark.parametrize("fov_deg", [43, 85, 97])
def test_robust_views_leave_no_blind_wedge(base, fov_deg):
    rig = Rig.model_validate({"base": base, "left": {"fov_deg": fov_deg}})
    centres = np.array([pose.pan + pose.yaw for pose in plan_views(rig, preset_for("robust").view_overlap)])
    directions = np.linspace(*((-np.pi, np.pi) if rig.base else rig.pan.limits), 720)
    assert np.cos(directions[:, None] - centres).max(1).min() > np.cos(np.radians(fov_deg / 2))


def test_the_paper_has_four_views():
    assert np.degrees(plan_views(RIG, preset_for("paper").view_overlap))[:, 2] == pytest.approx(
        [0, 90, 180, 270]
    )
