"""Recurrent PPO on Find-v0 or Track-v0, in one file, with hundreds of envs in one process.

    python recurrent_ppo.py find find.onnx
    fovsim trials find_test_rooms --agent find.onnx --agent spotter --seeds 0:100 --out runs/find

Each policy chooses among a few options, most of them the observation's spots, and scores all spots with the
same weights. Its state is a GRU's, and some notes that it keeps by fixed rules.
"""

import argparse
import math
import sys
import time
from itertools import pairwise
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from fovsim.experiments.policy_export import save_policy
from fovsim.gaze.codes import FIND_GRID, RecognitionField, SpotColumn
from fovsim.inputs.errors import InputError

ENVS, ROLLOUT, MINIBATCHES, EPOCHS = 256, 16, 4, 3
DISCOUNT, SMOOTHING, CLIP, ENTROPY, LEARNING_RATE = 0.95, 0.8, 0.2, 0.005, 2e-3
HIDDEN, SPOTS, NEVER = 32, 8, -1e4
FOCAL = 1.455  # the wide camera's focal length, over half of its height


def perceptron(*sizes):
    layers = [part for pair in pairwise(sizes) for part in (nn.Linear(*pair), nn.GELU())]
    return nn.Sequential(*layers[:-1])


class Policy(nn.Module):
    """`perceive` has no weights, so training keeps what it gives. `embed` and `decide` learn."""

    def __init__(self, summary, remembers):
        super().__init__()
        self.remembers, self.memory = remembers, nn.GRUCell(summary + HIDDEN, HIDDEN)
        self.query, self.value = nn.Linear(HIDDEN, HIDDEN), perceptron(HIDDEN, HIDDEN, 1)
        self.score = nn.Linear(HIDDEN, 1)
        nn.init.zeros_(self.score.weight)

    def decide(self, seen, hidden, starts):
        """Logits and values for (steps, envs) of what was seen, and the last hidden state."""
        options, priors = self.embed(seen)
        pooled = (options * torch.softmax(priors, -1)[..., None]).sum(-2)
        hiddens = []
        for inputs, start in zip(torch.cat([seen["summary"], pooled], -1), starts, strict=True):
            hiddens.append(hidden := self.memory(inputs, hidden * (1 - start[:, None]) * self.remembers))
        hiddens = torch.stack(hiddens)
        logits = priors + self.score(functional.gelu(options + self.query(hiddens)[..., None, :]))[..., 0]
        return logits, self.value(hiddens)[..., 0], hidden

    def forward(self, observation, state):
        """One step, as the saved policy runs it."""
        seen, actions, notes = self.perceive(observation, state[1] * self.remembers)
        logits, _, hidden = self.decide({k: v[None] for k, v in seen.items()}, state[0], torch.zeros(1, 1))
        return self.output(logits[0], actions), (hidden, notes)


