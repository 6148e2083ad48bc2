"""Where the `predictive` agent breaks down: exit_signs with one thing made worse at a time."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.measure import print_table
from benchmarks.search import FIRST_SEED
from fovsim.envs.tasks.referees import SignReferee
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

ROOMS = 6


def place(simulation: Simulation, body: int, position: np.ndarray, yaw: float) -> None:
    client = simulation.world.client
    client.resetBasePositionAndOrientation(body, position, client.getQuaternionFromEuler((0, 0, yaw)))
    simulation.world.revision += 1


def slant(degrees: float, simulation: Simulation) -> None:
    """Turns each sign away from the line of sight, clear of its wall."""
    for sign in simulation.truth.bodies("target"):
        x, y, z = sign.item.position
        place(
            simulation, sign.id, np.array([0.96 * x, 0.96 * y, z]), math.atan2(-y, -x) + math.radians(degrees)
        )


def occlude(share: float, simulation: Simulation) -> None:
    """Hangs another poster over this share of each sign's width."""
    for sign, cover in zip(
        simulation.truth.bodies("target"), simulation.truth.bodies("distractor"), strict=False
    ):
        yaw = sign.item.rotation[2]
        shift = cover.item.model.bounds[1, 1] + sign.item.model.bounds[1, 1] * (1 - 2 * share)
        out, along = np.array([[math.cos(yaw), math.sin(yaw), 0], [-math.sin(yaw), math.cos(yaw), 0]])
        place(simulation, cover.id, sign.item.position + 0.003 * out + shift * along, yaw)


def found(changes: dict, disturb: Callable[[Simulation], None] = lambda _: None) -> str:
    simulation, agent, total = Simulation(load_scenario("exit_signs", changes)), load_agent("predictive"), 0
    for seed in range(FIRST_SEED, FIRST_SEED + ROOMS):
        head, referee = simulation.reset(seed), SignReferee(simulation.truth, leeway=0)
        disturb(simulation)
        with make_env(agent, head=head, target=simulation.scenario.target.image) as env:
            run_episode(env, agent, seed)
            for detection in env.search.detections:
                referee.judge(detection)
        total += len(referee.found)
    return f"{total / (4 * ROOMS):.0%}"


def main() -> None:
    def room(distance: float) -> dict:
        return {"room": {"size": [2 * distance, 2 * distance, 2.8]}, "distractors": {"count": 24}}

    factors = {
        "Distance to the walls, m": {metres: partial(found, room(metres)) for metres in (2, 4, 5, 6, 8)},
        "Light": {b: partial(found, {"light": {"brightness": b}}) for b in (2, 0.4, 0.2, 0.1, 0.05)},
        "Slant, degrees": {
            angle: partial(found, {}, partial(slant, angle)) for angle in (30, 45, 55, 65, 75)
        },
        "Share hidden": {s: partial(found, {}, partial(occlude, s)) for s in (0.02, 0.05, 0.1, 0.25, 0.5)},
    }
    rows = (
        (name, ", ".join(f"{value}: {run()}" for value, run in levels.items()))
        for name, levels in factors.items()
    )
    print_table(("Factor", f"Found, of {4 * ROOMS} signs at each level"), rows)


if __name__ == "__main__":
    main()
