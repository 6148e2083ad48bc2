"""The reward: a weighted sum of what a step found and what it cost."""

from collections.abc import Mapping
from typing import Any

from fovsim.envs.tasks.referees import Referee
from fovsim.gaze.search import Search
from fovsim.inputs.settings import Settings, validate


class Reward(Settings):
    """The weight of each term."""

    find: float = 1.0
    false_report: float = -1.0
    fixation: float = -0.02
    second: float = -0.002
    masked_action: float = -0.05


def reward_weights(own: Mapping[str, float], given: Mapping[str, float] | None) -> dict[str, float]:
    """The task's own replace the defaults, and those given replace both."""
    stated = validate(Reward, given or {}, "reward").model_dump(exclude_unset=True)
    return Reward(**{**own, **stated}).model_dump()


class Ledger:
    """One episode's accounts, from the moment that it is made. `referee` is None without ground truth."""

    def __init__(self, weights: dict[str, float], search: Search, referee: Referee | None) -> None:
        self._weights, self._search, self._referee = weights, search, referee
        self.masked_actions = 0
        self._paid = self._tally()

    def settle(self) -> dict[str, Any]:
        """A step's info: the running totals, and the reward's terms since the last call."""
        paid, now = self._paid, self._tally()
        self._paid = now
        info: dict[str, Any] = {
            "detections": len(self._search.detections),
            "fixations": now["fixation"],
            "task_seconds": now["second"],
        }
        if self._referee:
            info |= {
                "targets": len(self._referee.targets),
                "found": len(self._referee.found),
                "false_positives": now["false_report"],
                "is_success": bool(self._referee.is_success()),
            }
        terms = {name: weight * (now[name] - paid[name]) for name, weight in self._weights.items()}
        return {**info, "reward_terms": terms}

    def _tally(self) -> dict[str, float]:
        search, referee = self._search, self._referee
        return {
            "find": referee.finds if referee else len(search.detections),
            "false_report": referee.false_positives if referee else 0,
            "fixation": search.fixations,
            "second": search.seconds,
            "masked_action": self.masked_actions,
        }
