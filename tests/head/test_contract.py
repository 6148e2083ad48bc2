"""What every head must do. The same tests run on the simulated head and on the emulated one."""

import math
from contextlib import closing

import cv2
import numpy as np
import pytest

from benchmarks.stand_in.virtual import StandInSource
from fovsim.envs import head_source
from fovsim.head import HeadError
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import load_scenario

STEP = math.radians(185.1428 / 3600)
pytestmark = pytest.mark.parametrize(
    "choice", [None, "emulated", "ros"], ids=["simulated", "emulated", "ros"], scope="module"
)


def open_source(scenario, choice, renderer):
    if choice == "ros":
        return StandInSource(scenario)
    return head_source.open_source(scenario, choice, renderer)


@pytest.fixture(scope="module")
def stage(choice):
    with closing(open_source(load_scenario("exit_signs"), choice, "raster")) as stage:
        yield stage


@pytest.fixture
def head(stage):
    return stage.reset(3)


def grey(frame):
    return cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY).astype(np.float32)


def test_a_move_ends_on_the_nearest_step_after_travel_and_settling(head):
    assert head.pose() == (0, 0, 0)
    start = head.now()
    head.move_to(0.5, -0.2)
    assert head.pose() == pytest.approx((round(0.5 / STEP) * STEP, round(-0.2 / STEP) * STEP, 0))
    least = head.rig.pan.travel_time(0.5) + head.rig.settle_seconds
    assert least - 0.01 <= head.now() - start < least + 0.6


def test_a_move_without_waiting_goes_on_while_the_base_turns(head):
    head.move_to(2.0, 0, wait=False)
    head.wait(0.2)
    assert 0 < head.pose().pan < 1.9
    head.turn_to(0.1)
    assert head.pose() == pytest.approx((2.0, 0, 0.1), abs=STEP / 2)


def test_the_base_takes_the_shorter_way(head):
    start = head.now()
    head.turn_to(math.tau - 0.2)
    assert math.remainder(head.pose().yaw + 0.2, math.tau) == pytest.approx(0, abs=1e-6)
    assert head.now() - start < 2


def test_halting_stops_short_and_stays(head):
    head.move_to(2.5, 0, wait=False)
    head.wait(0.2)
    head.halt()
    head.wait(1)
    stopped = head.pose()
    assert 0 < stopped.pan < 1.5
    assert head.grab("tele").pose == stopped == head.pose()


def test_the_limits_can_be_reached_and_not_passed(head):
    corner = head.rig.pan.limits[1], head.rig.tilt.limits[0]
    head.move_to(*corner)
    for pose in ((corner[0] + STEP, 0), (0, corner[1] - STEP), (math.nan, 0), (0, math.inf)):
        with pytest.raises(HeadError, match="limits"):
            head.move_to(*pose)
    assert head.pose()[:2] == pytest.approx(corner)


def test_a_frame_is_fresh_and_owns_its_pixels(head):
    first = head.grab("tele")
    kept = first.image.copy()
    head.move_to(0.3, 0.1)
    head.wait(8)
    asked = head.now()
    frame = head.grab("tele")
    assert asked < frame.time < head.now()
    assert (frame.image.shape, frame.image.dtype, frame.camera) == (
        (480, 640, 3),
        np.uint8,
        head.rig.camera("tele"),
    )
    assert frame.pose == head.pose()
    assert frame.image.flags.writeable and frame.image.flags.c_contiguous
    assert np.array_equal(first.image, kept) and not np.shares_memory(first.image, frame.image)


def test_a_pair_is_one_exposure_with_the_left_eye_first(head):
    left, right = head.grab_stereo()
    assert left.time == right.time
    assert (left.camera, right.camera) == (head.rig.camera("left"), head.rig.camera("right"))
    (shift, rise), _ = cv2.phaseCorrelate(grey(right), grey(left))
    assert shift == pytest.approx(left.camera.fx * 0.12 / 3.2, abs=3) and abs(rise) < 1


def test_positive_pan_is_left_and_positive_tilt_is_up(head):
    before = head.grab("left")
    head.move_to(0.04, 0.02)
    shift, _ = cv2.phaseCorrelate(grey(before), grey(head.grab("left")))
    assert shift == pytest.approx((0.04 * before.camera.fx, 0.02 * before.camera.fx), rel=0.3)


def test_aiming_at_a_target_shows_it_in_its_own_colours(stage, head):
    target = stage.truth.bodies("target")[0]
    centre = stage.truth.centre(target)
    head.turn_to(math.atan2(centre[1], centre[0]))
    head.move_to(*head.rig.aim(centre, head.pose().yaw)[:2])
    frame = head.grab("tele")
    assert stage.truth.poster_shares(frame, [target])[0][0] > 0.9
    red, green, blue = frame.image[140:340, 220:420].reshape(-1, 3).mean(0)
    assert green > blue > red


def test_a_resolution_scales_the_picture_and_its_camera(head):
    small, full = head.grab("left", (160, 120)), head.grab("left")
    assert small.image.shape == (120, 160, 3) and small.camera.fov == pytest.approx(full.camera.fov)
    assert np.abs(cv2.resize(grey(full), (160, 120), interpolation=cv2.INTER_AREA) - grey(small)).mean() < 6


def test_a_seed_gives_the_same_pictures(stage):
    assert np.array_equal(stage.reset(5).grab("tele").image, stage.reset(5).grab("tele").image)


def test_bad_arguments_are_refused(head):
    with pytest.raises(InputError, match="left, right, tele"):
        head.grab("middle")
    with pytest.raises(InputError, match="resolution"):
        head.grab("left", (0, 10))
    for call in (lambda: head.wait(-1), lambda: head.wait(math.inf), lambda: head.turn_to(math.nan)):
        with pytest.raises(HeadError):
            call()


def test_without_a_base_and_after_closing(choice):
    with closing(
        open_source(load_scenario("exit_signs", {"rig": {"base": None}}), choice, "raster")
    ) as stage:
        with stage.reset(0) as head:
            head.turn_to(0)
            with pytest.raises(HeadError, match="base"):
                head.turn_to(1)
        head.close()
        for call in (lambda: head.grab("left"), lambda: head.move_to(0, 0), lambda: head.wait(1)):
            with pytest.raises(HeadError, match="closed"):
                call()
