"""What Xu et al.'s weights do to the candidates: their figs. 4 to 6 and 8."""

from collections import defaultdict
from typing import Any

import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.experiments.trials.diagnostics import may_show
from fovsim.experiments.trials.statistics import mean, share
from fovsim.gaze.attention.base import proposals_from
from fovsim.gaze.codes import SLOTS
from fovsim.gaze.events import Fixation, Ranking
from fovsim.gaze.view import View
from fovsim.reproduction.findings import SCENARIOS, Finding, Section, Setup, stated
from fovsim.reproduction.tasks import PerfectVerifier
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
        self._env, self._model = env, IttiKoch("paper", iterative=env.preset.sparse_maps)
        self.seen: dict[str, list] = defaultdict(list)
        self._view: View | None = None

    def __call__(self, event: Ranking | Fixation) -> None:
        seen = self.seen
        if isinstance(event, Fixation):
            if event.detection and event.candidate and not seen["find_steps"]:
                dense, candidate = IttiKoch("paper"), event.candidate
                assert candidate.proposal.region is not None
                measured = dense.measure(dense.features(candidate.view.image), candidate.proposal.region)
                seen["dense_colour"].append(float(np.nan_to_num(measured[1], nan=1)))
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
        """How many candidates there are, and the best rank on a target; 0 if none has a slot."""
        env, rig, truth = self._env, self._env.search.head.rig, self._env.truth
        assert truth
        saliency = self._model.combine(self._model.features(view.image), weights)
        proposals = proposals_from(saliency, view, env.preset, env.preset.weighted_threshold)[:SLOTS]
        for rank, proposal in enumerate(proposals, 1):
            aim = rig.aim(view.point_at(proposal.pixel), view.left.yaw)
            if any(may_show(truth, body, rig.camera("tele"), aim) for body in truth.bodies("target")):
                return len(proposals), rank
        return len(proposals), 0


def measure(setup: Setup) -> Section:
    """Claims are held against the rooms as they are. The emptier ones only show what clutter does."""
    episodes = {name: _episodes(setup, changes) for name, changes in _ROOMS.items()}
    figures = {name: _outcomes(each) | _figures(_with_a_find(each)) for name, each in episodes.items()}
    ours, adapted = figures["as they are"], _with_a_find(episodes["as they are"])
    findings = [Finding(quantity, claim, ours[quantity]) for quantity, claim in _CLAIMS.items()]
    table = [
        ["Rooms", *figures],
        *([quantity, *(each[quantity] for each in figures.values())] for quantity in ours),
    ]
    method = (
        f"`kalman` in {setup.rooms} rooms, of which {len(adapted)} had a find. "
        "It has the perfect verifier. A view has at most ten candidates. "
        "Later views are those after the first find's."
    )
    return Section(
        "Adapting the weights", method, findings, {"weights": [s["weights"] for s in adapted]}, table
    )


def _episodes(setup: Setup, changes: dict[str, Any]) -> list[dict[str, list]]:
    episodes, agent = [], load_agent("kalman")
    for name, seeds in setup.seeds_of(SCENARIOS).items():
        with make_env(
            agent, scenario=load_scenario(name, changes), profile="paper", task=PerfectVerifier
        ) as env:
            for seed in seeds:
                env.listeners[:] = [watcher := _Watcher(env)]
                result = run_episode(env, agent, seed)
                watcher.seen["outcome"] = [result[key] for key in ("found", "targets", "fixations")]
                episodes.append(watcher.seen)
                setup.progress(len(episodes), 0, setup.rooms)
    return episodes


def _with_a_find(episodes: list[dict[str, list]]) -> list[dict[str, list]]:
    return [seen for seen in episodes if seen["weights"]]


def _outcomes(episodes: list[dict[str, list]]) -> dict[str, str]:
    found, targets, fixations = np.transpose([seen["outcome"] for seen in episodes])
    return {"Found": stated(share(found, targets), 0, "%"), "Fixations": stated(mean(fixations))}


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
        "First colour weight under the 1998 normalisation": stated(mean(at_find("dense_colour", 0)), 2),
    }
