"""Whether detection rates in `field_rooms` predict those in the station photographs.

python -m benchmarks.sim_to_real [--rooms N] [--only VARIANT ...] [--all-kinds]

A search seeks the kinds of sign that its room or photograph has. With --all-kinds it seeks all ten, which
takes longer. The default variant's failures are listed by world, so that they can be run again.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from benchmarks.measure import data_folder, print_table
from benchmarks.sign_statistics import station_scenarios
from fovsim.envs.tasks.posters import PosterTask
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.sim.rooms.layout import lay_out
from fovsim.sim.scenario.schema import Scenario
from fovsim.vision import SiftVerifier
from fovsim.vision.match import Match

FIRST_SEED = 10_000


class Strict:
    verdict = "identical"

    def __init__(self, sample: np.ndarray) -> None:
        self._verifier = SiftVerifier(sample, upright=True)

    def verify(self, image: np.ndarray) -> Match:
        match = self._verifier.verify(image)
        return replace(match, confirmed=getattr(match, self.verdict))


class GeometryOnly(Strict):
    verdict = "found"


class PresentKinds(PosterTask):
    """Has samples only of the kinds that this episode's world shows."""

    _present: set[str] | None = None

    @property
    def samples(self) -> dict[str, list[np.ndarray]]:
        return {label: each for label, each in super().samples.items() if label in (self._present or [label])}

    def load_scenario(self) -> Scenario:
        scenario = super().load_scenario()
        self._present = {target.name for target in scenario.all_targets if target.places}
        return scenario

    def begin(self, seed: int) -> None:
        if not self.scenario.world:
            self._present = {
                item.label for item in lay_out(self.scenario, seed).items if item.kind == "target"
            }
        super().begin(seed)


VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "default": ("predictive", {}),
    "predictive, geometry only": ("predictive", {"verifier": GeometryOnly}),
    "predictive, strict": ("predictive", {"verifier": Strict}),
    "kalman": ("kalman", {}),
    "kalman, strict": ("kalman", {"verifier": Strict}),
    "bottom-up": ("bottom-up", {}),
    "top-down": ("top-down", {}),
    "random": ("random", {}),
}


def searches(variant: str, worlds: list[tuple[Any, range]], task: type[PosterTask]) -> Iterator[dict]:
    name, options = VARIANTS[variant]
    agent = load_agent(name)
    for scenario, seeds in worlds:
        with make_env(agent, scenario=scenario, task=task, **options) as env:
            for seed in seeds:
                result = run_episode(env, agent, seed)
                if variant == "default" and (
                    result["found"] < result["targets"] or result["false_positives"]
                ):
                    missed = [
                        body.item.label for body in env.referee.targets if body.id not in env.referee.found
                    ]
                    false = result["false_positives"]
                    print(f"{env.task.scenario.name}, seed {seed}: missed {missed}, {false} false")
                yield result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=8)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--all-kinds", action="store_true")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    sides = {
        "Rooms": [("field_rooms", range(FIRST_SEED, FIRST_SEED + arguments.rooms))],
        "Stations": [(scenario, range(1)) for scenario in station_scenarios(data_folder())],
    }
    rows, rates = [], []
    for variant in arguments.only:
        rows.append([variant])
        for worlds in sides.values():
            results = list(searches(variant, worlds, PosterTask if arguments.all_kinds else PresentKinds))
            signs, found, false = (
                sum(r[key] for r in results) for key in ("targets", "found", "false_positives")
            )
            rates.append(100 * found / signs)
            rows[-1] += [f"{found} of {signs} ({rates[-1]:.0f}%)", false]
    print_table(("Variant", *(f"{side}: {what}" for side in sides for what in ("found", "false"))), rows)
    simulated, real = np.reshape(rates, (-1, 2)).T
    if len(rows) > 2:
        print(f"Correlation {np.corrcoef(simulated, real)[0, 1]:.3f}, ", end="")
    print(
        f"mean difference {np.abs(simulated - real).mean():.1f} points, {time.process_time():.0f} CPU-seconds"
    )


if __name__ == "__main__":
    main()
