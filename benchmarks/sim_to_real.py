"""Whether detection rates in `field_rooms` predict those in the station photographs.

python -m benchmarks.sim_to_real [--rooms N] [--only VARIANT ...]

Every search seeks all ten kinds of sign, of which most are absent. Misses and false reports of the default
variant are listed by world, so that they can be run again.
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
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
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


VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "default": ("predictive", {}),
    "predictive, geometry only": ("predictive", {"verifier": GeometryOnly}),
    "predictive, strict": ("predictive", {"verifier": Strict}),
    "kalman": ("kalman", {}),
    "kalman, strict": ("kalman", {"verifier": Strict}),
    "bottom-up": ("bottom-up", {}),
    "kalman, paper": ("kalman", {"profile": "paper"}),
    "random": ("random", {}),
}


def searches(variant: str, worlds: list[tuple[Any, range]]) -> Iterator[dict]:
    name, options = VARIANTS[variant]
    agent = load_agent(name)
    for scenario, seeds in worlds:
        with make_env(agent, scenario=scenario, **options) as env:
            for seed in seeds:
                result = run_episode(env, agent, seed)
                if variant == "default" and (result["found"] < result["targets"] or result["false_positives"]):
                    missed = [body.item.label for body in env.referee.targets if body.id not in env.referee.found]
                    print(f"{env.task.scenario.name}, seed {seed}: missed {missed}, {result['false_positives']} false")
                yield result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=8)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=VARIANTS)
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
            t=time.process_time()
            results = list(searches(variant, worlds))
            signs, found, false = (sum(r[key] for r in results) for key in ("targets", "found", "false_positives"))
            rates.append(100 * found / signs)
            rows[-1] += [f"{found} of {signs} ({rates[-1]:.0f}%)", false]
            print(rows[-1], time.process_time()-t, sum(r['fixations'] for r in results), sum(r['attempts'] for r in results),sum(r['truncated'] for r in results),flush=True)
    print_table(("Variant", *(f"{side}: {what}" for side in sides for what in ("found", "false"))), rows)
    simulated, real = np.reshape(rates, (-1, 2)).T
    if len(rows) > 2:
        print(f"Correlation {np.corrcoef(simulated, real)[0, 1]:.3f}, ", end="")
    print(f"mean difference {np.abs(simulated - real).mean():.1f} points, {time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
