import math

import numpy as np
import pytest

import fovsim
from fovsim.head import HeadError
from fovsim.inputs.errors import InputError

STEP = math.radians(185.1428 / 3600)


def test_the_public_contract():
    with fovsim.open_head(scenario="exit_signs", seed=0, renderer="raster") as head:
        head.move_to(pan=0.1, tilt=0.0)
        frame = head.grab("tele")
        kept = frame.image.copy()
        left, right = head.grab_stereo()
        assert head.grab("left", resolution=(100, 30)).image.shape == (30, 100, 3)
    assert frame.image.shape == (480, 640, 3) and frame.image.dtype == np.uint8
    assert np.array_equal(frame.image, kept)
    assert frame.pan == pytest.approx(round(0.1 / STEP) * STEP, abs=1e-12)
    assert frame.time < left.time == right.time
    assert (left.camera.fx, frame.camera.fx) == pytest.approx((349.2, 7329.2), abs=0.1)
    with pytest.raises(HeadError, match="closed"):
        head.grab("tele")


def test_the_clock_counts_ramps_settling_turning_and_frames(bare_room):
    head = bare_room().head
    head.move_to(500 * STEP, 0)
    # From 1000 steps/s at 2000 steps/s², half way is reached at sqrt(1000² + 2000·500) steps/s.
    assert head.now() == pytest.approx(2 * (math.sqrt(2e6) - 1000) / 2000 + 0.3)
    start = head.now()
    head.turn_to(-math.pi / 2)
    assert head.now() - start == pytest.approx(5.3)
    head.turn_to(math.pi)  # the shorter way round
    assert head.now() - start == pytest.approx(10.6)
    assert -head.grab("tele").time + head.grab("tele").time == pytest.approx(1 / 30)


def test_halt_stops_a_move_part_way(bare_room):
    head = bare_room().head
    head.move_to(2.0, 0, wait=False)
    assert head.now() == 0
    head.wait(0.2)
    head.halt()
    head.wait(5)
    assert head.pose().pan == pytest.approx((1000 * 0.2 + 1000 * 0.2**2) * STEP, abs=STEP)


def test_impossible_requests_are_refused_and_move_nothing(bare_room):
    head = bare_room(rig={"base": None}).head
    for pan, tilt in [(3, 0), (0.1, 0.6), (math.nan, 0)]:
        with pytest.raises(HeadError, match="limits"):
            head.move_to(pan, tilt)
    with pytest.raises(HeadError, match="base"):
        head.turn_to(1)
    with pytest.raises(InputError, match="tele"):
        head.grab("telephoto")
    with pytest.raises(InputError, match="resolution"):
        head.grab("left", (0, 10))
    head.wait(1)
    assert head.pose() == (0, 0, 0)


def test_the_cameras_are_where_pybullet_puts_the_urdfs_links(bare_room):
    simulation = bare_room()
    physics, head = simulation.world.physics, simulation.head
    head.turn_to(2.0)
    head.move_to(-0.7, 0.4)
    for link, name in enumerate(("left", "right", "tele"), start=3):
        position, orientation = simulation.world.link_pose(simulation.world.robot, link)
        axes, origin = head.rig.camera(name).placement(head.pose())
        assert origin == pytest.approx(position, abs=1e-6)
        assert axes.ravel() == pytest.approx(physics.getMatrixFromQuaternion(orientation), abs=1e-6)
