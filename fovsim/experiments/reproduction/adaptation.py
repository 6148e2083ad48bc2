"""What Xu et al.'s weights do to the candidates: their figs. 4 to 6 and 8."""

from collections import defaultdict
from itertools import product

import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.experiments.agents import make_env
from fovsim.experiments.episode import run_episode
from fovsim.experiments.reproduction.findings import SCENARIOS, Finding, Section, Setup, stated
from fovsim.experiments.reproduction.shortcut import SparedKalman
from fovsim.experiments.trials.intervals import mean, share
from fovsim.experiments.trials.witness import may_show
from fovsim.gaze.attention import proposals_from
from fovsim.gaze.codes import SLOTS
from fovsim.gaze.events import Fixation, Ranking
from fovsim.gaze.view import View
from fovsim.vision.itti_koch import IttiKoch
from fovsim.vision.weights import NAMES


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
        env, rig, truth = self._env, self._env.search.head.rig, self._env.stage.truth
        assert truth
        saliency = self._model.combine(self._model.features(view.image), weights)
        proposals = proposals_from(saliency, view, env.preset, env.preset.threshold)
        for rank, proposal in enumerate(proposals[:SLOTS], 1):
            aim = rig.aim(view.point_at(proposal.pixel), view.left.yaw)
            if any(may_show(truth, body, rig.camera("tele"), aim) for body in truth.bodies("target")):
                return len(proposals), rank
        return len(proposals), 0


def measure(setup: Setup) -> Section:
    episodes, agent = [], SparedKalman()
    for scenario in SCENARIOS:
        with make_env(agent, scenario=scenario, profile="paper") as env:
            for seed in range(2 * setup.runs):
                env.listeners[:] = [watcher := _Watcher(env)]
                run_episode(env, agent, seed)
                episodes.append(watcher.seen)
                setup.progress(len(episodes), 0, 2 * setup.runs * len(SCENARIOS))
    adapted = [seen for seen in episodes if seen["weights"]]
    before, after = np.reshape([seen["candidates"] for seen in adapted], (-1, 2)).T
    views = [len(seen["ranks"]) for seen in adapted]

    def share_of_views(column: int, rank: int) -> str:
        return stated(share([sum(r[column] == rank for r in s["ranks"]) for s in adapted], views), 0, "%")

    def colour(find: int) -> str:
        return stated(mean([s["weights"][find][1] for s in adapted if len(s["weights"]) > find]), 2)

    steps = [mean([s["find_steps"][n] for s in adapted if len(s["find_steps"]) > n]).value for n in range(4)]
    findings = [
        Finding("Candidates before the first find", "8", stated(mean(before))),
        Finding("Candidates in that view after it", "2", stated(mean(after))),
        Finding("Later views: target first, with adaptation", "3 of 3", share_of_views(1, 1)),
        Finding("Later views: target not selected, without", "3 of 3", share_of_views(0, 0)),
        Finding("Colour weight after the first find", "2.980217", colour(0)),
        Finding("Colour weight after the second and third", "about 2.99", f"{colour(1)}; {colour(2)}"),
        Finding(
            "Steps of the four finds", "2, 3, 4, 7", ", ".join(f"{s:.0f}" if s else "none" for s in steps)
        ),
    ]
    table = [["Also", "Measured"]]
    for (column, weights), (rank, fate) in product(
        enumerate(["ones", "adapted"]), enumerate(["not selected", "first"])
    ):
        table.append([f"Later views, weights {weights}: target {fate}", share_of_views(column, rank)])
    sparse = mean([seen["sparse_colour"][0] for seen in adapted])
    table.append(["Colour weight of the first find under iterative normalisation", stated(sparse, 2)])
    method = (
        f"`kalman` in {len(episodes)} rooms, of which {len(adapted)} had a find; "
        f"{sum(views)} views came after one. "
        "It has the ideal verifier, so that it learns only from targets. Steps are mean fixations."
    )
    return Section(
        "Adapting the weights", method, findings, {"weights": [s["weights"] for s in adapted]}, table
    )
