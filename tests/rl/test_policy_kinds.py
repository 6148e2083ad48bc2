"""Each kind of saved policy acts as its model does, over whole episodes."""

import json
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from scipy.stats import ks_2samp

from fovsim.envs.gaze import GazeEnv
from fovsim.envs.wrappers import WithGroundTruth
from fovsim.experiments.agents import load_agent, make_env
from fovsim.inputs.errors import InputError

for _module in ("sb3_contrib", "onnx", "onnxruntime"):
    pytest.importorskip(_module, reason="needs the extra 'rl'")

import onnx  # noqa: E402
import torch  # noqa: E402
from sb3_contrib import RecurrentPPO  # noqa: E402
from stable_baselines3 import DQN, PPO, SAC, TD3  # noqa: E402
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecNormalize  # noqa: E402

from fovsim.experiments.policy_export import save_policy, write_policy  # noqa: E402

ROOM = {"extends": "exit_signs", "room": {"furniture": 0, "clutter": 0}, "distractors": {"count": 0}}
OPTIONS = {
    "scenario": ROOM,
    "resolution": (40, 36),
    "observations": ["left", "pose", "progress"],
    "max_steps": 4,
}
SMALL = {"net_arch": [8], "features_extractor_kwargs": {"cnn_output_dim": 8}}
ON_POLICY = {"n_steps": 4, "batch_size": 4, "n_epochs": 1, "seed": 0}
OFF_POLICY = {"buffer_size": 8, "seed": 0}
SACCADES = np.float32([[0.5, 0.2, -1], [-0.9, -0.4, -1], [0.1, 0.6, -1], [0.7, -0.3, -1]])


@pytest.fixture(scope="module")
def episodes():
    """Two real ones. Played back, they spare each test its rendering."""
    with GazeEnv(**OPTIONS) as env:
        return [[env.reset(seed=seed)[0], *(env.step(each)[0] for each in SACCADES)] for seed in (0, 1)]


@pytest.fixture
def playback(episodes):
    class Playback(gym.Wrapper):
        def reset(self, seed=None, options=None):
            self._left = list(episodes[(seed or 0) % 2])
            return self._left.pop(0), {}

        def step(self, action):
            return self._left.pop(0), 1.0, False, not self._left, {}

    envs = []
    yield lambda **options: envs.append(Playback(GazeEnv(**OPTIONS, **options))) or envs[-1]
    for env in envs:
        env.close()


@pytest.fixture
def path(tmp_path):
    torch.manual_seed(0)
    return tmp_path / "policy.onnx"


def acts(path, episodes):
    agent, actions = load_agent(path), []
    for seed, episode in enumerate(episodes):
        agent.reset(seed)
        actions += [agent.act({**seen, "action_mask": np.ones(1, np.int8)}) for seen in episode[:-1]]
    return np.array(actions)


def predictions(model, envs):
    actions = []
    for seed in (0, 1):
        envs.seed(seed)
        seen, state, done = envs.reset(), None, [False]
        while not done[0]:
            action, state = model.predict(seen, state, deterministic=True)
            seen, _, done, _ = envs.step(action)
            actions.append(action[0])
    return np.array(actions)


def lively(model):
    """A new network's actions hardly depend on what it sees."""
    for weights in model.policy.parameters():
        if weights.dim() == 2:
            torch.nn.init.normal_(weights, 0, 1.5 / weights.shape[1] ** 0.5)
            weights.data[:, -6:-3] *= 20 if weights.shape[1] == 14 else 1  # the pose, among the features
    return model


def flat(env):
    numbers = wrappers.FilterObservation(env, ["progress", "pose"])
    return wrappers.NormalizeObservation(
        wrappers.FlattenObservation(wrappers.FrameStackObservation(numbers, 3))
    )


@pytest.mark.parametrize(
    ("algorithm", "settings", "grid"),
    [
        (RecurrentPPO, ON_POLICY, None),
        (RecurrentPPO, ON_POLICY, (4, 4)),
        (SAC, OFF_POLICY, None),
        (TD3, OFF_POLICY, None),
        (DQN, OFF_POLICY, (4, 4)),
    ],
)
def test_each_algorithm(algorithm, settings, grid, playback, episodes, path):
    envs, is_recurrent = DummyVecEnv([lambda: playback(grid=grid)]), algorithm is RecurrentPPO
    network = {**SMALL, "lstm_hidden_size": 8, "n_lstm_layers": 2} if is_recurrent else SMALL
    policy = "MultiInputLstmPolicy" if is_recurrent else "MultiInputPolicy"
    model = lively(algorithm(policy, envs, policy_kwargs=dict(network), **settings))
    save_policy(model, envs, path)
    wanted = predictions(model, envs)
    assert acts(path, episodes) == pytest.approx(wanted, abs=1e-5) and len(np.unique(wanted)) > 1