class Finder(Policy):
    """Looks at a spot, or turns left or right. It learns which landmark goes with the target's symbol.

    Its notes are the directions of its last six looks.
    """

    env_id, notes, steps, deterministic = "fovsim/Find-v0", (6, 3), 400_000, False
    observations = "left", "target", "spots", "recognition", "pose", "progress"
    reward_scale = 1
    # Where it reads the wide picture on each side of a spot, in halves of the picture's width and height.
    beside, heights = torch.tensor([2.5, 4.5, 6.5, 9, 12, 16]) / 56, torch.linspace(-16, 19, 8) / 42

    def __init__(self, remembers):
        super().__init__(summary=8, remembers=remembers)
        self.side, self.symbol = perceptron(6 * 8 * 3 + 2, 64, 32, 8), nn.Linear(18 * 18, 8)
        self.spot, self.turns = perceptron(7, HIDDEN, HIDDEN), nn.Parameter(torch.randn(2, HIDDEN))

    def perceive(self, observation, notes):
        spots, verdict = observation["spots"][:, :SPOTS], observation["recognition"]
        pan, tilt, yaw = (observation["pose"] * math.pi).unbind(1)
        score, across, down = spots[..., : SpotColumn.PAN].unbind(2)
        look = torch.stack([pan + yaw, tilt, torch.ones_like(pan)], 1)[:, None]
        notes = torch.where(verdict[:, :1, None] > 0, torch.cat([look, notes[:, :-1]], 1), notes)
        apart = (look[..., :2] + spots[..., SpotColumn.PAN :] * math.pi)[:, :, None] - notes[:, None, :, :2]
        apart = (2 * torch.sin(apart / 2)).square().sum(3) / math.radians(1.6) ** 2
        looked = [(torch.exp(-apart / reach) * notes[:, None, :, 2]).amax(2) for reach in (1, 50)]

        horizon = (torch.tan(tilt) * FOCAL).clamp(-0.99, 0.99)
        ink = observation["target"][:, 8:26, 5:23].float().mean(3).flatten(1)  # where the symbol is
        places = [4 * score - 2.4, across, across.abs(), 3 * (down - horizon[:, None]), *looked]
        heading = torch.stack([3 * tilt, torch.sin(pan + yaw), torch.cos(pan + yaw)], 1)
        seen = {
            "sides": self.read_sides(observation["left"], across, horizon),
            "symbol": (ink - ink.mean(1, keepdim=True)) / (ink.std(1, keepdim=True) + 1),
            "spots": torch.stack(places, -1),
            "summary": torch.cat([verdict[:, [0, 1, 4]], 2 * observation["progress"][:, :2] - 1, heading], 1),
        }
        columns, rows = FIND_GRID
        cells = ((down + 1) / 2 * rows).long() * columns + ((across + 1) / 2 * columns).long()
        turns = (rows + ((horizon + 1) / 2 * rows).long())[:, None] * columns + torch.tensor([0, columns - 1])
        return seen, torch.cat([cells, turns], 1), notes

    def read_sides(self, left, across, horizon):
        """(envs, spots, 2, numbers): the colours to the left of each spot, and to its right."""
        x = across[..., None, None] + torch.cat([-self.beside, self.beside])[:, None]
        grid = torch.stack(torch.broadcast_tensors(x, horizon[:, None, None, None] + self.heights), -1)
        half = left[:, ::2, ::2].permute(0, 3, 1, 2).float()
        colours = functional.grid_sample(half, grid.flatten(1, 2), padding_mode="border", align_corners=False)
        red, green, blue = torch.log(colours + 20).unbind(1)
        brightness = green - green.mean((1, 2), keepdim=True)
        sides = torch.stack([2.5 * brightness, 5 * (red - green), 5 * (blue - green)], -1)
        margins = torch.stack([across + 1, 1 - across], -1)[..., None]
        return torch.cat([sides.reshape(-1, SPOTS, 2, 6 * 8 * 3), (margins / 0.3).clamp(max=1), margins], -1)

    def embed(self, seen):
        spots = seen["spots"]
        fit = (self.side(seen["sides"]).sum(-2) * self.symbol(seen["symbol"])[..., None, :]).sum(-1)
        options = self.spot(torch.cat([spots, fit[..., None]], -1))
        turns = self.turns.expand(*spots.shape[:2], -1, -1)
        priors = torch.where(spots[..., 0] > -2.3, fit + spots[..., 0], NEVER)
        return torch.cat([options, turns], -2), functional.pad(priors, (0, 2))

    def output(self, logits, actions):
        every = torch.arange(2 * math.prod(FIND_GRID) + 1)
        return torch.where(actions[..., None] == every, logits[..., None], NEVER).amax(1)


