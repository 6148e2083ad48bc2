"""Find-v0 and Track-v0, with the full stack."""

import json

import gymnasium as gym
import numpy as np
import pytest

import fovsim
from benchmarks.steered_oracles import FindOracle, TrackOracle
from fovsim.gaze.codes import RecognitionField, SpotColumn
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.signage.designs import Design

CELLS, FIRE = 56 * 42, ASSETS / "signs/fire.png"


@pytest.fixture(scope="module")
def find():
    with gym.make("fovsim/Find-v0", observations=("left", "tele", "target", "spots", "progress")) as env:
        yield env.unwrapped


def play(env, agent, **reset):
    observation, total, ends = env.reset(**reset)[0], 0, ()
    while not any(ends):
        observation, reward, *ends, info = env.step(agent.act(observation))
        total += reward
    return total, ends, info


@pytest.mark.parametrize("target", [None, 8400, FIRE])
def test_whoever_knows_where_the_target_hangs_finds_it_in_one_look(find, target):
    total, ends, info = play(
        find, FindOracle(find), seed=3, options=None if target is None else {"target": target}
    )
    assert ends == [True, False] and total > 0.9
    assert (info["targets"], info["found"], info["fixations"], info["is_success"]) == (1, 1, 1, True)
    if target is not None:
        sought = read_image(FIRE) if target == FIRE else Design.numbered(target).picture()
        assert np.allclose(find.observed["target"].mean((0, 1)), sought.mean((0, 1)), atol=1)


def test_each_telephoto_picture_is_a_look_and_the_last_one_ends_the_episode(find, monkeypatch):
    find.reset(seed=0)
    grabbed, grab = [], find.search.head.grab
    monkeypatch.setattr(find.search.head, "grab", lambda name: grabbed.append(name) or grab(name))
    for looks in range(1, 7):
        assert not find.step(CELLS + 30 * 56)[0]["tele"].any()
        observation, _, terminated, _, info = find.step(5 * 56)
        assert observation["tele"].any() and observation["progress"][0] == pytest.approx(1 - looks / 6)
        assert grabbed.count("tele") == info["fixations"] == looks and terminated == (looks == 6)
    assert not info["is_success"]
    assert find.search.head.pose().yaw != 0  # the base has turned, past the end of the pan


def test_spots_point_at_the_signs(find):
    spots = find.reset(seed=2)[0]["spots"]
    rig, signs = find.search.head.rig, find.truth.bodies("target", "look_alike")
    aims = np.array([rig.aim(find.truth.centre(sign))[:2] for sign in signs])
    aims = aims[np.abs(aims[:, 0]) < np.radians(38)]
    saccades = spots[spots[:, SpotColumn.SCORE] > 0.5, SpotColumn.PAN :] * np.pi
    assert len(aims) >= 4
    assert np.linalg.norm(aims[:, None] - saccades, axis=2).min(1).max() < np.radians(0.6)


def test_a_real_head_is_told_its_target_at_the_reset():
    with fovsim.open_head("exit_signs") as head, gym.make("fovsim/Find-v0", head=head) as env:
        with pytest.raises(InputError, match="nothing to search for"):
            env.unwrapped.reset()
        assert env.reset(options={"target": read_image(FIRE)})[0]["target"][..., 0].mean() > 180
        assert "is_success" not in env.step(0)[4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": 10**6}, "numbered 0 to"),
        ({"target": np.zeros((70, 100, 3), np.uint8)}, "path of an image file"),
        ({"target": [FIRE, ASSETS / "signs/exit.png"]}, "seeks one sign"),
        ({"traget": 1}, "reset option"),
    ],
)
def test_a_target_that_cannot_be_sought_is_refused(find, options, message):
    with pytest.raises(InputError, match=message):
        find.reset(options=options)


def test_tracking_pays_for_each_confirmed_frame_and_the_motors_take_time():
    scenario = {"extends": "track_rooms", "signage": {"landmarks": 1, "count": 1}}
    with gym.make("fovsim/Track-v0", scenario=scenario, max_steps=14, observations="recognition") as env:
        bare = env.unwrapped
        total, ends, info = play(env, TrackOracle(bare), seed=1)
        assert ends == [False, True] and info["is_success"]
        assert total == pytest.approx(0.01 * info["detections"]) and info["detections"] >= 7
        start = bare.search.head.pose().pan
        recognition = env.step([-1, 0])[0]["recognition"]
        assert not recognition[RecognitionField.REPORTED]
        assert 0 < start - bare.search.fixation.frame.pan < np.radians(9.5)  # it is still on its way


def test_the_command_chooses_the_task_and_replays_it(fovsim_here):
    pytest.importorskip("mcap", reason="recordings need the extra 'bags'")
    first = json.loads(
        fovsim_here("search", "find_rooms", "--seed", 1, "--json", "--record", "a.mcap").stdout
    )
    again = json.loads(fovsim_here("search", "--head", "a.mcap", "--json").stdout)
    assert first["targets"] == 1 and 1 <= first["fixations"] == again["fixations"] <= 6
    assert "'find' or 'track'" in fovsim_here("search", "find_rooms", "--agent", "predictive").stderr
