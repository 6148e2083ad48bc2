import pytest

from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

BARE_ROOM = {
    "room": dict.fromkeys(("doors", "windows", "fixtures", "furniture", "tables", "clutter"), 0),
    "distractors": {"count": 0},
}


@pytest.fixture(scope="session")
def furnished():
    simulation = Simulation("exit_signs")
    yield simulation
    simulation.close()


@pytest.fixture
def bare_room():
    """Makes an empty room with four exit signs, changed as given."""

    def make(renderer="raster", **changes):
        simulation = Simulation(load_scenario({"extends": "exit_signs", **BARE_ROOM}, changes), renderer)
        simulation.reset(0)
        return simulation

    return make
