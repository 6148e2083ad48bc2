"""The examples of docs/envs.md and docs/policies.md, with fewer steps."""

import runpy
import shlex
import sys
from pathlib import Path

import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.sim.scenario.loading import load_scenario

for _module in ("sb3_contrib", "onnx", "onnxruntime", "minari"):
    pytest.importorskip(_module, reason="needs the extra 'rl'")

PAGE, POLICIES, ROOT = "docs/envs.md", "docs/policies.md", Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


def test_the_python(doc_examples):
    cuts = {").learn(10_000)": ", n_steps=2, batch_size=4).learn(4)", "range(100)": "[0], max_steps=2"}
    names = {}
    for example in doc_examples(PAGE, "python", cuts):
        exec(example, names)
    assert names["targets"].shape == (16, 5) and names["dataset"].total_steps == 2
    assert load_agent("mine.onnx").env_id == "fovsim/Search-v0"


def test_the_python_that_saves_policies(doc_examples):
    for example in doc_examples(POLICIES, "python", {").learn(10_000)": ")"}):
        exec(example, {})
    assert [load_agent(name).header.deterministic for name in ("memory.onnx", "own.onnx")] == [False, True]


def test_the_scenarios(doc_examples):
    Path("my_rig.yaml").write_text("tele: {fov_deg: 8}")
    for name, example in zip(
        ("varied.yaml", "twin.yaml"), doc_examples(PAGE, "yaml") + doc_examples(POLICIES, "yaml"), strict=True
    ):
        Path(name).write_text(example)
    assert load_scenario("varied.yaml").randomise.moving_targets.share == 0.5
    assert load_scenario("twin.yaml").rig.tele.fov_deg == 8


def test_the_scripts_train_and_their_policies_run(doc_examples, fovsim_here, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "agents/examples")
    training = __import__("training")
    train = training.train

    def briefly(env_id, options, network, settings, **rest):
        train(
            env_id, {**options, "max_steps": 6}, network, {**settings, "n_steps": 8, "batch_size": 8}, **rest
        )

    monkeypatch.setattr(training, "train", briefly)
    (lines,) = doc_examples(PAGE, "sh")
    *scripts, search = (shlex.split(line, comments=True)[1:] for line in lines.splitlines())
    for script, policy in scripts:
        monkeypatch.setattr(sys, "argv", [script, policy, "--steps", "8"])
        runpy.run_path(str(ROOT / script), run_name="__main__")
        assert len(Path(policy).with_suffix(".monitor.csv").read_text().splitlines()) > 2
    assert fovsim_here(*search).stdout.startswith("Found")
    agent = load_agent("gaze.onnx")  # it draws its actions
    with make_env(agent) as env:
        assert run_episode(env, agent, 0) == run_episode(env, agent, 0)
