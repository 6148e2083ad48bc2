"""A simulation-first environment for foveated active vision. Importing it registers the Gymnasium envs."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fovsim.head import Head
    from fovsim.sim.scenario.loading import ScenarioSource

ENVS = {
    "fovsim/Search-v0": "fovsim.envs.search:SearchEnv",
    "fovsim/Gaze-v0": "fovsim.envs.gaze:GazeEnv",
    "fovsim/Recognize-v0": "fovsim.envs.recognize:RecognizeEnv",
}

if find_spec("gymnasium"):  # `fovsim.vision` also runs without it
    import gymnasium

    for _name, _entry_point in ENVS.items():
        if _name not in gymnasium.registry:
            gymnasium.register(_name, _entry_point)


def open_head(scenario: "ScenarioSource" = "exit_signs", seed: int = 0, renderer: str = "raster") -> "Head":
    """A simulated head in that seed's room. Use it in a `with` block, or `close()` it."""
    from fovsim.sim.simulation import Simulation

    return Simulation(scenario, renderer).reset(seed)
