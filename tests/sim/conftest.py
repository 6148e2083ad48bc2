import numpy as np
import pytest

from fovsim.head import Camera, Pose
from fovsim.sim.models.bullet_urdf import with_visuals
from fovsim.sim.models.urdf import load_model
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import RENDERERS, Simulation
from fovsim.sim.world.bullet import World
from fovsim.sim.world.plan import GLOW, Item, Lighting, WorldPlan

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


@pytest.fixture(scope="session")
def look():
    """Draws a model alone, unlit, from 2 m along −x at 200 pixels to the metre; so +y is left, and +z up.

    Gives the middle 100 × 100 pixels as ints, with −1 where the model is not.
    """
    rig, worlds = load_scenario("exit_signs").rig, {name: World(name == "bullet") for name in RENDERERS}
    camera = Camera(100, 100, 400, 400, 49.5, 49.5, position=(0, 0, 1))
    light = Lighting(np.array([[0, 0, 2, 1.0]]), 1, 0, (1 / GLOW,) * 3)

    def draw(path, renderer="raster", yaw=0):
        model, world = load_model(path), worlds[renderer]
        item = Item(
            "user", "", with_visuals(model) if world.visuals else model, (2, 0, 1), (0, 0, yaw), glows=True
        )
        world.build(WorldPlan((9, 9, 3), light, [item]), rig)
        picture = RENDERERS[renderer](world).render(camera, Pose())
        return np.where(picture.ids[..., None] < 0, -1, picture.rgb.astype(int))

    return draw
