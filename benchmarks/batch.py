"""The native vector envs: their speed beside ViZDoom's, their memory, and how like the single envs they are.

    python -m benchmarks.batch [speed] [memory] [likeness]

`speed` needs the package `vizdoom`, and `memory` needs `psutil`.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil

import fovsim  # noqa: F401, which registers the envs
from benchmarks.measure import print_table
from benchmarks.steered_oracles import FindOracle, TrackOracle
from fovsim.gaze.codes import FIND_GRID, Mode, RecognitionField
from fovsim_agents.follower import Follower
from fovsim_agents.spotter import Spotter

ROUNDS, STEPS = 5, 32_768
"""Each round is long enough for two new rooms."""
CELLS, FIRST_ROOM = FIND_GRID[0] * FIND_GRID[1], 10_000
SMALL = {"resolution": (112, 84)}


def cpu_seconds():
    """Of this process and its children, since ViZDoom's game is one."""
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(True))


def doom(stack):
    import vizdoom

    game, rng = vizdoom.DoomGame(), np.random.default_rng(0)
    game.load_config(str(Path(vizdoom.scenarios_path, "my_way_home.cfg")))
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    with contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory())):  # it writes its settings there
        game.init()
    stack.callback(game.close)
    buttons = np.eye(game.get_available_buttons_size()).tolist()

    def play():
        for button in rng.integers(len(buttons), size=STEPS // 2).tolist():
            if game.is_episode_finished():
                game.new_episode()
            game.get_state()
            game.make_action(buttons[button])
        return STEPS // 2

    return play


def native(stack, env_id, count=256, threads=1, actions=None, **options):
    """Steps that only reset an env cost their time, but are not counted."""
    envs = gym.make_vec(env_id, count, threads=threads, **options)
    stack.callback(envs.close)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    drawn = [actions(envs.np_random, count) if actions else envs.action_space.sample() for _ in range(64)]

    def play():
        steps = resetting = 0
        for number in range(max(STEPS // count, 1) if count > 16 else 400):
            _, _, terminated, truncated, _ = envs.step(drawn[number % len(drawn)])
            steps, resetting = steps + count - resetting, int((terminated | truncated).sum())
        return steps

    return play


def single(stack, env_id):
    env = stack.enter_context(gym.make(env_id))
    env.reset(seed=0)

    def play():
        for _ in range(60):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
        return 60

    return play


def only_looks(rng, count):
    return rng.integers(CELLS, size=count)


def only_fixations(rng, count):
    return np.column_stack([rng.uniform(-1, 1, (count, 2)), np.full(count, Mode.FIXATE.code)])


def speed():
    find, gaze = "fovsim/Find-v0", {"scenario": "training_rooms", "max_steps": 50, **SMALL}
    with contextlib.ExitStack() as stack:
        contenders = {
            "ViZDoom, `my_way_home`": doom(stack),
            "`Find-v0`, random actions": native(stack, find),
            "The same on two threads": native(stack, find, threads=2),
            "`Find-v0`, a look at every step": native(stack, find, actions=only_looks),
            "`Find-v0`, 8 envs": native(stack, find, 8),
            "`Find-v0`, 2,560 envs": native(stack, find, 2560),
            "`Track-v0`": native(stack, "fovsim/Track-v0"),
            "`Gaze-v0`, fixating": native(stack, "fovsim/Gaze-v0", actions=only_fixations, **gaze),
            "The single `Find-v0`, full stack": single(stack, find),
        }
        rates = defaultdict(list)
        for _ in range(ROUNDS + 1):  # the first warms up
            for name, play in contenders.items():
                cpu, wall = cpu_seconds(), time.perf_counter()
                steps, wall = play(), time.perf_counter() - wall
                rates[name].append((steps / (cpu_seconds() - cpu), steps / wall))
    medians = {
        name: [statistics.median(each) for each in zip(*rows[1:], strict=True)]
        for name, rows in rates.items()
    }
    peer = next(iter(medians.values()))[0]
    rows = [
        (name, f"{cpu:,.0f}", f"{cpu / peer:.2f}×", f"{wall:,.0f}") for name, (cpu, wall) in medians.items()
    ]
    print_table(["Env", "Steps a CPU-second", "Against ViZDoom", "Steps a second"], rows)


def megabytes_with(count):
    envs = gym.make_vec("fovsim/Find-v0", count)
    envs.reset(seed=0)
    for _ in range(8):
        envs.step(envs.action_space.sample())
    return psutil.Process().memory_info().rss / 2**20


def memory():
    """Each in a new process, which holds no memory that another batch has freed."""
    counts = 32, 256, 2560
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        sizes = list(processes.map(megabytes_with, (32, *counts)))[1:]  # the first may have to compile
    rows = [
        (count, round(size), (size - sizes[0]) / max(count - 32, 1))
        for count, size in zip(counts, sizes, strict=True)
    ]
    print_table(["Envs, in 32 rooms", "MB of the process", "MB for each env past 32"], rows)


class GazeAtSigns:
    """Fixates in and round the targets, since random directions would seldom test the verdict."""

    def __init__(self, env):
        self._env = env

    def reset(self, seed):
        self._rng = np.random.default_rng(seed)

    def act(self, observation):
        env, rng = self._env, self._rng
        rig, gaze = env.search.head.rig, env.search.head.pose()
        bodies = env.truth.bodies("target" if rng.random() < 0.5 and env.truth.targets() else "distractor")
        aims = np.array([rig.aim(env.truth.centre(body))[:2] for body in bodies])
        saccades = (aims - gaze[:2] + rng.normal(0, 0.01, 2)) / rig.camera("left").fov * 2
        return np.append(
            saccades[np.abs(saccades[:, 0]).argsort()[rng.integers(2) % len(aims)]], Mode.FIXATE.code
        ).clip(-1, 1)


def lockstep(env_id, make_agent, rooms, **options):
    """The agent acts on what the single env shows, and the batch takes the same actions."""
    batch = gym.make_vec(env_id, 1, **options)
    env, differences, verdicts = batch.unwrapped.make_single(), defaultdict(list), []
    agent = make_agent(env)
    for seed in range(FIRST_ROOM, FIRST_ROOM + rooms):
        batch.reset(seed=seed), agent.reset(seed)
        observation, is_over = env.reset(seed=seed)[0], False
        while not is_over:
            action = agent.act(observation)
            (observation, _, *ends, _), (modelled, _, *own_ends, _) = (
                env.step(action),
                batch.step(np.array([action])),
            )
            real, is_over = observation["recognition"], any(ends) or np.any(own_ends)
            for name in ("left", "tele") if real[RecognitionField.EXAMINED] else ("left",):
                differences[name].append(np.abs(modelled[name][0].astype(int) - observation[name]).mean())
            if real[RecognitionField.EXAMINED]:
                verdicts.append(
                    [each[RecognitionField.REPORTED] for each in (real, modelled["recognition"][0])]
                )
    batch.close(), env.close()
    real, modelled = np.array(verdicts, bool).T
    means = (f"{np.mean(differences[name]):.1f}" for name in ("left", "tele"))
    return *means, f"{(real == modelled).mean():.1%} of {len(real)}", f"{real.sum()}, {modelled.sum()}"


def likeness():
    steered = {
        "observations": ("left", "tele", "target", "spots", "recognition", "pose", "progress", "optics")
    }
    find, track = ({"scenario": f"{name}_test_rooms", **steered} for name in ("find", "track"))
    gaze = {"scenario": "unseen_rooms", "max_steps": 12, **SMALL}
    rows = [
        ("`Find-v0`, `spotter`", *lockstep("fovsim/Find-v0", lambda _: Spotter(), 100, **find)),
        ("`Find-v0`, the oracle", *lockstep("fovsim/Find-v0", FindOracle, 100, **find)),
        ("`Track-v0`, `follower`", *lockstep("fovsim/Track-v0", lambda _: Follower(), 10, **track)),
        ("`Track-v0`, the oracle", *lockstep("fovsim/Track-v0", TrackOracle, 10, **track)),
        ("`Gaze-v0`, at posters", *lockstep("fovsim/Gaze-v0", GazeAtSigns, 50, **gaze)),
    ]
    print_table(["Env and agent", "`left`", "`tele`", "Verdicts agree", "Reports: real, modelled"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, likeness)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    for name in parser.parse_args().parts or parts:
        parts[name]()
