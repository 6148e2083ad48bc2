"""Smoke training, and what becomes of the trained policy."""

import json
import pickle
import sys
from contextlib import closing
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from sklearn.dummy import DummyClassifier

import fovsim
from fovsim.envs.wrappers import WithGroundTruth
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS

for _module in ("sb3_contrib", "onnx", "onnxruntime", "minari"):
    pytest.importorskip(_module, reason="needs the extra 'rl'")

import minari  # noqa: E402
import onnx  # noqa: E402
from sb3_contrib import MaskablePPO  # noqa: E402
from stable_baselines3 import PPO  # noqa: E402
from stable_baselines3.common.env_checker import check_env  # noqa: E402
from stable_baselines3.common.env_util import make_vec_env  # noqa: E402
from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack, VecNormalize  # noqa: E402

from fovsim.experiments.minari_export import export_episodes  # noqa: E402
from fovsim.experiments.policy_export import save_policy  # noqa: E402

EXAMPLES = Path(__file__).parents[2] / "agents" / "examples"
ROOM = {"extends": "exit_signs", "room": {"furniture": 1, "clutter": 0}, "distractors": {"count": 8}}
FEW_OBJECTS = {"extends": "objects", "room": {"clutter": 0}, "exhibits": {"count": 3, "stranger_count": 0}}
NAMING = {"scenario": FEW_OBJECTS, "recognizer": DummyClassifier().fit([0, 0], ["mug", "background"])}
BRIEFLY = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The stock MaskablePPO on Search-v0, and its file."""
    path = tmp_path_factory.mktemp("policies") / "search.onnx"
    with gym.make("fovsim/Search-v0", scenario=ROOM, max_steps=4, attention="top-down") as env:
        model = MaskablePPO("MultiInputPolicy", env, **BRIEFLY).learn(8)
        save_policy(model, env, path)
    return model, path


def with_header(path, folder, change):
    network = onnx.load(path)
    header = json.loads(network.metadata_props[0].value)
    change(header)
    network.metadata_props[0].value = json.dumps(header)
    onnx.save(network, folder / "changed.onnx")
    return folder / "changed.onnx"


@pytest.mark.filterwarnings("error", "ignore:Your observation candidates has an unconventional shape")
@pytest.mark.parametrize("env_id", [name for name in gym.registry if name.startswith("fovsim/")])
def test_stable_baselines_checker_passes(env_id):
    with gym.make(env_id, **(NAMING if "Recognize" in env_id else {"scenario": ROOM})) as env:
        check_env(env)


def test_a_policy_for_an_env_that_makes_its_own_attention_needs_none_given(tmp_path):
    with gym.make("fovsim/Recognize-v0", max_steps=3, **NAMING) as env:
        save_policy(MaskablePPO("MultiInputPolicy", env), env, tmp_path / "naming.onnx")
    agent = pickle.loads(pickle.dumps(load_agent(tmp_path / "naming.onnx")))
    with make_env(agent, **NAMING) as env:
        observation, _ = env.reset(seed=0)
    assert observation["action_mask"][agent.act(observation)]
    with pytest.raises(InputError, match="attention=None"):
        make_env(agent, attention="kalman", **NAMING)


def test_the_twenty_line_agent_finds_the_targets(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    agent = load_agent("my_agent:Choosy")
    with make_env(agent, scenario=ROOM) as env:
        result = run_episode(env, agent, 0)
    assert result["found"] == 4 and result["fixations"] < 12


def test_a_saved_policy_acts_as_the_model_does(trained):
    model, path = trained
    agent, actions = load_agent(path), set()
    assert agent.env_kwargs["attention"] == "top-down"
    model.observation_space.seed(0)
    for _ in range(30):
        observation = model.observation_space.sample()
        wanted, _ = model.predict(
            observation, action_masks=observation["action_mask"] > 0, deterministic=True
        )
        assert agent.act(observation) == wanted
        actions.add(int(wanted))
    assert len(actions) > 3


def test_so_does_one_with_pixels_and_continuous_actions(tmp_path):
    with gym.make("fovsim/Gaze-v0", scenario=ROOM, resolution=(48, 36)) as env:
        model = PPO("MultiInputPolicy", env, **BRIEFLY)
        save_policy(model, env, tmp_path / "gaze.onnx")
    agent = load_agent(tmp_path / "gaze.onnx")
    with make_env(agent) as env:
        observation, _ = env.reset(seed=0)
    seen = {name: observation[name] for name in model.observation_space}
    assert agent.act(observation) == pytest.approx(model.predict(seen, deterministic=True)[0], abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_policy_is_saved_from_worker_processes_into_a_new_folder(trained, tmp_path):
    options = {"scenario": ROOM, "max_steps": 4, "attention": "top-down"}
    workers = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    with closing(make_vec_env("fovsim/Search-v0", 1, env_kwargs=options, **workers)) as envs:
        save_policy(trained[0], envs, tmp_path / "new/COPY.ONNX")
    assert load_agent(str(tmp_path / "new/COPY.ONNX")).header == load_agent(trained[1]).header


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"scenario": {**ROOM, "rig": {"tele": {"fov_deg": 10.8}}}}, "tele camera sees 10.8°"),
        ({"scenario": {**ROOM, "rig": {"base": None}}}, "no turning base"),
        ({"scenario": {**ROOM, "rig": {"right": {"position": [0, -0.2, 0]}}}}, "baseline"),
        ({"attention": "kalman"}, "attention='top-down'"),
        ({"profile": "paper"}, "profile='robust'"),
    ],
)
def test_a_mismatch_is_refused(trained, overrides, message):
    with pytest.raises(InputError, match=message):
        make_env(load_agent(trained[1]), **overrides)


def test_it_is_refused_before_the_head_is_opened_or_moved(trained, tmp_path):
    agent, target = load_agent(trained[1]), ASSETS / "signs/exit.png"
    with fovsim.open_head({**ROOM, "rig": {"tele": {"fov_deg": 8}}}) as head:
        with pytest.raises(InputError, match="another rig"):
            make_env(agent, head=head, target=target)
        assert head.now() == 0
    (tmp_path / "rig.yaml").write_text("tele: {fov_deg: 8}")  # it names no device, so opening would fail
    with pytest.raises(InputError, match="another rig"):
        make_env(agent, head=tmp_path / "rig.yaml", target=target)


def test_a_calibrated_rig_is_close_enough(trained):
    make_env(load_agent(trained[1]), scenario={**ROOM, "rig": {"tele": {"fov_deg": 5.1}}}).close()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header: header.update(version=3), "Upgrade fovsim"),
        (lambda header: header.pop("geometry"), "geometry"),
        (lambda header: header.update(env_id="this:Env-v0"), "Unknown env"),
        (lambda header: header["env"].update(attention="this:s"), "env.attention"),
        (lambda header: header["env"].update(task="this:s"), "env.task"),
        (lambda header: header["env"].update(head="rig.yaml"), "unknown key 'head'"),
        (lambda header: header["env"].update(attention="custom"), "your own attention"),
        (lambda header: header["env"].update(observations=["pose"]), "does not fit"),
    ],
)
def test_a_file_cannot_name_code_or_devices_and_must_be_consistent(trained, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        make_env(load_agent(with_header(trained[1], tmp_path, change)))
    assert "this" not in sys.modules


def test_damaged_missing_and_pickled_files_are_refused(trained, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(trained[1].read_bytes()[:2000])
    trained[0].save(tmp_path / "model.zip")
    for name, message in (("cut.onnx", "damaged"), ("model.zip", "pickles"), ("none.onnx", "no such file")):
        with pytest.raises(InputError, match=message):
            load_agent(str(tmp_path / name))


def test_saving_refuses_to_overwrite_and_refuses_ground_truth(trained):
    with gym.make("fovsim/Search-v0") as env:
        with pytest.raises(InputError, match="cannot be written"):
            save_policy(trained[0], env, trained[1])
        with pytest.raises(InputError, match="without ground truth"):
            save_policy(PPO("MultiInputPolicy", WithGroundTruth(env)), env, trained[1].with_stem("other"))
    with gym.make("fovsim/Search-v0", max_steps=10**9) as env, pytest.raises(InputError, match="max_steps"):
        save_policy(trained[0], env, trained[1].with_stem("endless"))


@pytest.mark.parametrize(("name", "options"), [("Search", {"scenario": ROOM}), ("Recognize", NAMING)])
def test_the_default_observations_can_be_stacked_and_normalised(name, options):
    envs = make_vec_env(f"fovsim/{name}-v0", env_kwargs=options)
    wrapped = VecNormalize(VecFrameStack(envs, 2))
    wrapped.reset()
    (mask,) = envs.env_method("action_masks")
    assert wrapped.get_original_obs()["action_mask"][0].tolist() == [0] * len(mask) + mask.tolist()
    wrapped.close()


def test_minari_holds_the_episodes_bit_for_bit(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    options = {
        "scenario": ROOM,
        "max_steps": 3,
        "observations": ["left", "depth", "recognition", "action_mask"],
    }
    export_episodes("kalman", "fovsim/kalman-v0", [4, 5], **options)
    dataset = minari.load_dataset("fovsim/kalman-v0")
    assert len(dataset) == 2
    with dataset.recover_environment() as env:
        for episode, metadata in zip(dataset, dataset.storage.get_episode_metadata([0, 1]), strict=True):
            seen = [env.reset(seed=int(metadata["seed"]))[0]]
            steps = [env.step(action) for action in episode.actions]
            seen += [step[0] for step in steps]
            stacked = {name: np.array([each[name] for each in seen]) for name in seen[0]}
            assert data_equivalence(episode.observations, stacked, exact=True)
            assert episode.rewards.tolist() == [step[1] for step in steps] and episode.truncations[-1]
            assert episode.infos["reward_terms"]["second"][1] == steps[0][4]["reward_terms"]["second"]
    with pytest.raises(InputError, match="exists"):
        export_episodes("kalman", "fovsim/kalman-v0", [0])


def test_minari_refuses_a_bad_name_at_once_and_takes_options_that_are_not_json(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    for name in ("no_version", "my set-v0", "../outside-v0"):
        with pytest.raises(InputError, match="cannot name a data set"):
            export_episodes("kalman", name, [0])
    with pytest.raises(gym.error.Error, match="Seed"):  # after its first episode
        export_episodes("kalman", "fire-v0", [0, -1], scenario=ROOM, max_steps=1)
    assert not list(tmp_path.iterdir())
    room = {**ROOM, "target": {"image": ASSETS / "signs/fire.png"}}
    assert export_episodes("kalman", "fire-v0", [0], scenario=room, max_steps=1).total_steps == 1
