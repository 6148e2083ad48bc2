import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import fovsim
from fovsim.envs.observations import OBSERVERS
from fovsim.gaze.codes import Action, Mode
from fovsim.inputs.errors import InputError
from fovsim.sim.locations import ASSETS

IDS = [name for name in gym.registry if name.startswith("fovsim/")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_checker_passes_in_silence(env_id, capfd):
    with gym.make(env_id, observations=list(OBSERVERS)) as env:
        check_env(env.unwrapped)
    assert capfd.readouterr() == ("", "")


def test_a_masked_action_is_a_penalised_no_op():
    with gym.make("fovsim/Search-v0") as env:
        before, info = env.reset(seed=0)
        assert not before["action_mask"][Action.AGAIN]
        after, reward, terminated, _, later = env.step(Action.AGAIN)
    assert reward == -0.05 and not terminated and later["task_seconds"] == info["task_seconds"]
    assert np.array_equal(before["candidates"], after["candidates"])


def test_an_episode_ends_on_stop_or_on_its_budget():
    with gym.make("fovsim/Search-v0", max_steps=2) as env:
        env.reset(seed=0)
        assert env.step(Action.STOP)[1:4] == (0, True, False)
        env.reset(seed=0)
        assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_gaze_action_is_a_saccade_in_halves_of_the_wide_field():
    with gym.make("fovsim/Gaze-v0", resolution=(64, 48)) as env:
        env.reset(seed=0)
        observation, _, _, _, info = env.step(np.float32([1, -0.5, Mode.SACCADE.code]))
    assert observation["pose"] * 180 == pytest.approx((42.5, -17.25, 0), abs=0.05)
    assert observation["tele"].shape == (48, 64, 3) and info["fixations"] == 0


def test_a_borrowed_head_gives_the_same_search_without_ground_truth():
    with fovsim.open_head(seed=3) as head:
        borrowed = gym.make("fovsim/Search-v0", head=head, target=ASSETS / "signs/exit.png")
        simulated = gym.make("fovsim/Search-v0")
        (ours, info), (theirs, _) = borrowed.reset(seed=3), simulated.reset(seed=3)
        assert "found" not in info
        for _ in range(3):
            assert all(np.array_equal(ours[key], theirs[key]) for key in ours)
            ours, theirs = borrowed.step(0)[0], simulated.step(0)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observations": ["salency"]}, "Did you mean 'saliency'"),
        ({"attention": "kalmann"}, "Did you mean 'kalman'"),
        ({"verifier": "no_such_module:verify"}, "module:name"),
        ({"reward": {"finds": 2}}, "Did you mean 'find'"),
        ({"renderer": "opengl"}, "bullet, raster"),
        ({"scenario": {}}, "nothing to search for"),
    ],
)
def test_bad_arguments_fail_at_once_and_name_the_choices(options, message):
    with pytest.raises(InputError, match=message):
        gym.make("fovsim/Search-v0", **options)
