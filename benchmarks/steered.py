"""The tables of Find-v0 and Track-v0: oracles, scripted agents and recurrent PPO, in the test rooms.

    python -m benchmarks.steered FOLDER [find] [track] [--rooms N] [--transfer]

Needs the extra `rl`. A policy that is already in FOLDER is not trained again. `--transfer` runs one policy in
the batch, on the full stack and through the drivers.
"""

import argparse
from pathlib import Path

import gymnasium as gym
import numpy as np

from benchmarks.learning import trained_by
from benchmarks.measure import print_table
from benchmarks.steered_oracles import FindOracle, TrackOracle
from fovsim.experiments.agents import load_agent, make_env

FIRST_ROOM, SEEDS = 10_000, (0, 1, 2)
AT_RANDOM = {"signage": {"context": 0}}
SLOWED = {"randomise": {"moving_targets": {"speed": [0.026, 0.07]}}}
"""As far in a step of the emulated head, 1.32 s, as in a simulated one's 0.23 s."""


class Random:
    def __init__(self, env):
        self._actions = env.action_space

    def reset(self, seed):
        self._actions.seed(seed)

    def act(self, observation):
        return self._actions.sample()


def play(env, agent, rooms):
    """The shares of successes and the mean return, with their standard errors. A batch has one env."""
    is_batch, rows = isinstance(env, gym.vector.VectorEnv), []
    for seed in range(FIRST_ROOM, FIRST_ROOM + rooms):
        observation, total, ends = env.reset(seed=seed)[0], 0.0, [False]
        agent.reset(seed)
        while not np.any(ends):
            action = agent.act({k: v[0] for k, v in observation.items()} if is_batch else observation)
            observation, reward, *ends, info = env.step(np.array([action]) if is_batch else action)
            total += np.sum(reward)
        rows.append([np.all(info["is_success"]), total])
    env.close()
    (success, total), (success_error, total_error) = np.mean(rows, 0), np.std(rows, 0) / np.sqrt(rooms)
    return f"{success:.1%} ± {100 * success_error:.1f}", f"{total:.3f} ± {total_error:.3f}"


def rows_of(task, folder, rooms):
    env_id, scenario = f"fovsim/{task.title()}-v0", f"{task}_test_rooms"

    def full(agent, **options):
        return play(make_env(agent, **{"scenario": scenario, **options}), agent, rooms)

    def policy(name, *flags):
        agent, minutes = trained_by(folder / f"{task}_{name}.onnx", "recurrent_ppo.py", task, *flags)
        return agent, f"{minutes:.1f} CPU minutes"

    for name, make in (
        ("Oracle", {"find": FindOracle, "track": TrackOracle}[task]),
        ("Random actions", Random),
    ):
        env = gym.make(env_id, scenario=scenario, observations="pose").unwrapped
        yield name, *play(env, make(env), rooms)
    yield (
        "`predictive`",
        *full(load_agent("predictive"), task=task, max_steps=1000 if task == "find" else 100),
    )
    scripted = {"find": "spotter", "track": "follower"}[task]
    yield f"`{scripted}`", *full(load_agent(scripted))
    for seed in SEEDS:
        agent, cost = policy(seed, "--seed", seed)
        yield f"PPO, seed {seed} ({cost})", *full(agent)
    yield "PPO without memory", *full(policy("no_memory", "--no-memory")[0])
    if task == "find":
        (training := folder / "at_random.yaml").write_text("extends: find_rooms\nsignage: {context: 0}\n")
        shuffled = {"extends": scenario, **AT_RANDOM}
        yield "Signs at random: seed 0", *full(policy(0)[0], scenario=shuffled)
        yield (
            "Signs at random: PPO trained so",
            *full(policy("at_random", "--scenario", training)[0], scenario=shuffled),
        )
        yield "Signs at random: `spotter`", *full(load_agent(scripted), scenario=shuffled)


def transfer_of(task, folder, rooms):
    agent, scenario = trained_by(folder / f"{task}_0.onnx", "recurrent_ppo.py", task)[0], f"{task}_test_rooms"
    options = agent.env_kwargs | {"attention": None, "profile": None}
    yield "In the batch", *play(gym.make_vec(agent.env_id, 1, scenario=scenario, **options), agent, rooms)
    yield "On the full stack", *play(make_env(agent, scenario=scenario), agent, rooms)
    yield "Emulated", *play(make_env(agent, scenario=scenario, head="emulated"), agent, rooms)
    if task == "track":
        slowed = make_env(agent, scenario={"extends": scenario, **SLOWED}, head="emulated")
        yield "Emulated, with slower signs", *play(slowed, agent, rooms)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tasks", nargs="*", help="find or track; by default both")
    parser.add_argument("--rooms", type=int, help="by default 200 for find, and 30 for track")
    parser.add_argument("--transfer", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for task in args.tasks or ("find", "track"):
        rooms = args.rooms or {"find": 200, "track": 30}[task]
        rows = (transfer_of if args.transfer else rows_of)(task, args.folder, rooms)
        print_table([f"`{task.title()}-v0`, {rooms} rooms", "Success", "Return"], rows)
