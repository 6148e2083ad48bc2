"""A simulation-first environment for foveated active vision. Importing it registers the Gymnasium envs."""

from typing import TYPE_CHECKING

import gymnasium

if TYPE_CHECKING:
    from fovsim.head import Head
    from fovsim.sim.scenario_file import ScenarioSource

gymnasium.register("fovsim/Search-v0", "fovsim.envs.search:SearchEnv")
gymnasium.register("fovsim/Gaze-v0", "fovsim.envs.gaze:GazeEnv")
gymnasium.register("fovsim/Recognize-v0", "fovsim.envs.recognize:RecognizeEnv")


def open_head(scenario: "ScenarioSource" = "exit_signs", seed: int = 0, renderer: str = "raster") -> "Head":
    """A simulated head in that seed's room. Use it in a `with` block, or `close()` it."""
    from fovsim.sim.simulation import Simulation

    return Simulation(scenario, renderer).reset(seed)
