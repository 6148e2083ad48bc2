"""Plans a world that is one picture. Nothing in it is generated."""

import numpy as np

from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.occluders import draw_occluders
from fovsim.sim.world.plan import Lighting, PicturedSign, WorldPlan

_EVEN_LIGHT = Lighting(np.array([[0.0, 0, 0, 1]]), brightness=1.0, unevenness=0.0, tint=(1.0, 1.0, 1.0))


def lay_out_picture(scenario: Scenario, seed: int) -> WorldPlan:
    assert scenario.world is not None
    picture = scenario.world.picture(scenario.rig.height)
    signs = [
        (target, picture.point_at(place.outline))
        for target in scenario.all_targets
        for place in target.places or ()
    ]
    return WorldPlan(
        (2 * picture.distance, 2 * picture.distance, picture.pivot_height + picture.distance),
        _EVEN_LIGHT,
        list(draw_occluders(scenario, signs, seed)),
        picture,
        [PicturedSign(target.name, outline) for target, outline in signs] if scenario.knows_targets else None,
    )
