"""What every head must do. The same tests run on each kind of rig, simulated and emulated."""

import math
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.stand_in.virtual import StandInSource
from fovsim.envs.head_source import open_source
from fovsim.head import HeadError
from fovsim.head.rig import Base
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import load_scenario
from hw_bridge.cli.bring_up import RIGS as TEMPLATES
from hw_bridge.emulators.source import EmulatedHeadSource

RIGS = {
    "stereo": {},
    "fixed": {"left": {"fixed": True, "position": (0, 0.15, 0)}, "right": None},
    "zoom": {"left": None, "zoom": {"widest_deg": 60, "narrowest_deg": 3, "seconds": 1}},
    "crop": {
        "left": {"fov_deg": 60, "distortion": (0,) * 5},
        "crop": {"sensor": (1920, 1440), "window": (200, 150)},
    },
}


def opener(rig, choice):
    def open_stage(**changes):
        return open_source(load_scenario("exit_signs", {"rig": rig | changes}), choice, "raster")

    return open_stage


def template(name):
    def open_stage(base=Base()):  # noqa: B008
        if name == "dynamixel":
            pytest.importorskip("dynamixel_sdk", reason="needs the extra 'dynamixel'")
        file = load_rig_file(TEMPLATES / f"{name}.yaml")
        return EmulatedHeadSource(replace(file, rig=file.rig.model_copy(update={"base": base})))

    return open_stage


# Each opens a `HeadSource` in exit_signs, with any changes to its rig.
HEADS = {
    f"{choice or 'simulated'}-{kind}": opener(rig, choice)
    for kind, rig in RIGS.items()
    for choice in (None, "emulated")
}
HEADS |= {name: template(name) for name in ("visca", "dynamixel")}
HEADS["ros"] = lambda **changes: StandInSource(load_scenario("exit_signs", {"rig": changes}))
pytestmark = pytest.mark.parametrize("open_stage", HEADS.values(), ids=HEADS, scope="module")


@pytest.fixture(scope="module")
def stage(open_stage):
    with closing(open_stage()) as stage:
        yield stage


@pytest.fixture
def head(stage):
    return stage.reset(3)


def step_of(head):
    return math.radians(head.rig.pan.step_deg)


def grey(frame):
    return cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY).astype(np.float32)


def test_a_move_ends_on_the_nearest_step_after_travel_and_settling(head):
    assert head.pose() == (0, 0, 0)
    start = head.now()
    head.move_to(0.5, -0.2)
    step = step_of(head)
    assert head.pose() == pytest.approx((round(0.5 / step) * step, round(-0.2 / step) * step, 0))
    least = head.rig.pan.travel_time(0.5) + head.rig.settle_seconds
    assert least - 0.01 <= head.now() - start < least + 0.6


def test_a_move_without_waiting_goes_on_while_the_base_turns(head):
    head.move_to(2.0, 0, wait=False)
    head.wait(0.2)
    assert 0 < head.pose().pan < 1.9
    head.turn_to(0.1)
    assert head.pose() == pytest.approx((2.0, 0, 0.1), abs=step_of(head) / 2)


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
    for pose in (
        (corner[0] + step_of(head), 0),
        (0, corner[1] - step_of(head)),
        (math.nan, 0),
        (0, math.inf),
    ):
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
    camera = head.rig.camera("tele", head.zoom())
    assert (frame.image.shape, frame.image.dtype) == ((camera.height, camera.width, 3), np.uint8)
    assert frame.camera == camera
    assert frame.pose == head.pose()
    assert frame.image.flags.writeable and frame.image.flags.c_contiguous
    assert np.array_equal(first.image, kept) and not np.shares_memory(first.image, frame.image)


def test_a_pair_is_one_exposure_with_the_left_eye_first(head):
    if head.rig.right is None:
        for call in (head.grab_stereo, lambda: head.grab("right")):
            with pytest.raises(InputError, match="no stereo"):
                call()
        return
    left, right = head.grab_stereo()
    assert left.time == right.time
    assert (left.camera, right.camera) == (head.rig.camera("left"), head.rig.camera("right"))
    (shift, rise), _ = cv2.phaseCorrelate(grey(right), grey(left))
    assert shift == pytest.approx(left.camera.fx * 0.12 / 3.2, abs=3) and abs(rise) < 1


def test_positive_pan_is_left_and_positive_tilt_is_up(head):
    before = head.grab("left")
    head.move_to(0.04, 0.02)
    shift, _ = cv2.phaseCorrelate(grey(before), grey(head.grab("left")))
    moved = 0 if before.camera.fixed else before.camera.fx
    assert shift == pytest.approx((0.04 * moved, 0.02 * moved), rel=0.3, abs=0.3)


