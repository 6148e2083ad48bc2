"""What the two training examples share: their options, their envs and the saving."""

import argparse
import sys
from pathlib import Path

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

from fovsim.experiments.policy_export import save_policy
from fovsim.inputs.errors import InputError
from fovsim_agents.networks import PlacePolicy


def train(env_id, env_options, network, settings, steps, deterministic):
    parser = argparse.ArgumentParser(description=f"Train PPO on {env_id}, and save it for --agent.")
    parser.add_argument("out", type=Path, help="the policy file to write, ending in .onnx")
    parser.add_argument("--scenario", default="training_rooms")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1, choices=(1, 2, 4, 8))
    args = parser.parse_args()
    log = args.out.with_suffix(".monitor.csv")
    if args.out.suffix != ".onnx" or args.out.exists() or log.exists() or not args.out.parent.is_dir():
        parser.error(f"{args.out}: give a new name that ends in .onnx, in a folder that exists")
    if args.steps < 1 or args.seed < 0:
        parser.error("--steps must be at least 1, and --seed at least 0")

    def make():  # "fovsim:" has each worker import the package
        return gym.make(f"fovsim:{env_id}", scenario=args.scenario, **env_options)

    try:
        single = make()
    except InputError as error:
        sys.exit(str(error))
    torch.set_num_threads(1)  # the networks are too small to gain from more
    kind = SubprocVecEnv if args.workers > 1 else DummyVecEnv
    envs = VecMonitor(kind([make] * args.workers), str(log), ("found", "fixations"))
    settings = {**settings, "n_steps": settings["n_steps"] // args.workers}
    model = MaskablePPO(
        PlacePolicy, envs, policy_kwargs={"network": network}, seed=args.seed, verbose=1, **settings
    )
    model.learn(args.steps, log_interval=4)
    save_policy(model, single, args.out, deterministic)
    envs.close()
    print(f"Run it with: fovsim search unseen_rooms --agent {args.out}")