class Tracker(Policy):
    """Aims at a spot, at what the telephoto found, or where the target should be; ahead of it or not.

    Its notes are the place and speed of what it is following, and the same for the target as last confirmed.
    """

    env_id, notes, steps, deterministic = "fovsim/Track-v0", (4, 2), 400_000, True
    observations = "spots", "recognition", "pose"
    reward_scale = 10

    def __init__(self, remembers):
        super().__init__(summary=8, remembers=remembers)
        self.option = perceptron(10, HIDDEN, HIDDEN)

    def perceive(self, observation, notes):
        spots, verdict = observation["spots"][:, :5], observation["recognition"]
        gaze, offsets = (
            observation["pose"][:, :2] * 18,
            spots[..., SpotColumn.PAN :] * 18,
        )  # in the action's units
        score, (place, speed, target, target_speed) = spots[..., SpotColumn.SCORE], notes.unbind(1)
        has_fine, fine = (
            verdict[:, RecognitionField.REAIM, None],
            verdict[:, RecognitionField.REAIM_PAN :] * 18,
        )
        nearness = -offsets.norm(dim=2) + NEVER * (score < 0.4)
        nearest = (offsets * (nearness == nearness.amax(1, keepdim=True))[..., None]).sum(1)
        now = gaze + torch.where(has_fine > 0, fine, nearest)
        is_same = (now - place - speed).norm(dim=1, keepdim=True) < 0.25
        speed = torch.where(is_same, 0.6 * speed + 0.4 * (now - place), 0)
        is_target = verdict[:, RecognitionField.REPORTED, None] > 0
        target, target_speed = (
            torch.where(is_target, now, target + target_speed),
            torch.where(is_target, speed, target_speed),
        )

        aims = torch.cat([offsets, fine[:, None], (target - gaze).clamp(-6, 6)[:, None]], 1)
        scores = torch.cat([score, has_fine, torch.ones_like(has_fine)], 1)
        kinds = torch.tensor([[0.0, 0]] * 5 + [[1, 0], [0, 1]]).expand_as(aims)
        misses = (gaze[:, None] + aims - target[:, None]).abs()
        places = torch.exp(-3 * aims.norm(dim=2, keepdim=True)), torch.tanh(aims[..., :1])
        options = torch.cat(
            [scores[..., None], kinds, *places, torch.exp(-misses * torch.tensor([1, 6]))], -1
        )
        leads = torch.tensor([0.0, 1.2])[:, None, None]
        shared = leads, 10 * speed[:, None, None, :1].abs(), is_target[:, None, None].float()
        shared = [each.expand(aims.shape[0], 2, 7, 1) for each in shared]
        options = torch.cat([options[:, None].expand(-1, 2, -1, -1), *shared], -1)
        actions = (aims[:, None] + leads * speed[:, None, None]).clamp(-1, 1).flatten(1, 2)
        summary = torch.cat(
            [
                verdict[:, 1:3],
                has_fine,
                is_same.float(),
                10 * speed,
                gaze[:, :1] / 4,
                nearness.amax(1, keepdim=True).exp(),
            ],
            1,
        )
        return (
            {"options": options.flatten(1, 2), "summary": summary},
            actions,
            torch.stack([now, speed, target, target_speed], 1),
        )

    def embed(self, seen):
        scores = seen["options"][..., 0]
        return self.option(seen["options"]), torch.where(scores > 0, 3 * scores, NEVER)

    def output(self, logits, actions):
        return (actions * functional.one_hot(logits.argmax(1), logits.shape[1])[..., None]).sum(1)


def collect(envs, policy, carried):
    """One rollout. `carried` holds the observation and the policy's state from one to the next."""
    rows, (observation, hidden, notes, start), successes = [], carried, []
    for _ in range(ROLLOUT + 1):  # the last turn only values where the rollout ends
        carried = observation, hidden, notes, start
        tensors = {name: torch.from_numpy(values) for name, values in observation.items()}
        seen, actions, notes = policy.perceive(tensors, notes * (1 - start[:, None, None]) * policy.remembers)
        logits, value, next_hidden = policy.decide({k: v[None] for k, v in seen.items()}, hidden, start[None])
        if len(rows) == ROLLOUT:
            break
        options = torch.distributions.Categorical(logits=logits[0], validate_args=False)
        choice = options.sample()
        observation, reward, terminated, truncated, info = envs.step(
            actions[torch.arange(ENVS), choice].numpy()
        )
        ended = terminated | truncated
        successes += info["final_info"]["is_success"][ended].tolist() if ended.any() else []
        row = {"choice": choice, "log_chance": options.log_prob(choice), "value": value[0], "start": start}
        hidden, start = next_hidden, torch.from_numpy(ended).float()
        rows.append(
            seen | row | {"reward": torch.from_numpy(reward).float(), "hidden": carried[1], "ended": start}
        )
    batch = {name: torch.stack([row[name] for row in rows]) for name in rows[0]}
    advantage, later, batch["advantage"] = 0, value[0], torch.empty_like(batch["value"])
    for step in reversed(range(ROLLOUT)):
        goes_on, reward = DISCOUNT * (1 - batch["ended"][step]), batch["reward"][step] * policy.reward_scale
        advantage = reward + goes_on * (later + SMOOTHING * advantage) - batch["value"][step]
        batch["advantage"][step], later = advantage, batch["value"][step]
    return batch, carried, successes


