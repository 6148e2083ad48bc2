"""A world with its renderer, its head and, beside the head, its ground truth."""

import operator
from dataclasses import replace

from fovsim.head import Frame
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError, unknown_name, warn_once
from fovsim.sim.effects.condition import as_found
from fovsim.sim.head import SimHead
from fovsim.sim.models.bullet_urdf import with_visuals
from fovsim.sim.pictures.layout import lay_out_picture
from fovsim.sim.pictures.renderer import PictureRenderer
from fovsim.sim.render.base import Renderer
from fovsim.sim.render.bullet import BulletRenderer
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.rooms.layout import lay_out
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenes.layout import lay_out_scene
from fovsim.sim.truth import GroundTruth
from fovsim.sim.world.bullet import Body, World
from fovsim.sim.world.moving_posters import draw_slides

RENDERERS = {"raster": RasterRenderer, "bullet": BulletRenderer}


def build_room(world: World, scenario: Scenario, seed: int) -> None:
    plan = (lay_out_picture if scenario.is_picture else lay_out_scene if scenario.world else lay_out)(
        scenario, seed
    )
    if labels := {target.name for target in scenario.all_targets}.intersection(scenario.classes):
        shown = [*(scenario.exhibits.classes if scenario.exhibits else ())]
        shown += [spec.label for spec in scenario.objects if spec.label and spec.position is None]
        plan.items = [
            replace(item, sought=item.label in labels and (item.kind == "user" or item.label in shown))
            for item in plan.items
        ]
    if world.visuals:
        plan.items = [replace(item, model=with_visuals(item.model)) for item in plan.items]
    plan.items = as_found(plan.items, scenario, seed)
    world.build(plan, scenario.rig, draw_slides(scenario.randomise, plan, seed))


def _warn_of_nothing_to_find(scenario: Scenario) -> None:
    for target in scenario.all_targets if scenario.objects else ():
        if not (target.places or target.count[1] or target.name in scenario.classes):
            warn_once(
                f"{scenario.name}: no '{target.name}' hangs here, so any report of it is false. If one of "
                f"the objects is that sign, give it 'label: {target.name}'."
            )


class _TruthAtExposure(GroundTruth):
    """Judges a frame by where its camera really pointed, and by where the posters were then."""

    head: SimHead

    def poster_shares(self, frame: Frame, posters: list[Body]) -> list[tuple[float, float]]:
        if (true_frame := self.head.as_it_was(frame)) is None:
            return super().poster_shares(frame, posters)
        with self.world.rewound(frame.time):
            return super().poster_shares(true_frame, posters)


class Simulation(HeadSource):
    """`reset(seed)` builds that seed's room, and gives a new `head` in it."""

    scenario: Scenario
    truth: GroundTruth

    def __init__(self, scenario: ScenarioSource = "exit_signs", renderer: str = "raster") -> None:
        if renderer not in RENDERERS:
            raise unknown_name("renderer", renderer, RENDERERS)
        self.scenario = load_scenario(scenario)
        self.world = World(visuals=renderer == "bullet")
        self.renderer: Renderer = RENDERERS[renderer](self.world)
        if self.scenario.is_picture:
            self.renderer = PictureRenderer(self.renderer)
        self.truth = _TruthAtExposure(self.renderer, self.scenario.rig)
        _warn_of_nothing_to_find(self.scenario)

    def reset(self, seed: int = 0) -> SimHead:
        seed = operator.index(seed)
        if seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        build_room(self.world, self.scenario, seed)
        self.head = self.truth.head = SimHead(self.scenario, self.renderer, seed)
        return self.head

    def close(self) -> None:
        self.world.close()
