"""What Xu et al.'s weights do to the candidates: their figs. 4 to 6 and 8."""

from collections import defaultdict
from typing import Any

import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.experiments.agents import make_env
from fovsim.experiments.episode import run_episode
from fovsim.experiments.trials.diagnostics import may_show
from fovsim.experiments.trials.statistics import mean, share
from fovsim.gaze.attention.base import proposals_from
from fovsim.gaze.codes import SLOTS
from fovsim.gaze.events import Fixation, Ranking
from fovsim.gaze.view import View
from fovsim.reproduction.findings import SCENARIOS, Finding, Section, Setup, stated
from fovsim.reproduction.ideal_verifier import SparedKalman
from fovsim.sim.scenario.loading import load_scenario
from fovsim.vision.itti_koch.model import IttiKoch
from fovsim.vision.weights import NAMES

_CLAIMS = {
    "Candidates before the first find": "8",
    "Candidates in that view after it": "2",
    "Later views: target first, with adaptation": "3 of 3",
    "Later views: target not selected, without": "3 of 3",
    "Colour weight after the first find": "2.980217",
    "Colour weight after the third": "about 2.99",
    "Mean fixation of each find": "2, 3, 4, 7",
}
_ROOMS: dict[str, dict[str, Any]] = {
    "as they are": {},
    "without other posters": {"distractors": {"count": 0}},
    "bare": {
        "distractors": {"count": 0},
        "room": dict.fromkeys(("doors", "windows", "fixtures", "furniture", "tables", "clutter"), 0),
    },
}


class _Watcher:
    """Ranks each view of one `kalman` episode twice: with the weights in force, and with ones."""

    def __init__(self, env: HeadEnv) -> None:
        self._env, self._model = env, IttiKoch("paper")
        self.seen: dict[str, list] = defaultdict(list)
        self._view: View | None = None

    def __call__(self, event: Ranking | Fixation) -> None:
        seen = self.seen
        if isinstance(event, Fixation):
            if event.detection and event.candidate and not seen["find_steps"]:
                sparse, candidate = IttiKoch("paper", iterative=True), event.candidate
                assert candidate.proposal.region is not None
                measured = sparse.measure(sparse.features(candidate.view.image), candidate.proposal.region)
                seen["sparse_colour"].append(float(np.nan_to_num(measured[1], nan=1)))
            seen["find_steps"] += [self._env.search.fixations] * bool(event.detection)
            return
        assert event.weights is not None
        is_new, self._view = event.view is not self._view, event.view
        ones = np.ones(len(NAMES))
        (before, plain), (after, adapted) = (self._rank(event.view, w) for w in (ones, event.weights))
        if not is_new:
            seen["weights"].append(event.weights[:3].tolist())
            seen["candidates"] += [[before, after]] * (len(seen["weights"]) == 1)
        elif seen["weights"]:
            seen["ranks"].append([plain, adapted])

    def _rank(self, view: View, weights: np.ndarray) -> tuple[int, int]:
        """How many regions pass the threshold, and the best rank on a target; 0 if none has a slot."""
        env, rig, truth = self._env, self._env.search.head.rig, self._env.truth
        assert truth
        saliency = self._model.combine(self._model.features(view.image), weights)
        proposals = proposals_from(saliency, view, env.preset, env.preset.threshold)
        for rank, proposal in enumerate(proposals[:SLOTS], 1):
            aim = rig.aim(view.point_at(proposal.pixel), view.left.yaw)
            if any(may_show(truth, body, rig.camera("tele"), aim) for body in truth.bodies("target")):
                return len(proposals), rank
        return len(proposals), 0


def measure(setup: Setup) -> Section:
    """Claims are held against the rooms as they are. The emptier ones only show what clutter does."""
    episodes = {name: _episodes(setup, changes) for name, changes in _ROOMS.items()}
    figures = {name: _figures(each) for name, each in episodes.items()}
    ours, adapted = figures["as they are"], episodes["as they are"]
    findings = [Finding(quantity, claim, ours[quantity]) for quantity, claim in _CLAIMS.items()]
    table = [
        ["Rooms", *figures],
        *([quantity, *(each[quantity] for each in figures.values())] for quantity in ours),
    ]
    method = (
        f"`kalman` in {2 * setup.runs * len(SCENARIOS)} rooms, of which {len(adapted)} had a find. "
        "It has the ideal verifier, so that it learns only from targets. "
        "Later views are those after the first find's."
    )
    return Section(
        "Adapting the weights", method, findings, {"weights": [s["weights"] for s in adapted]}, table
    )


def _episodes(setup: Setup, changes: dict[str, Any]) -> list[dict[str, list]]:
    """Those with a find."""
    episodes, agent = [], SparedKalman()
    for first, scenario in enumerate(SCENARIOS):
        with make_env(agent, scenario=load_scenario(scenario, changes), profile="paper") as env:
            for seed in range(first, 2 * setup.runs * len(SCENARIOS), len(SCENARIOS)):
                env.listeners[:] = [watcher := _Watcher(env)]
                run_episode(env, agent, seed)
                episodes.append(watcher.seen)
                setup.progress(len(episodes), 0, 2 * setup.runs * len(SCENARIOS))
    return [seen for seen in episodes if seen["weights"]]


def _figures(episodes: list[dict[str, list]]) -> dict[str, str]:
    before, after = np.reshape([seen["candidates"] for seen in episodes], (-1, 2)).T

    def share_of_views(column: int, rank: int) -> str:
        hits = [sum(ranks[column] == rank for ranks in seen["ranks"]) for seen in episodes]
        return stated(share(hits, [len(seen["ranks"]) for seen in episodes]), 0, "%")

    def at_find(key: str, find: int) -> list:
        return [seen[key][find] for seen in episodes if len(seen[key]) > find]

    colours = [stated(mean([weights[1] for weights in at_find("weights", find)]), 2) for find in (0, 2)]
    steps = ", ".join(f"{np.mean(each):.0f}" for find in range(4) if (each := at_find("find_steps", find)))
    claimed = (
        stated(mean(before)),
        stated(mean(after)),
        share_of_views(1, 1),
        share_of_views(0, 0),
        *colours,
        steps,
    )
    return {
        **dict(zip(_CLAIMS, claimed, strict=True)),
        "Later views: target not selected, with adaptation": share_of_views(1, 0),
        "First colour weight under iterative normalisation": stated(mean(at_find("sparse_colour", 0)), 2),
    }