@pytest.mark.parametrize("keys", [None, ["pose"]])
def test_stacking_and_normalisation_are_held_even_if_the_bare_env_is_given(keys, playback, episodes, path):
    bare = playback()
    envs = VecFrameStack(VecNormalize(DummyVecEnv([lambda: bare]), norm_obs_keys=keys, clip_obs=1.2), 3)
    network = SMALL if keys else {"net_arch": [8]}
    model = lively(PPO("MultiInputPolicy", envs, policy_kwargs=network, **ON_POLICY).learn(4))
    save_policy(model, bare, path)
    envs.venv.training = False
    assert acts(path, episodes) == pytest.approx(predictions(model, envs), abs=1e-4)


def test_a_loaded_model_needs_its_normalisation(playback, episodes, path):
    envs = VecNormalize(DummyVecEnv([playback]), norm_obs_keys=["pose", "progress"])
    PPO("MultiInputPolicy", envs, policy_kwargs=SMALL, **ON_POLICY).learn(4).save(path.with_suffix(".zip"))
    model, envs.training = lively(PPO.load(path.with_suffix(".zip"))), False
    with pytest.raises(InputError, match="was normalised"):
        save_policy(model, playback(), path)
    save_policy(model, envs, path)
    assert acts(path, episodes) == pytest.approx(predictions(model, envs), abs=1e-4)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("in_a_worker", [False, True])
def test_gymnasiums_wrappers_are_held(in_a_worker, playback, episodes, path):
    makers = [lambda: flat(playback())]
    with closing(SubprocVecEnv(makers, "fork") if in_a_worker else DummyVecEnv(makers)) as envs:
        model = lively(PPO("MlpPolicy", envs, **ON_POLICY).learn(4))
        envs.env_method("set_wrapper_attr", "update_running_mean", False)
        save_policy(model, envs, path)
        assert acts(path, episodes) == pytest.approx(predictions(model, envs), abs=1e-4)


@pytest.mark.parametrize(("algorithm", "settings"), [(PPO, ON_POLICY), (SAC, OFF_POLICY)])
def test_continuous_actions_are_drawn_as_the_model_draws_them(algorithm, settings, playback, episodes, path):
    env = wrappers.FilterObservation(playback(), ["pose"])
    model = algorithm(
        "MultiInputPolicy", env, policy_kwargs={"net_arch": [8], "log_std_init": -1}, **settings
    )
    save_policy(lively(model), env, path, deterministic=False)
    still = [[episodes[0][1]] * 1001] * 2
    drawn, wanted = acts(path, still), model.predict({"pose": np.tile(still[0][0]["pose"], (2000, 1))})[0]
    assert ks_2samp(drawn, wanted).statistic.max() < 0.06 and drawn.std(0).min() > 0.1
    assert (acts(path, [still[0][:3]]) == drawn[:2]).all() and (drawn[0] != drawn[1000]).any()


class Remembering(torch.nn.Module):
    def __init__(self, outputs):
        super().__init__()
        self.cell, self.head = torch.nn.LSTMCell(6, 5), torch.nn.Linear(5, outputs)
        self.dropout, self.log_std = torch.nn.Dropout(), torch.nn.Parameter(torch.full((outputs,), -1.0))

    def forward(self, seen, state):
        state = self.cell(torch.cat([seen["left"].float().mean((1, 2)) / 255, seen["pose"]], 1), state)
        centre = self.head(self.dropout(state[0]))
        return (centre, self.log_std, state) if len(self.log_std) == 3 else (centre, state)


class Plain(torch.nn.Module):
    def __init__(self, forward):
        super().__init__()
        self.forward = forward


def test_a_module_of_ones_own_begins_each_episode_from_its_state(playback, episodes, path):
    module, first, wanted = Remembering(3), (torch.ones(1, 5), torch.zeros(1, 5)), []
    envs = gym.vector.SyncVectorEnv([playback])
    save_policy(module, envs, path, state=first)
    assert module.dropout.training
    for episode in episodes:
        state = first
        for seen in episode[:-1]:
            mean, _, state = module.eval()({k: torch.tensor(v[None]) for k, v in seen.items()}, state)
            wanted.append(mean[0].tolist())
    assert acts(path, episodes) == pytest.approx(np.array(wanted), abs=1e-5)


def test_discrete_actions_are_drawn_by_their_logits(playback, episodes, path):
    chances = torch.tensor([0.5, 0.3, 0.2] + [0] * 16)
    module = Plain(lambda seen: chances.log() + 0 * seen["pose"][:, :1])
    save_policy(module, playback(grid=(4, 4)), path, deterministic=False)
    assert np.bincount(acts(path, [[episodes[0][0]] * 2001])) / 2000 == pytest.approx(chances[:3], abs=0.04)


