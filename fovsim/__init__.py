"""A simulation-first environment for foveated active vision. Importing it registers the Gymnasium envs."""

from typing import TYPE_CHECKING

from fovsim.registration import register_envs

if TYPE_CHECKING:
    from fovsim.head import Head
    from fovsim.sim.scenario.loading import ScenarioSource

register_envs()


def open_head(scenario: "ScenarioSource" = "exit_signs", seed: int = 0, renderer: str = "raster") -> "Head":
    """A simulated head in that seed's room. Use it in a `with` block, or `close()` it."""
    from fovsim.sim.simulation import Simulation

    return Simulation(scenario, renderer).reset(seed)
