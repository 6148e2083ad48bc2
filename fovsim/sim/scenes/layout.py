"""Plans a world that is one mesh, with the scenario's objects and signs in it."""

from functools import partial

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.rooms.layout import draw_lighting
from fovsim.sim.rooms.user_objects import user_objects
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenes.building import Building, load_building
from fovsim.sim.scenes.standing import draw_stance
from fovsim.sim.signs.hanging import Hanger, until_signs_fit, with_boards
from fovsim.sim.signs.site import Site, Spot
from fovsim.sim.world.plan import EVEN_LIGHT, Item, WorldPlan
from fovsim.sim.world.rays import cast

_LAMP_SPACING, _LAMPS, _LAMP_POWER = 4.0, 9, 0.26
_HIGHEST_LAMP = 3.0
_OVERSHOOT = 0.15
_DENSE = 50_000  # faces
_SURROUNDINGS = 0.5  # metres round a sign, whose colours tell the light there


def lay_out_scene(scenario: Scenario, seed: int) -> WorldPlan:
    standing = np.random.default_rng([seed, 16])
    return until_signs_fit(scenario, lambda: _lay_out(scenario, seed, standing))


def _lay_out(scenario: Scenario, seed: int, standing: np.random.Generator) -> WorldPlan:
    assert scenario.world is not None
    signs, posters, light = np.random.default_rng(seed).spawn(3)
    building = load_building(scenario.world)
    _check_places(scenario, building.bounds)
    objects = list(user_objects(scenario, building.bounds, partial(_ground_under, building)))
    stance = draw_stance(scenario, building, [item.box for item in objects], standing)
    site = Site(scenario.rig, stance, building.triangles, building.bounds[1, 2])
    site.add_obstacles(objects)
    own_light = building.is_scan if scenario.world.own_light is None else scenario.world.own_light
    hanger = Hanger(
        scenario, site, colours_round=partial(_colours_round, building, site) if own_light else None
    )
    hung = [*hanger.signs(signs), *hanger.distractors(posters)]
    # Nearest first, so that the renderer can pass over what they hide.
    order = np.argsort(np.linalg.norm(building.triangles.spheres[:, :3] - site.eye, axis=1), kind="stable")
    items = [
        *objects,
        *(item for each in hung for item in each.items),
        *(
            Item("scenery", "scenery", building.models[piece], (0, 0, 0), own_light=own_light)
            for piece in order
        ),
    ]
    if own_light:
        lighting = EVEN_LIGHT
    else:
        lamps = _lamps(site)
        lighting = draw_lighting(scenario.light, lamps, light, max(_LAMP_POWER * len(lamps), 1))
    (west, south, _), (east, north, _) = building.bounds
    floor = np.array([(east, south), (east, north), (west, north), (west, south)])
    plan = WorldPlan(tuple(np.ptp(building.bounds, axis=0).tolist()), lighting, items, floor=floor)
    if own_light and len(building.triangles.faces) >= _DENSE:
        plan.simplify = lambda *view: building.detail.simplified(*view)
    return with_boards(plan.seen_from(stance), scenario, [(each.target, each.item) for each in hung], seed)


def _check_places(scenario: Scenario, bounds: np.ndarray) -> None:
    for field, position in scenario.sign_positions.items():
        if (bounds[0] - _OVERSHOOT > position).any() or (bounds[1] + _OVERSHOOT < position).any():
            spans = (
                f"{axis} from {low:.2f} to {high:.2f}" for axis, low, high in zip("xyz", *bounds, strict=True)
            )
            raise InputError(
                f"{scenario.name}: {field} is outside the mesh, which spans {', '.join(spans)} m. Use the "
                "world's own frame, with z up."
            )


def _ground_under(building: Building, item: Item) -> float:
    """The floor, table or shelf beneath its middle."""
    hit = cast([building.triangles], item.box.mean(0), (0, 0, -1))
    return float(hit.points[0, 2] if hit.layer[0] == 0 else min(item.box[0, 2], building.bounds[0, 2]))


def _colours_round(building: Building, site: Site, spot: Spot) -> np.ndarray:
    return building.colours_at(site.look_at(spot.grid(12, _SURROUNDINGS))[0])


def _lamps(site: Site) -> list[np.ndarray]:
    """The nearest points of a fixed grid that lie over a floor, a little under any ceiling."""
    steps = np.stack(np.meshgrid(np.arange(-3, 4), np.arange(-3, 4)), -1).reshape(-1, 2)
    grid = (np.floor(site.eye[:2] / _LAMP_SPACING) + 0.5 + steps) * _LAMP_SPACING
    grid = grid[np.argsort(np.linalg.norm(grid - site.eye[:2], axis=1), kind="stable")]
    points = np.column_stack([grid, np.full(len(grid), site.eye[2])])
    points = points[np.isfinite(site.cast(points, (0, 0, -1)).distance)][:_LAMPS]
    points = points if len(points) else site.eye[None].copy()
    headroom = site.cast(points, (0, 0, 1)).distance - 0.15
    points[:, 2] += np.minimum(headroom, max(_HIGHEST_LAMP - site.rig.height, 0.5))
    return list(points)
