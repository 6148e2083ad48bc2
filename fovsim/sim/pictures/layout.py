"""Plans a world that is one picture, and hangs signs in it if it is a panorama."""

from dataclasses import replace
from functools import partial

import numpy as np

from fovsim.sim.pictures.picture import Panorama
from fovsim.sim.pictures.pyramid import thumbnail
from fovsim.sim.pictures.relief import relief_behind
from fovsim.sim.scenario.robot import Robot
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.signs.hanging import Hanger, Hung, with_boards
from fovsim.sim.signs.site import Site, Spot
from fovsim.sim.world.occluders import draw_occluders
from fovsim.sim.world.plan import EVEN_LIGHT, PANEL_OUTLINE, PicturedSign, WorldPlan
from fovsim.sim.world.rays import Triangles
from fovsim.sim.world.stance import Stance

_SURROUNDINGS = 0.2  # radians round a sign, whose colours tell the light there
_COARSE_SIDE = 512


def lay_out_picture(scenario: Scenario, seed: int) -> WorldPlan:
    assert scenario.world is not None
    picture, hung = scenario.world.picture(scenario.rig.height), []
    stance = Stance(yaw=(scenario.robot or Robot()).draw_yaw(np.random.default_rng([seed, 16])))
    if isinstance(picture, Panorama):
        hung = _hang(scenario, picture, stance, seed)
        outlines = [stance.to_head(each.item.corners[PANEL_OUTLINE]) - picture.pivot for each in hung]
        picture = replace(picture, yaw=stance.yaw, relief=relief_behind(outlines) if hung else None)
    signs = [
        (target, picture.point_at(place.outline))
        for target in scenario.all_targets
        for place in target.places or ()
        if place.is_pictured
    ]
    plan = WorldPlan(
        (2 * picture.distance, 2 * picture.distance, picture.pivot_height + picture.distance),
        EVEN_LIGHT,
        [each.item for each in hung],
        picture,
        [PicturedSign(target.name, outline) for target, outline in signs] if scenario.knows_targets else None,
    ).seen_from(stance)
    plan.items += draw_occluders(scenario, signs, seed)
    return with_boards(plan, scenario, [(each.target, each.item) for each in hung], seed)


def _hang(scenario: Scenario, panorama: Panorama, stance: Stance, seed: int) -> list[Hung]:
    """`panorama` lies in the world's own frame, with +x in its middle."""
    if not scenario.hung and not scenario.distractors.count[1]:
        return []
    site = Site(scenario.rig, stance, Triangles.of_boxes([]), np.inf)
    for place in (place for target in scenario.all_targets for place in target.places or ()):
        if place.is_pictured:
            site.take(panorama.point_at(place.outline))
    hanger = Hanger(scenario, site, panorama, partial(_colours_round, panorama))
    signs, posters = np.random.default_rng(seed).spawn(2)
    return [*hanger.signs(signs), *hanger.distractors(posters)]


def _colours_round(panorama: Panorama, spot: Spot) -> np.ndarray:
    margin = _SURROUNDINGS * float(np.linalg.norm(spot.centre - panorama.pivot))
    image = thumbnail(panorama, _COARSE_SIDE)
    shares = (panorama.pixel_towards(spot.grid(24, margin)) + 0.5) / panorama.size
    columns, rows = (shares * image.shape[1::-1]).astype(int).T
    return image[rows.clip(0, len(image) - 1), columns % image.shape[1]]