def improve(policy, optimiser, batch):
    for _ in range(EPOCHS):
        for envs in torch.randperm(ENVS).chunk(MINIBATCHES):
            part = {name: values[:, envs] for name, values in batch.items()}
            logits, value, _ = policy.decide(part, part["hidden"][0], part["start"])
            options = torch.distributions.Categorical(logits=logits, validate_args=False)
            ratio = torch.exp(options.log_prob(part["choice"]) - part["log_chance"])
            advantage = (part["advantage"] - part["advantage"].mean()) / (part["advantage"].std() + 1e-6)
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
            error = functional.mse_loss(value, part["value"] + part["advantage"])
            optimiser.zero_grad()
            (error - gain - ENTROPY * options.entropy().mean()).backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 0.5)
            optimiser.step()


def train(envs, policy, steps, seed):
    optimiser = torch.optim.Adam(policy.parameters(), LEARNING_RATE, eps=1e-5)
    carried = (
        envs.reset(seed=seed * 10**6)[0],
        torch.zeros(ENVS, HIDDEN),
        torch.zeros(ENVS, *policy.notes),
        torch.ones(ENVS),
    )
    rollouts, began, successes, rewards = math.ceil(steps / ENVS / ROLLOUT), time.monotonic(), [], []
    for rollout in range(1, rollouts + 1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - (rollout - 1) / rollouts))
        with torch.no_grad():
            batch, carried, ended = collect(envs, policy, carried)
        improve(policy, optimiser, batch)
        successes, rewards = successes + ended, [*rewards, float(batch["reward"].mean())]
        if rollout % 25 == 0:
            done = f"{rollout * ENVS * ROLLOUT:>9,} steps in {time.monotonic() - began:4.0f} s"
            print(f"{done}: {np.mean(successes):.1%} succeed, {np.mean(rewards):.4f} a step", flush=True)
            successes, rewards = [], []


def main():
    parser = argparse.ArgumentParser(description="Train recurrent PPO, and save it for --agent.")
    parser.add_argument("task", choices=("find", "track"))
    parser.add_argument("out", type=Path, help="the policy file to write, ending in .onnx")
    parser.add_argument("--scenario", help="by default the task's training rooms")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-memory", action="store_true", help="forget everything after each step")
    parser.add_argument("--threads", type=int, help="by default one for each core")
    args = parser.parse_args()
    if args.out.suffix != ".onnx" or args.out.exists() or not args.out.parent.is_dir():
        parser.error(f"{args.out}: give a new name that ends in .onnx, in a folder that exists")
    if args.seed < 0 or (args.steps is not None and args.steps < 1):
        parser.error("--steps must be at least 1, and --seed at least 0")
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)  # the networks are too small to gain from more
    policy = {"find": Finder, "track": Tracker}[args.task](remembers=float(not args.no_memory))
    options = {"scenario": args.scenario, "observations": policy.observations, "threads": args.threads}
    try:
        envs = gym.make_vec(
            policy.env_id, ENVS, autoreset_mode="SameStep", rooms=64, renew_every=4096, **options
        )
    except InputError as error:
        sys.exit(str(error))
    train(envs, policy, args.steps or policy.steps, args.seed)
    state = torch.zeros(1, HIDDEN), torch.zeros(1, *policy.notes)
    save_policy(policy, envs, args.out, policy.deterministic, state=state)
    envs.close()


if __name__ == "__main__":
    main()
