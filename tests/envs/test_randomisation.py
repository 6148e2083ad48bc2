import math

import cv2
import numpy as np
import pytest

from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

ROOM = {"extends": "exit_signs", "room": {"furniture": 0, "tables": 0, "clutter": 0}}


def simulate(seed=0, **randomise):
    simulation = Simulation({**ROOM, "randomise": randomise})
    return simulation, simulation.reset(seed)


def aim_at_target(simulation):
    target = simulation.truth.bodies("target")[0]
    simulation.head.move_to(*simulation.head.rig.aim(simulation.truth.centre(target))[:2])
    return target


def green_centre(frame):
    image = frame.image.astype(int)
    _, _, stats, _ = cv2.connectedComponentsWithStats(np.uint8(image[..., 1] - image[..., 0] > 50))
    x, y, width, height, _ = stats[1 + stats[1:, 4].argmax()]
    return np.array([x + width / 2 - 0.5, y + height / 2 - 0.5])


def test_noise_scales_the_sensors():
    spreads = []
    for factor in (1, 3):
        _, head = simulate(noise=factor)
        spreads.append(np.std(head.grab("left").image.astype(float) - head.grab("left").image))
    assert spreads[1] / spreads[0] == pytest.approx(3, rel=0.1)


def test_latency_delays_each_move_and_each_frame():
    (_, prompt), (_, late) = simulate(), simulate(latency_seconds=0.2)
    for head in (prompt, late):
        head.move_to(0.3, 0)
    assert late.now() - prompt.now() == pytest.approx(0.2)
    ages = [-head.grab("tele").time + head.now() for head in (prompt, late)]
    assert ages[1] - ages[0] == pytest.approx(0.2)


def test_backlash_shifts_the_picture_by_the_side_of_approach_and_the_encoder_does_not_see_it():
    simulation, head = simulate(backlash_deg=0.4)
    aim_at_target(simulation)
    pan, tilt, _ = head.pose()
    frames = []
    for side in (-0.1, 0.1):
        head.move_to(pan + side, tilt)
        head.move_to(pan, tilt)
        frames.append(head.grab("tele"))
    assert frames[0].pose == frames[1].pose
    shift = (green_centre(frames[1]) - green_centre(frames[0]))[0] / frames[0].camera.fx
    assert math.degrees(shift) == pytest.approx(0.4, abs=0.03)


def test_calibration_error_is_in_the_pixels_and_the_truth_but_not_in_the_frames_camera():
    offsets = []
    for seed in range(2):
        simulation, head = simulate(seed, mounting_error_deg=0.4, focal_error=0.02)
        centre = simulation.truth.centre(aim_at_target(simulation))
        frame = head.grab("tele")
        true = head.as_it_was(frame)
        assert frame.camera == head.rig.camera("tele")
        assert green_centre(frame) == pytest.approx(true.camera.project(centre, true.pose), abs=4)
        offsets.append(green_centre(frame) - frame.camera.project(centre, frame.pose))
    assert np.linalg.norm(offsets, axis=1).min() > 8 and np.linalg.norm(offsets[0] - offsets[1]) > 8


def test_posters_move_with_the_clock_and_a_frame_is_judged_as_it_was_taken():
    simulation, head = simulate(moving_targets={"speed": 0.1, "travel": 0.5})
    truth = simulation.truth
    target, still = truth.bodies("target")[0], truth.bodies("distractor")[0]
    start, fixed = truth.centre(target), truth.centre(still)
    aim_at_target(simulation)
    frame = head.grab("tele")
    head.wait(4 - head.now())
    assert np.linalg.norm(truth.centre(target) - start) == pytest.approx(0.4, abs=1e-4)
    assert truth.poster_shares(frame, [target])[0][0] > 0.5
    assert truth.poster_shares(head.grab("tele"), [target])[0][0] == 0
    head.wait(20 - head.now())
    assert truth.centre(target) == pytest.approx(start) and np.array_equal(truth.centre(still), fixed)


def test_distractors_stay_on_their_walls():
    simulation, head = simulate(moving_distractors={"speed": [0.5, 2], "travel": 30})
    truth, places = simulation.truth, []
    for _ in range(12):
        head.wait(0.7)
        places.append([truth.corners(body) for body in truth.bodies("distractor")])
    assert (np.abs(places)[..., :2] < np.divide(truth.room_size[:2], 2)).all()
    assert np.ptp(places, axis=0).max(axis=(1, 2)).min() > 1


def test_the_unseen_rooms_share_no_picture_with_the_training_rooms():
    training, unseen = (
        {*each.room.walls, *each.room.floor, *each.room.ceiling, *each.distractors.images}
        for each in map(load_scenario, ("training_rooms", "unseen_rooms"))
    )
    assert len(unseen) > 30 and not training & unseen