def aim_at_a_target(stage, head):
    target = stage.truth.bodies("target")[0]
    centre = stage.truth.centre(target)
    head.turn_to(math.atan2(centre[1], centre[0]) - 0.2)
    head.move_to(*head.rig.aim(centre, head.pose().yaw)[:2])
    return target


def assert_shows(frame, outline):
    """The green sign's box in the picture is where the frame's own camera and pose put it."""
    corners = frame.camera.project(outline, frame.pose)
    low, high = corners.min(0), corners.max(0)
    red, green, _ = frame.image.astype(int).transpose(2, 0, 1)
    pixels = np.argwhere(green > red + 50)[:, ::-1]
    near = pixels[(np.abs(pixels - (low + high) / 2) < 0.7 * (high - low)).all(1)]
    slack = 2 + 0.03 * (high - low).max()
    assert [*near.min(0), *near.max(0)] == pytest.approx([*low, *high], abs=slack)


def test_both_views_show_a_target_where_their_cameras_say(stage, head):
    target = aim_at_a_target(stage, head)
    assert_shows(head.grab("left"), stage.truth.outline(target))
    assert_shows(frame := head.grab("tele"), stage.truth.outline(target))
    assert stage.truth.poster_shares(frame, [target])[0][0] > 0.9
    red, green, blue = cv2.resize(frame.image, (3, 3), interpolation=cv2.INTER_AREA)[1, 1]
    assert green > blue > red


def test_a_zoom_takes_time_and_each_frame_carries_its_field(stage, head):
    zoom, usual = head.rig.zoom, head.rig.camera("tele").fov[0]
    if zoom is None:
        assert head.zoom() == usual
        with pytest.raises(HeadError, match="zoom"):
            head.zoom_to(usual)
        return
    target = aim_at_a_target(stage, head)
    first, start = head.grab("tele"), head.now()
    head.zoom_to(3 * usual)
    assert zoom.travel_time(usual, 3 * usual) - 0.01 <= head.now() - start < zoom.seconds + 1
    assert head.grab("left").camera.fov == pytest.approx(head.rig.camera("left").fov, rel=0.02)
    frame = head.grab("tele")
    assert (first.camera.fov[0], frame.camera.fov[0]) == pytest.approx((usual, 3 * usual), rel=0.02)
    assert head.zoom() == pytest.approx(frame.camera.fov[0])
    assert_shows(frame, stage.truth.outline(target))
    for fov in (0.9 * zoom.limits[0], 1.1 * zoom.limits[1], math.nan):
        with pytest.raises(HeadError, match="limits"):
            head.zoom_to(fov)
    head.zoom_to(zoom.limits[0])
    head.zoom_to(zoom.limits[1], wait=False)
    head.wait(zoom.seconds / 3)
    head.halt()
    head.wait(zoom.seconds)
    assert 1.1 * zoom.limits[0] < head.zoom() < 0.9 * zoom.limits[1]


def test_a_resolution_scales_the_picture_and_its_camera(head):
    small, full = head.grab("left", (160, 120)), head.grab("left")
    assert small.image.shape == (120, 160, 3) and small.camera.fov == pytest.approx(full.camera.fov)
    assert np.abs(cv2.resize(grey(full), (160, 120), interpolation=cv2.INTER_AREA) - grey(small)).mean() < 6


def test_a_seed_gives_the_same_pictures(stage):
    assert np.array_equal(stage.reset(5).grab("tele").image, stage.reset(5).grab("tele").image)


def test_bad_arguments_are_refused(head):
    with pytest.raises(InputError, match=", ".join(head.rig.camera_names)):
        head.grab("middle")
    with pytest.raises(InputError, match="resolution"):
        head.grab("left", (0, 10))
    for call in (lambda: head.wait(-1), lambda: head.wait(math.inf), lambda: head.turn_to(math.nan)):
        with pytest.raises(HeadError):
            call()


def test_without_a_base_and_after_closing(open_stage):
    with closing(open_stage(base=None)) as stage:
        with stage.reset(0) as head:
            head.turn_to(0)
            with pytest.raises(HeadError, match="base"):
                head.turn_to(1)
        head.close()
        for call in (lambda: head.grab("left"), lambda: head.move_to(0, 0), lambda: head.wait(1)):
            with pytest.raises(HeadError, match="closed"):
                call()
