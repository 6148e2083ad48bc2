"""Lists of scenarios, reset options, and what `info` says of success."""

import pickle

import gymnasium as gym
import numpy as np
import pytest

from fovsim.envs import stages
from fovsim.envs.tasks.posters import PosterTask
from fovsim.envs.tasks.referees import Referee
from fovsim.envs.wrappers import WithGroundTruth
from fovsim.inputs.errors import InputError

ROOMS = [
    {"extends": "training_rooms", "name": f"with {count}", "target": {"count": count}} for count in (0, 2)
]
SMALL = {"resolution": (16, 12), "observations": ["left"]}
STOP = np.array([0, 0, 1], np.float32)


def test_a_list_gives_the_episode_that_the_drawn_scenario_gives_alone(monkeypatch):
    monkeypatch.setattr(stages, "MAX_OPEN", 1)
    seeds = {stages.draw_scenario(seed, 2): seed for seed in range(9)}
    with WithGroundTruth(
        pickle.loads(pickle.dumps(gym.make("fovsim/Gaze-v0", scenario=ROOMS, **SMALL)))
    ) as env:
        for index in (1, 0):
            seen, info = env.reset(seed=seeds[index])
            with gym.make("fovsim/Gaze-v0", scenario=ROOMS[index], **SMALL) as alone:
                np.testing.assert_array_equal(seen["left"], alone.reset(seed=seeds[index])[0]["left"])
            assert info["scenario"] == index and seen["truth"][:, 0].sum() == 2 * index
            last = env.step(STOP)[4]
            assert (last["targets"], last["is_success"]) == (2 * index, index == 0)


def test_each_entry_is_about_equally_likely():
    assert np.bincount([stages.draw_scenario(seed, 3) for seed in range(900)]).min() > 260


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenario": []}, "empty"),
        ({"scenario": ["exit_signs", "exit_sings"]}, "exit_sings"),
        ({"scenario": [["exit_signs"]]}, "expected a name"),
        ({"scenario": ROOMS, "head": "rig.yaml"}, "simulated head"),
        ({"max_step": 3}, "max_steps"),
    ],
)
def test_bad_arguments_are_refused_when_the_env_is_made(options, message):
    with pytest.raises(InputError, match=message):
        gym.make("fovsim/Gaze-v0", **options)


def test_success_needs_every_target_and_no_false_report():
    class Plain(Referee):
        def judge(self, detection): ...

    referee = Plain(["a", "b"])
    referee.found = {0}
    assert not referee.is_success()
    referee.found = {0, 1}
    assert referee.is_success()
    referee.false_positives = 1
    assert not referee.is_success()


def test_a_task_gets_the_reset_options_that_it_takes_and_no_others():
    heard = []

    class Hinted(PosterTask):
        reset_options = ("hint",)

        def begin(self, seed):
            heard.append(self.options)

    with gym.make("fovsim/Gaze-v0", task=Hinted, scenario=ROOMS[0], **SMALL) as env:
        env.reset(seed=0, options={"hint": 3})
        env.reset()
        with pytest.raises(InputError, match="hint"):
            env.reset(options={"hnit": 3})
    assert heard == [{"hint": 3}, {}]
    with pytest.raises(InputError, match="takes no reset options"):
        PosterTask.check_options({"target": "exit.png"})
