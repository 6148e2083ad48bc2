from unittest import mock

import cv2
import gymnasium as gym
import numpy as np
import pytest

import fovsim  # noqa: F401
from fovsim.envs import picture_observers
from fovsim.envs.picture_observers import DEPTH_LEVELS_PER_METRE
from fovsim.gaze.codes import Action, Mode
from fovsim.sim.sensor import lens_for
from fovsim.vision.log_polar import INNER_SHARE, log_polar
from fovsim.vision.stereo import disparity_map


@pytest.mark.parametrize(("camera", "zoom"), [((640, 480), 1), ((320, 240), 7)])
def test_depth_matches_the_renderers(camera, zoom):
    room = {"extends": "exit_signs", "rig": {name: {"resolution": camera} for name in ("left", "right")}}
    with gym.make(
        "fovsim/Gaze-v0", scenario=room, observations=["depth"], resolution=(128 * zoom, 96 * zoom)
    ) as env:
        levels = env.reset(seed=3)[0]["depth"][zoom // 2 :: zoom, zoom // 2 :: zoom, 0]
        metres = levels / DEPTH_LEVELS_PER_METRE
        head, renderer = env.unwrapped.search.head, env.unwrapped.source.renderer
        lens = lens_for(head.rig.camera("left").resized(128, 96))
        true = lens.distort_labels(renderer.render(lens.pinhole, head.pose()).depth)
    errors = np.abs(metres / true - 1)[metres > 0]
    assert (metres > 0).mean() > 0.7 and np.median(errors) < 0.04 and (errors < 0.15).mean() > 0.8


def test_dense_disparity_recovers_a_shift_up_to_the_left_edge():
    wide = cv2.blur(np.random.default_rng(0).integers(0, 256, (60, 130), np.uint8), (2, 2))
    disparity = disparity_map(wide[:, :120], wide[:, 7:127], 30)
    assert np.nanmedian(disparity[:, 12:30]) == np.nanmedian(disparity) == 7
    assert not (disparity[:, :6] > 6).any()  # the right camera does not see these columns


@pytest.mark.parametrize(("radius", "degrees"), [(30, 20), (100, 135), (200, 290)])
def test_log_polar_puts_a_spot_at_its_log_radius_and_angle(radius, degrees):
    image, spot = np.zeros((481, 641), np.uint8), radius * np.exp(1j * np.radians(degrees))
    cv2.circle(image, (320 + round(spot.real), 240 + round(spot.imag)), radius // 10, 255, cv2.FILLED)
    row, column = np.argwhere(log_polar(image, (128, 90)) > 127).mean(0) + 0.5
    assert row * 4 == pytest.approx(degrees, abs=2.5)
    assert 240.5 * INNER_SHARE ** (1 - column / 128) == pytest.approx(radius, rel=0.03)


def test_each_picture_has_its_own_size_and_recognition_has_full_frames():
    shapes = []
    sizes = {"left": (40, 30), "tele": (16, 16)}
    options = {"observations": ["left", "right", "tele"], "resolution": sizes}
    with gym.make(
        "fovsim/Gaze-v0", verifier=lambda image: bool(shapes.append(image.shape)), **options
    ) as env:
        env.reset(seed=0)
        observation = env.step(np.float32([0, 0, Mode.FIXATE.code]))[0]
    assert [observation[name].shape for name in options["observations"]] == [
        (30, 40, 3),
        (96, 128, 3),
        (16, 16, 3),
    ]
    assert set(shapes) == {(480, 640, 3)}


def test_what_is_not_asked_for_is_not_computed():
    def never(image):
        raise AssertionError

    with gym.make("fovsim/Gaze-v0", observations=["pose"], attention=never, verifier=never) as env:
        env.unwrapped.source.renderer.draw = never
        env.reset(seed=0)
        assert list(env.step(np.float32([0.5, 0, Mode.SACCADE.code]))[0]) == ["pose"]


def test_a_views_pictures_are_made_once_however_many_envs_share_the_process():
    rig = {name: {"resolution": (80, 60)} for name in ("left", "right")}
    room = {"extends": "exit_signs", "room": {"furniture": 0, "clutter": 0}, "rig": rig}
    envs = gym.make_vec(
        "fovsim/Search-v0", 5, scenario=room, verifier=len, observations=["depth", "log_polar"]
    )
    first, _ = envs.reset(seed=0)
    with mock.patch.multiple(picture_observers, disparity_map=None, log_polar=None):
        later = envs.step([Action.AGAIN] * 5)[0]
    envs.close()
    assert all(np.array_equal(first[name], later[name]) and first[name].any() for name in first)
