"""The task of docs/tasks.md in every place that runs one, and how settings and wrappers reach an env."""

import json
import shlex
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from fovsim.envs.tasks import Task
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.gaze import Proposal
from fovsim.inputs.errors import InputError
from fovsim.viewer.choices import Menu
from fovsim_agents.ranked import Ranked

POND = """
extends: objects
room: {clutter: 0, fixtures: 0}
distractors: {count: 0}
exhibits: {classes: [dice, rubber_duck], count: 8, stranger_count: 0}
rig: {base: null, pan: {min_deg: -70, max_deg: 70}}
"""
BARE = {"extends": "exit_signs", "room": {"furniture": 0, "clutter": 0}, "distractors": {"count": 2}}


@pytest.fixture
def examples(doc_examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module, usage = doc_examples("docs/tasks.md", "python", {'"objects"': '"pond.yaml"'})
    Path("ducks.py").write_text(module)
    Path("pond.yaml").write_text(POND)
    (lines,) = doc_examples("docs/tasks.md", "sh", {" objects ": " pond.yaml ", "0:20": "0:1"})
    yield usage, *(shlex.split(line)[1:] for line in lines.splitlines())
    sys.modules.pop("ducks", None)


def test_the_example_in_gym_make(examples):
    names = {}
    exec(examples[0], names)
    assert names["info"]["detections"] == 1 and names["observation"]["reports"] == pytest.approx([0.1])


def test_the_example_goes_alike_in_search_trials_and_the_viewer(examples, fovsim_here):
    _, search, trials, view = examples
    result = json.loads(fovsim_here(*search).stdout)
    assert result["found"] >= 1 and result["yellowest"] > 0.2 and result["detections"][0]["label"] == "duck"
    assert (result["agent"], result["settings"]["task"]) == ("ranked", "ducks:Ducks")

    assert fovsim_here(*trials).returncode == 0
    row = json.loads(Path("runs/ducks/journal.jsonl").read_text())
    assert row["result"].items() <= result.items() and "yellowest" in row["result"]
    assert [target["outcome"] for target in row["targets"]].count("found") == result["found"]

    menu = Menu.starting_with(view[1], None, None, task=view[3])
    session = menu.open(menu.first, None)
    with session.env as env:
        while not session.is_over:
            session.step()
        assert (len(env.referee.found), env.search.fixations) == (result["found"], result["fixations"])


def test_the_example_in_a_saved_policy_and_a_recording(examples, fovsim_here):
    onnx = pytest.importorskip("onnx")
    for module in ("onnxruntime", "torch", "mcap", "rosbags"):
        pytest.importorskip(module)
    from fovsim.experiments.policy_export import write_policy

    first_slot = onnx.load(Path(__file__).parents[1] / "stored/version_1/policy.onnx")
    with gym.make("fovsim/Search-v0", scenario="pond.yaml", task="ducks:Ducks", max_steps=2) as env:
        write_policy(first_slot, env, "ducks.onnx")
    words = "search", "pond.yaml", "--agent", "ducks.onnx", "--json"
    assert "your own task" in fovsim_here(*words).stderr
    words += "--task", "ducks:Ducks"
    result = json.loads(fovsim_here(*words, "--record", "run.mcap").stdout)
    replayed = json.loads(fovsim_here(*words, "--head", "run.mcap").stdout)
    assert result["found"] >= 1 and replayed["detections"] == result["detections"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "poster"}, "Unknown task 'poster'"),
        ({"task": dict}, "subclass of fovsim.envs.tasks.Task"),
        ({"task": Task}, "lacks examiner"),
        ({"task": "objects"}, "does not run in SearchEnv"),
        ({"masks": False}, "is for naming objects"),
        ({"max_step": 3}, "Unknown env option 'max_step'"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        gym.make("fovsim/Search-v0", **options)


class Told:
    """An attention and a verifier with no base class, which note the devices that they are given."""

    devices = ()

    def __init__(self, sample=None, device=None):
        Told.devices += (device,)

    def propose(self, view):
        return [Proposal((320, 240), 1.0)]

    def learn(self, fixation):
        pass

    def verify(self, image):
        return False


class Choosy(Ranked):
    env_kwargs = {"device": "cuda", "renderer": "bullet", "attention": Told, "verifier": Told, "max_steps": 1}  # noqa: RUF012


def test_a_flag_beats_the_agent_which_beats_the_default(fovsim_here, monkeypatch):
    tiny = {name: {"resolution": (48, 32)} for name in ("left", "right", "tele")}
    Path("bare.yaml").write_text(json.dumps({**BARE, "rig": tiny}))
    monkeypatch.setitem(sys.modules, "choosy", sys.modules[__name__])
    for flags, device in (((), "cuda"), (("--device", "cpu"), "cpu")):
        monkeypatch.setattr(Told, "devices", ())
        done = fovsim_here("search", "bare.yaml", "--agent", "choosy:Choosy", "--json", *flags)
        settings = json.loads(done.stdout)["settings"]
        assert (settings["device"], settings["renderer"], settings["profile"]) == (device, "bullet", "robust")
        assert set(Told.devices) == {device}


class OnlyTheMask(gym.ObservationWrapper):
    closed = False

    def observation(self, observation):
        return observation["action_mask"]

    def close(self):
        OnlyTheMask.closed = True
        super().close()


class Wrapped(Ranked):
    env_id = "tests/Wrapped-v0"

    def act(self, mask):
        return int(np.argmax(mask))


def test_an_agents_wrappers_are_kept(monkeypatch):
    def make(**options):
        return OnlyTheMask(gym.make("fovsim/Search-v0", disable_env_checker=True, **options))

    monkeypatch.setitem(gym.registry, Wrapped.env_id, gym.envs.registration.EnvSpec(Wrapped.env_id, make))
    with make_env(load_agent(Wrapped), scenario=BARE, max_steps=1) as env:
        assert run_episode(env, Wrapped(), 0)["fixations"] == 1
        with pytest.raises(FrozenInstanceError):
            env.settings.max_steps = 2
    assert OnlyTheMask.closed

    monkeypatch.setitem(sys.modules, "wrapped", sys.modules[__name__])
    menu = Menu.starting_with(BARE, "wrapped:Wrapped", 0)
    session = menu.open(menu.first, None)
    with session.env:
        session.visit(session.search.candidates[0])  # a person's click, and then the agent again
        session.step()
        assert session.search.fixations == 2
