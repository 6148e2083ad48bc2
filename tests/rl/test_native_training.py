"""Training on the native vector envs."""

import runpy
import sys
from pathlib import Path

import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode

sb3_contrib = pytest.importorskip("sb3_contrib", reason="training needs the extra 'rl'")

EXAMPLE = Path(__file__).parents[2] / "agents/examples/recurrent_ppo.py"


def test_the_pages_examples_train_and_save(doc_examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cuts = {
        "num_envs=256": "num_envs=4",
        '"fovsim/Track-v0", 64': '"fovsim/Track-v0", 2, max_steps=8',
        "200_000": "64",
    }
    names = {}
    for example in doc_examples("docs/learning.md", "python", cuts):
        exec(example, names)
    assert {episode["l"] for episode in names["model"].ep_info_buffer} == {8}
    assert len(names["model"].ep_success_buffer) == 8
    assert load_agent(tmp_path / "track.onnx").env_id == "fovsim/Track-v0"


def test_maskable_ppo_gets_the_masks():
    from sb3_contrib.common.maskable.utils import get_action_masks

    from fovsim.envs.vector.sb3 import NativeVecEnv

    envs = NativeVecEnv("fovsim/Gaze-v0", 2, grid=(4, 4), observations="pose", rooms=1)
    model = sb3_contrib.MaskablePPO("MultiInputPolicy", envs, n_steps=8, batch_size=16, n_epochs=1).learn(16)
    envs.reset()
    assert get_action_masks(envs).sum(1).tolist() == [18, 18] and model.num_timesteps == 16
    envs.close()


@pytest.mark.parametrize("task", ["find", "track"])
def test_the_recurrent_example_saves_a_policy_that_runs_on_the_full_stack(task, tmp_path, monkeypatch):
    main = runpy.run_path(str(EXAMPLE))["main"]
    main.__globals__["ENVS"] = 4
    monkeypatch.setattr(sys, "argv", ["recurrent_ppo.py", task, str(tmp_path / "p.onnx"), "--steps", "100"])
    main()
    agent = load_agent(tmp_path / "p.onnx")
    with make_env(agent) as env:
        observation = env.reset(seed=0)[0]
        assert agent.act(observation) in env.action_space
        assert task == "track" or 1 <= run_episode(env, agent, 0)["fixations"] <= 6
