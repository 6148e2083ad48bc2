"""Draws a room from a scenario and a seed."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fovsim.head.camera import Vector
from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import load_texture
from fovsim.sim.rooms.floor import Floor, draw_floor, draw_stance
from fovsim.sim.rooms.furniture import furnish, scatter_clutter
from fovsim.sim.rooms.objects import Display
from fovsim.sim.rooms.placement import FreeSpace, deal
from fovsim.sim.rooms.posters import hang_distractors, hang_signs
from fovsim.sim.rooms.user_objects import user_objects
from fovsim.sim.scenario.schema import Light, Scenario
from fovsim.sim.signage.hanging import hang_signage
from fovsim.sim.signs.hanging import Hanger, until_signs_fit, with_boards
from fovsim.sim.signs.site import Site
from fovsim.sim.world.plan import Item, Lighting, WorldPlan
from fovsim.sim.world.rays import Triangles

_SURFACE_SIDE = 2048
_SEAM = 0.02  # the shell's panels overlap by this much, so that no corner shows a crack


def lay_out(scenario: Scenario, seed: int) -> WorldPlan:
    standing = np.random.default_rng([seed, 16])
    return until_signs_fit(scenario, lambda: _lay_out(scenario, seed, standing))


def _lay_out(scenario: Scenario, seed: int, standing: np.random.Generator) -> WorldPlan:
    """What must be seen is placed first, and the rest keeps out of its way."""
    # Separate streams: changing one part of a scenario then disturbs the others as little as it can.
    shell, signs, furniture, clutter, posters, light, shown, sizes = np.random.default_rng(seed).spawn(8)
    floor = draw_floor(scenario.room, sizes)
    objects = list(user_objects(scenario, np.column_stack([floor.box, (0, floor.size[2])])))
    loose = [item for item in objects if item.kind in ("object", "stranger")]
    objects = [item for item in objects if item not in loose]
    stance = draw_stance(scenario, floor, [item.box for item in objects], standing)
    space = FreeSpace(floor.size, floor.outline, stance.to_world(scenario.rig.pivot), floor.notch)
    items = list(_shell(scenario, floor, space, shell))
    site = Site(scenario.rig, stance, Triangles.of_panels([item.corners for item in items]), floor.size[2])
    hanger = None if scenario.signage or _is_centred(scenario) else Hanger(scenario, site)
    for item in objects:
        corners = item.corners
        corners[corners[:, 2].argmin(), 2] = 0  # it may fall, or have a stand
        space.take(corners, insist=True)
    if hanger:
        site.add_obstacles(objects)
        hung = [(each.target, item) for each in hanger.signs(signs) for item in each.items]
        for _, item in hung:
            space.keep_in_sight(item.corners)
    else:
        hung = list(hang_signs(scenario, space, signs))
    items += [*objects, *(item for _, item in hung)]
    landmarks, generated = hang_signage(scenario, space, seed) if scenario.signage else ([], [])
    items += generated
    pieces = landmarks + furnish(scenario, space, furniture)
    furnishings = [item for _, item in pieces]
    if scenario.exhibits or loose:
        others = [item for item in (*items, *furnishings) if item.kind != "shell"]
        display = Display(scenario, space, pieces, others, shown, floor.notch)
        furnishings += display.arrange(loose)
        furnishings += scatter_clutter(scenario, space, clutter, pieces, ("clutter",), display.leaves_room)
    else:
        furnishings += scatter_clutter(scenario, space, clutter, pieces, ("clutter", "object"))
    items += furnishings
    if hanger:
        site.add_obstacles(furnishings)
        items += [each.item for each in hanger.distractors(posters)]
    else:
        items += hang_distractors(scenario, space, posters)
    lamps = [item.box.mean(0) for item in items if item.glows] or [np.array([0, 0, floor.size[2]])]
    plan = WorldPlan(floor.size, draw_lighting(scenario.light, lamps, light), items, floor=floor.outline)
    return with_boards(plan.seen_from(stance), scenario, hung, seed)


def _is_centred(scenario: Scenario) -> bool:
    """Whether the head is in the middle of a plain, fixed room, where posters go by bands of the walls."""
    robot = scenario.robot
    return not (
        scenario.room.shape not in (None, "rectangle")
        or scenario.room.size != scenario.room.smallest
        or min(scenario.room.smallest[:2]) < 2
        or (robot and (robot.anywhere or any(robot.position or ())))
        or any(target.is_steered for target in scenario.all_targets)
    )


def _shell(scenario: Scenario, floor: Floor, space: FreeSpace, rng: np.random.Generator) -> Iterator[Item]:
    room, height = scenario.room, floor.size[2]

    def surface(label: str, image: Path, size: tuple[float, float], position: Vector, turn: Vector) -> Item:
        model = panel(
            load_texture(image, _SURFACE_SIDE, tiled=True), size[0] + _SEAM, size[1] + _SEAM, tile=1.0
        )
        return Item("shell", label, model, position, turn)

    for wall, image in zip(space.walls, deal(rng, room.walls, len(space.walls)), strict=True):
        yield surface(
            "wall", image, (2 * wall.half_width, height), wall.point(0, height / 2), (0, 0, wall.facing)
        )
    for label, images, z, pitch in (("floor", room.floor, 0, -1), ("ceiling", room.ceiling, height, 1)):
        image = next(deal(rng, images, 1))
        for layer, box in enumerate(floor.rectangles):  # where two overlap, the second lies a hair behind
            (x, y), (depth, width) = box.mean(0).tolist(), np.ptp(box, axis=0).tolist()
            position = x, y, z + pitch * layer * 0.001
            yield surface(label, image, (width, depth), position, (0, pitch * math.pi / 2, 0))


def draw_lighting(
    spec: Light, lamps: list[np.ndarray], rng: np.random.Generator, power: float = 1.0
) -> Lighting:
    """The lamps share `power`, of which one unit lights a room of about 40 m²."""
    powers = rng.uniform(0.4, 1.0, len(lamps))
    warmth = rng.uniform(-spec.tint, spec.tint)
    sources = np.column_stack([lamps, power * powers / powers.sum()])
    tint = (1 + warmth, 1.0, 1 - warmth)
    brightness, unevenness = rng.uniform(*spec.brightness), rng.uniform(*spec.unevenness)
    return Lighting(sources, brightness, unevenness, tint, rng.uniform(*spec.shadows))
