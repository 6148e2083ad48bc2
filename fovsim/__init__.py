"""A simulation-first environment for foveated active vision. Importing it registers the Gymnasium envs."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fovsim.head import Head
    from fovsim.sim.scenario.loading import ScenarioSource

ENVS = {
    "fovsim/Search-v0": "fovsim.envs.search:SearchEnv",
    "fovsim/Gaze-v0": "fovsim.envs.gaze:GazeEnv",
    "fovsim/Find-v0": "fovsim.envs.find:FindEnv",
    "fovsim/Track-v0": "fovsim.envs.track:TrackEnv",
    "fovsim/Recognize-v0": "fovsim.envs.recognize:RecognizeEnv",
}
VECTOR_ENVS = {
    "fovsim/Gaze-v0": "fovsim.envs.vector.gaze:GazeVectorEnv",
    "fovsim/Find-v0": "fovsim.envs.vector.steered:FindVectorEnv",
    "fovsim/Track-v0": "fovsim.envs.vector.steered:TrackVectorEnv",
}


def register_envs() -> None:
    import gymnasium

    for name, entry_point in ENVS.items():
        if name not in gymnasium.registry:
            gymnasium.register(name, entry_point, vector_entry_point=VECTOR_ENVS.get(name))


# Gymnasium would be most of the time of `fovsim --help`, so in that command `fovsim.envs` registers them.
# `fovsim.vision` also runs without it.
if not (sys.argv and Path(sys.argv[0]).stem == "fovsim") and find_spec("gymnasium"):
    register_envs()


def open_head(scenario: "ScenarioSource" = "exit_signs", seed: int = 0, renderer: str = "raster") -> "Head":
    """A simulated head in that seed's room. Use it in a `with` block, or `close()` it."""
    from fovsim.sim.simulation import Simulation

    return Simulation(scenario, renderer).reset(seed)