def test_dqn_explores_at_its_own_rate(playback, episodes, path):
    env = wrappers.FilterObservation(playback(grid=(4, 4)), ["pose"])
    model = DQN("MultiInputPolicy", env, **OFF_POLICY)
    model.exploration_rate, seen = 0.4, episodes[0][1]
    save_policy(model, env, path, deterministic=False)
    best = model.predict({"pose": seen["pose"]}, deterministic=True)[0]
    assert np.mean(acts(path, [[seen] * 2001]) == best) == pytest.approx(0.6 + 0.4 / 19, abs=0.04)


def test_a_vector_env_may_offer_its_single_env_and_each_rig_of_a_list_is_known(path):
    rooms = [{**ROOM, "rig": {"tele": {"fov_deg": fov}}} for fov in (5, 8, 12)]

    class Native(gym.vector.VectorEnv):
        observation_space = single_observation_space = gym.spaces.Dict()

        def make_single(self):
            return GazeEnv(**{**OPTIONS, "scenario": rooms[:2]})

    save_policy(Plain(lambda seen: seen["pose"] * 2), Native(), path)
    make_env(load_agent(path), scenario=rooms[1]).close()
    with pytest.raises(InputError, match=r"12\.0°"):
        make_env(load_agent(path), scenario=rooms)


@pytest.mark.parametrize(
    ("forward", "options", "message"),
    [
        (lambda seen: seen["truth"][:, 0, :3], {}, "input 'truth' is not among"),
        (lambda seen: seen["left"].reshape(1, 3), {}, r"input 'left' \(uint8 \(1, 36, 40, 3\)"),
        (lambda seen: seen["pose"][:, :2], {}, r"needs \(1, 3\)"),
        (lambda seen: (seen["pose"], seen["pose"][:, :1]), {}, "log standard deviation"),
        (lambda seen: seen["pose"], {"deterministic": False}, "no spread"),
        (lambda seen: seen["pose"] + (2 if seen["left"].sum() else 0), {}, "acts otherwise"),
        (lambda seen: seen["pose"] + torch.randn(1, 3), {}, "acts otherwise"),
        (lambda seen, state: (seen["pose"], state[0]), {"state": torch.zeros(1, 2)}, "state 0"),
        (lambda seen, state: seen["pose"], {"state": torch.zeros(1, 3)}, "followed by the new state"),
    ],
)
def test_a_module_that_does_not_fit_is_refused(forward, options, message, playback, path):
    with pytest.raises(InputError, match=message):
        save_policy(Plain(forward), WithGroundTruth(playback()), path, **options)
    assert not path.exists()


def test_other_misfits_are_refused_by_name(playback, path):
    env = playback()
    model = PPO("MultiInputPolicy", env, policy_kwargs=SMALL, **ON_POLICY)
    with GazeEnv(**{**OPTIONS, "resolution": (36, 40)}) as turned:
        with pytest.raises(InputError, match="input 'left'"):
            save_policy(model, turned, path)
        save_policy(Plain(lambda seen: seen["left"][:, 0, 0] / 255), env, path)
        with pytest.raises(InputError, match="input 'left'"):
            write_policy(onnx.load(path), turned, path.with_stem("other"))
    with pytest.raises(InputError, match="input 'noise'"):
        write_policy(onnx.load(path), env, path.with_stem("other"), deterministic=False)
    with pytest.raises(InputError, match="wrapper TransformObservation"):
        save_policy(model, wrappers.TransformObservation(env, dict, None), path.with_stem("other"))


def test_a_recurrent_policy_that_draws_runs_alike_in_a_search_a_trial_and_the_viewer(path, fovsim_here):
    from fovsim.viewer.choices import Menu

    room = path.with_name("room.yaml")
    room.write_text(json.dumps(ROOM))
    with gym.make("fovsim/Gaze-v0", **OPTIONS, grid=(4, 4)) as env:
        save_policy(Remembering(19), env, path, deterministic=False, state=(torch.zeros(1, 5),) * 2)
    result = json.loads(fovsim_here("search", room, "--agent", path, "--seed", "1", "--json").stdout)
    done = fovsim_here(
        "trials", room, "--agent", path, "--seeds", "0:2", "--jobs", "1", "--out", "runs", "--no-figures"
    )
    assert done.returncode == 0, done.stderr
    menu = Menu.starting_with(str(room), str(path), 1)
    session = menu.open(menu.first, None)
    with session.env as env:
        while not session.is_over:
            session.step()
        assert env.search.seconds == result["task_seconds"] and result["fixations"] > 0
    assert repr(result["task_seconds"]) in (path.parent / "runs/journal.jsonl").read_text()
