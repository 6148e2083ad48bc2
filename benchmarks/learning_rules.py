"""The scripted rivals of a learnt policy."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from fovsim.experiments.agents import make_env
from fovsim.gaze.codes import SLOTS, Action, CandidateColumn, Mode, OpticsField, RecognitionField
from fovsim_agents.random_gaze import RandomGaze
from fovsim_agents.ranked import Kalman

_EXIT_GREEN = np.reshape([0.25, 0.11], (2, 1, 1))
"""Green less red, and green less blue, as shares of the brightness."""


@dataclass
class Rule(Kalman):
    """The `kalman` agent, but it passes over weak candidates, and leaves a view after `patience` misses."""

    score: float = 0
    likeness: float = 0
    patience: int = 1000

    def accepts(self, rows: np.ndarray) -> np.ndarray:
        wanted = [CandidateColumn.PRESENT, CandidateColumn.SCORE, CandidateColumn.LIKENESS]
        return (rows[..., wanted] >= (1, self.score, self.likeness)).all(-1)

    def reset(self, seed: int) -> None:
        self._misses = 0

    def act(self, observation: dict[str, np.ndarray]) -> int:
        recognition, accepted = observation["recognition"], self.accepts(observation["candidates"])
        if recognition[RecognitionField.REAIM]:
            return Action.AGAIN
        missed = recognition[RecognitionField.EXAMINED] and not recognition[RecognitionField.REPORTED]
        self._misses = self._misses + 1 if missed else 0
        if accepted.any() and self._misses < self.patience:
            return int(accepted.argmax())
        return Action.TURN if observation["action_mask"][Action.TURN] else Action.STOP


def tuned_rules(scenario: str, seeds: range) -> dict[str, Rule]:
    """The settings that would have earned most from the fixations of `kalman`, which tries them all."""
    agent, views = Kalman(), []
    with make_env(agent, scenario=scenario) as env:
        for seed in seeds:
            (observation, _), done = env.reset(seed=seed), False
            views.append([])
            while not done:
                action, row = agent.act(observation), observation["candidates"][0]
                observation, reward, stopped, truncated, _ = env.step(action)
                done = stopped or truncated
                if action < SLOTS:
                    views[-1].append([row, reward])
                elif action == Action.AGAIN:
                    views[-1][-1][1] += reward
                else:
                    views.append([])

    def earnings(rule: Rule) -> float:
        total = 0.0
        for view in views:
            misses = 0
            for row, reward in view:
                if misses < rule.patience and rule.accepts(row):
                    total, misses = total + reward, 0 if reward > 0 else misses + 1
        return total

    scores, patiences = (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7), (1, 2, 3, 4, 6, 1000)
    likenesses = {"ranking": (0,), "colour": (0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)}
    return {
        name: max((Rule(*values) for values in product(scores, choices, patiences)), key=earnings)
        for name, choices in likenesses.items()
    }


class NearestColour:
    """Five lines on what the pixel PPO sees: fixate the unvisited cell that is nearest the exit sign's green.

    The colour is the sign's mean. The form and the tolerance were chosen in training rooms 5000 to 5011.
    """

    env_id = "fovsim/Gaze-v0"
    env_kwargs = {"observations": ("left", "visited", "action_mask"), "grid": (64, 48), "max_steps": 80}  # noqa: RUF012

    def reset(self, seed: int) -> None: ...

    def act(self, observation: dict[str, np.ndarray]) -> int:
        red, green, blue = observation["left"].reshape(48, 2, 64, 2, 3).mean((1, 3)).transpose(2, 0, 1)
        off = np.hypot(*(np.array([green - red, green - blue]) / (red + green + blue + 40) - _EXIT_GREEN))
        off[cv2.dilate(observation["visited"], np.ones((3, 3)))[::2, ::2] > 0] = np.inf
        costs = np.r_[off.ravel(), -1, 0.1, 0.1]  # the cells, then re-aiming, turning and stopping
        return int(np.where(observation["action_mask"], costs, np.inf).argmin())


class RandomWithReaim(RandomGaze):
    """`random`, given the verifier's advice on where to re-aim, which the learnt policy has too."""

    @property
    def env_kwargs(self) -> dict:
        return {**super().env_kwargs, "observations": ("recognition", "pose", "progress", "optics")}

    def act(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        recognition = observation["recognition"]
        if not recognition[RecognitionField.REAIM]:
            return super().act(observation)
        saccade = recognition[[RecognitionField.REAIM_PAN, RecognitionField.REAIM_TILT]]
        field = observation["optics"][[OpticsField.WIDE_WIDTH, OpticsField.WIDE_HEIGHT]]
        return np.float32([*2 * saccade / field, Mode.FIXATE.code])
