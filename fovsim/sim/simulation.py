"""A world with its renderer, its head and, beside the head, its ground truth."""

import operator

from fovsim.inputs.errors import InputError, unknown_name
from fovsim.sim.bullet_renderer import BulletRenderer
from fovsim.sim.head import SimHead
from fovsim.sim.layout import lay_out
from fovsim.sim.raster.renderer import RasterRenderer
from fovsim.sim.renderer import Renderer
from fovsim.sim.scenario_file import ScenarioSource, load_scenario
from fovsim.sim.truth import GroundTruth
from fovsim.sim.world import World

RENDERERS = {"raster": RasterRenderer, "bullet": BulletRenderer}


class Simulation:
    """`reset(seed)` builds that seed's room, and gives a new `head` in it."""

    def __init__(self, scenario: ScenarioSource = "exit_signs", renderer: str = "raster") -> None:
        if renderer not in RENDERERS:
            raise unknown_name("renderer", renderer, RENDERERS)
        self.scenario = load_scenario(scenario)
        self.world = World(visuals=renderer == "bullet")
        self.renderer: Renderer = RENDERERS[renderer](self.world)
        self.truth = GroundTruth(self.renderer)

    def reset(self, seed: int = 0) -> SimHead:
        seed = operator.index(seed)
        if seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        self.world.build(lay_out(self.scenario, seed), self.scenario.rig)
        self.head = SimHead(self.scenario, self.renderer, seed)
        return self.head

    def close(self) -> None:
        self.world.close()
