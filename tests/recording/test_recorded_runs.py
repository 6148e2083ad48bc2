import json
import shutil
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
from typer.testing import CliRunner

pytest.importorskip("mcap")
pytest.importorskip("rosbags")

from mcap.reader import make_reader

import fovsim
from fovsim.cli.main import app
from fovsim.envs.recordings import recorded_run
from fovsim.experiments.agents import default_agent, load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head import HeadError
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import load_scenario
from hw_bridge.recording.recorder import Recorder

SAME = ("detections", "fixations", "attempts", "task_seconds", "truncated", "seed")


def episode(name, seed, **options):
    agent = load_agent(name)
    with make_env(agent, **options) as env:
        return run_episode(env, agent, seed)


def picked(result, names=SAME):
    return {name: result[name] for name in names}


def search(*arguments):
    words = ["search", *map(str, arguments), "--json"]
    return json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A search for a picture whose file has since gone."""
    folder = tmp_path_factory.mktemp("run")
    target = shutil.copy(load_scenario("hazard_signs").target.image, folder)
    result = search("--seed", 3, "--target", target, "--record", folder / "run.mcap", "--out", folder)
    assert picked(result) == picked(unrecorded := episode("predictive", 3, target=target))
    assert result["found"] == unrecorded["found"] == 4
    (folder / target).unlink()
    return folder / "run.mcap", result


def test_the_bag_alone_gives_the_same_detections(recorded):
    path, result = recorded
    replayed = search("--head", path)
    assert picked(replayed, (*SAME, "agent", "scenario")) == picked(result, (*SAME, "agent", "scenario"))
    assert replayed["cut_short"] is False and replayed["found"] is None
    with path.open("rb") as file:
        assert len(list(make_reader(file).iter_messages("/fovsim/detections"))) == 1 + 4


def test_a_crashed_run_is_reported_as_far_as_it_goes(recorded, tmp_path):
    path, result = recorded
    (tmp_path / "cut.mcap").write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    replayed = search("--head", "cut.mcap", "--out", "report")
    count = len(replayed["detections"])
    assert replayed["cut_short"] and 0 < count < 4 and replayed["detections"] == result["detections"][:count]
    assert (tmp_path / "report/report.html").exists()


def test_options_override_the_bag(recorded):
    with pytest.raises(HeadError, match="holds no tele frame at"):
        search("--head", recorded[0], "--agent", "exhaustive")
    with gym.make("fovsim/Search-v0", head=recorded[0], profile="paper").unwrapped as env:
        env.reset()
        assert (env.settings.profile, env.attention_choice, env.room_seed) == ("paper", "predictive", 3)


def test_no_file_is_lost(recorded, tmp_path):
    (tmp_path / "old.mcap").write_text("precious")
    for arguments, message in [
        (["--record", "old.mcap"], "exists already"),
        (["--record", "old.mcap", "--force", "--attention", "none"], "Unknown attention"),
        (["--record", "old.mcap", "--force", "--head", tmp_path / "old.mcap"], "being replayed"),
    ]:
        with pytest.raises(InputError, match=message):
            search(*arguments)
    assert (tmp_path / "old.mcap").read_text() == "precious"
    again = search("--head", recorded[0], "--record", "old.mcap", "--force")
    assert recorded_run("old.mcap") == recorded_run(recorded[0]) and picked(again) == picked(recorded[1])


def test_the_emulated_head_with_changed_settings():
    options = {"head": "emulated", "attention": "bottom-up", "profile": "paper", "max_steps": 3}
    result = episode("kalman", 1, record="run.mcap", **options)
    assert result == episode("kalman", 1, **options) and result["fixations"] == 3
    assert picked(episode(default_agent("", head="run.mcap"), 1, head="run.mcap")) == picked(result)


def test_a_head_on_wall_time_replays_to_the_last_digit():
    with fovsim.open_head(seed=2) as head:
        head.now = time.monotonic
        target = load_scenario("exit_signs").target.image
        result = episode("predictive", 2, head=head, target=target, max_steps=3, record="run.mcap")
    assert picked(episode("predictive", 2, head="run.mcap")) == picked(result) and result["detections"]


def test_another_agent_gets_what_it_would_have_seen():
    class InOrder:
        env_id, env_kwargs = "fovsim/Search-v0", {"attention": "predictive"}
        order = (0, 0, 12)

        def reset(self, seed):
            self.actions = iter(self.order)

        def act(self, observation):
            return next(self.actions)

    class SecondFirst(InOrder):
        order = (1, 0, 12)

    episode(InOrder, 0, record="run.mcap")
    replayed, simulated = episode(SecondFirst, 0, head="run.mcap"), episode(SecondFirst, 0)
    assert replayed["fixations"] == simulated["fixations"] == 2
    assert replayed["task_seconds"] == pytest.approx(simulated["task_seconds"], abs=0.2)
    positions = ([each["position"] for each in result["detections"]] for result in (replayed, simulated))
    np.testing.assert_allclose(*positions, atol=0.1)
    assert replayed["detections"]


def test_each_episode_has_a_file_and_replays_its_observations(tmp_path):
    (tmp_path / "run.2.mcap").write_text("precious")
    actions = np.array([[0.3, 0.1, -1], [-0.2, 0.1, -0.25], [0, 0, 0.25]], np.float32)

    def play(env, seed=None):
        return [env.reset(seed=seed)[0], *(env.step(action)[0] for action in actions)]

    with gym.make("fovsim/Gaze-v0", record="run.mcap") as env:
        episodes = {"run.mcap": play(env, 1), "run.3.mcap": play(env)}
    assert (tmp_path / "run.2.mcap").read_text() == "precious"
    for name, observations in episodes.items():
        with gym.make("fovsim/Gaze-v0", head=name) as env:
            np.testing.assert_equal(play(env), observations)


def test_naming_objects_needs_no_model_but_the_bags(monkeypatch):
    from fovsim.vision.recognition.recognizer import Recognizer

    rng, labels = np.random.default_rng(0), ["dark", "light"] * 6
    images = [rng.integers(0, 90 if name == "dark" else 255, (48, 64, 3), np.uint8) for name in labels]
    model = Recognizer(novelty_rate=0).fit(images, labels)
    result = episode("recognize", 0, recognizer=model, masks=False, max_steps=6, record="run.mcap")
    monkeypatch.setattr("fovsim.envs.tasks.objects.cached_recognizer", None)
    replayed = search("--head", "run.mcap")
    assert picked(replayed) == picked(result) and replayed["scenario"] == "objects"
    assert [x["answer"] for x in replayed["answers"]] == [x["answer"] for x in result["answers"]] != []


@pytest.mark.parametrize("part", ["agent", "task", "attention", "verifier", "recognizer"])
@pytest.mark.parametrize("name", ["planted:run", "planted.onnx"])
def test_a_bag_cannot_name_code_to_run(tmp_path, kit, part, name):
    (tmp_path / "planted.py").write_text("open('ran', 'w').close()\nrun = None")
    task = "objects" if part == "recognizer" else "posters"
    Recorder(kit.Head(), "run.mcap", {"task": task, part: name}).close()
    with pytest.raises(InputError, match=f"give the {part} yourself"):
        search("--head", "run.mcap")
    assert "planted" not in sys.modules and not (tmp_path / "ran").exists()


def test_a_users_own_attention_must_be_given_again():
    def green(image):
        return image[..., 1] - 1.0 * image[..., ::2].max(2)

    result = episode("kalman", 0, attention=green, max_steps=2, record="run.mcap")
    with pytest.raises(InputError, match=r"green.*give the attention yourself"):
        episode("kalman", 0, head="run.mcap")
    assert picked(episode("kalman", 0, head="run.mcap", attention=green)) == picked(result)
