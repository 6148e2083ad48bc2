"""A room as the batch's kernels read it: the rasteriser's arrays, the panoramas, and its signs."""

import math
from collections.abc import Mapping

import numpy as np
from numba import carray

from fovsim.compiled import compiled
from fovsim.head import Camera, Pose
from fovsim.sim.batch.heads import Shot
from fovsim.sim.batch.panorama import bake
from fovsim.sim.batch.sectors import sort_by_direction
from fovsim.sim.batch.sharing import pointer
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.sensor import exposure_of
from fovsim.sim.simulation import build_room
from fovsim.sim.world.moving_posters import slid
from fovsim.sim.world.plan import PANEL_OUTLINE, light_at

_OPEN = ("shell", "scenery", "target", "look_alike", "distractor")
_SIGNS = ("target", "look_alike")
# A row of `panels` has a poster's centre, the vectors from there to its right and its lower edge, and the
# line along which it slides. Then come its part's number, its light, and whether it is a sign.
CENTRE, ACROSS, DOWN, ALONG, LEAST, MOST, PART, LIGHT, IS_SIGN, PANEL_SIZE = (
    0,
    3,
    6,
    9,
    12,
    13,
    14,
    15,
    16,
    17,
)
# The rows of `Room.shelf`.
VERTICES, ATTRIBUTES, FACES, RANGES, SPHERES, PARTS, STARTS, MIPMAPS, SURFACES, DIMMING = range(10)
LAYOUTS, FRAMES, PANELS, LAMPS, LIGHTING, LEFT, RIGHT, SHELF_SIZE = range(10, 18)


class Room:
    """`shelf` has the address and shape of each of its arrays, which last as long as it does.

    Posters that slide come first in `panels`, and the signs that stand still after them.
    """

    def __init__(
        self, renderer: RasterRenderer, scenario: Scenario, seed: int, wide: Mapping[str, Camera]
    ) -> None:
        world, self.scenario, self.seed = renderer.world, scenario, seed
        build_room(world, scenario, seed)
        self._scene = scene = renderer.scene  # it holds the textures and the shadows
        slides, lighting, shadows = world.slides, world.plan.lighting, scene.shadows
        bodies = [
            *slides,
            *(body for body in world.bodies if body.item.kind in _SIGNS and body not in slides),
        ]
        self.items = [body.item for body in bodies]
        self.velocities = np.array([slide.velocity for slide in slides.values()])
        self.signs = [row for row, item in enumerate(self.items) if item.kind in _SIGNS]
        self.targets = [row for row, item in enumerate(self.items) if item.kind == "target"]
        motions = scenario.randomise.moving_distractors, scenario.randomise.moving_targets
        self._speeds = np.reshape([motions[body.item.kind in _SIGNS].speed for body in slides], (-1, 2)).T
        parts, panels = [scene.part_of(body) for body in bodies], np.zeros((len(bodies), PANEL_SIZE))
        for row, body, part in zip(panels, bodies, parts, strict=True):
            first, second, _, last = (body.item.corners - body.item.position)[PANEL_OUTLINE]
            slide, light = slides.get(body), scene.attributes[slice(*scene.ranges[part, :2]), 2].mean()
            path = (*slide.direction, slide.least, slide.most) if slide else (0,) * 5
            centre = slide.origin if slide else body.item.position
            row[:] = (
                *centre,
                *(second - first) / 2,
                *(last - first) / 2,
                *path,
                part,
                light,
                body.item.kind in _SIGNS,
            )

        faults, moving = scenario.randomise, parts[: len(slides)]
        error = 2 * faults.focal_error * max(scenario.rig.camera("tele").fov)
        clusters = sort_by_direction(scene, scenario.rig.camera("tele"), error, moving)
        scene.ranges[moving, 3] = scene.ranges[moving, 2]  # the panoramas leave them out
        exposure, is_open = exposure_of(scenario.sensor), np.zeros(scene.body_ids.max() + 2, np.uint8)
        is_open[[-1, *(body.id for body in world.bodies if body.item.kind in _OPEN)]] = (
            255  # −1: a simplified scan
        )

        def draw(camera: Camera, pose: Pose) -> np.ndarray:
            return renderer.draw_marked(camera, pose, exposure, is_open)

        panoramas = [
            bake(wide[name], draw) if name in wide else np.empty((0, 0)) for name in ("left", "right")
        ]
        light = [*np.multiply(lighting.tint, exposure), lighting.brightness, lighting.unevenness, len(slides)]
        self._arrays = (
            *clusters,
            scene.mipmaps,
            *(shadows.surfaces, shadows.dimming, shadows.layouts, shadows.frames, panels),
            *(np.ascontiguousarray(lighting.sources, float), np.array(light, float), *panoramas),
        )
        self.shelf = np.array([(array.ctypes.data, *array.shape, 0, 0)[:4] for array in self._arrays])

    def draw_velocities(self, rng: np.random.Generator) -> np.ndarray:
        least, most = self._speeds
        return rng.uniform(least, most) * (2 * rng.integers(2, size=len(least)) - 1)


def for_camera(scenario: Scenario, tele: Camera) -> Scenario:
    """With generated signs no finer than that camera can show."""
    if (signage := scenario.signage) is None:
        return scenario
    pixels = signage.size * tele.fx / (min(scenario.room.smallest[:2]) / 2)
    detail = max(signage.detail >> max(int(math.log2(signage.detail / pixels)) - 1, 0), 20)
    return scenario.model_copy(update={"signage": signage.model_copy(update={"detail": detail})})


@compiled(inline="always")
def row_of(shelf: np.ndarray, row: int, dtype: type) -> np.ndarray:
    return carray(pointer(shelf[row, 0]), (shelf[row, 1],), dtype)


@compiled(inline="always")
def table_of(shelf: np.ndarray, row: int, dtype: type) -> np.ndarray:
    return carray(pointer(shelf[row, 0]), (shelf[row, 1], shelf[row, 2]), dtype)


@compiled(inline="always")
def block_of(shelf: np.ndarray, row: int, dtype: type) -> np.ndarray:
    return carray(pointer(shelf[row, 0]), (shelf[row, 1], shelf[row, 2], shelf[row, 3]), dtype)


@compiled(inline="always")
def sliding_count(shelf: np.ndarray) -> int:
    return int(row_of(shelf, LIGHTING, np.float64)[5])


@compiled(error_model="numpy")
def travel_of(
    shelf: np.ndarray, index: int, velocities: np.ndarray, time: float
) -> tuple[float, float, float]:
    """How far a panel has slid from its place in `panels`."""
    if index >= sliding_count(shelf):
        return 0.0, 0.0, 0.0
    panel = table_of(shelf, PANELS, np.float64)[index]
    along = slid(panel[LEAST], panel[MOST], velocities[index], time)
    return along * panel[ALONG], along * panel[ALONG + 1], along * panel[ALONG + 2]


@compiled(error_model="numpy")
def relit(shelf: np.ndarray, panel: np.ndarray, travel: tuple[float, float, float]) -> float:
    """The factor by which the light on a panel has changed on its way."""
    points, normals = np.empty((2, 3), np.float32), np.empty((2, 3), np.float32)
    for axis in range(3):
        points[0, axis], points[1, axis] = panel[CENTRE + axis], panel[CENTRE + axis] + travel[axis]
        normals[0, axis] = normals[1, axis] = normal_of(panel)[axis]
    lighting = row_of(shelf, LIGHTING, np.float64)
    light = light_at(points, normals, table_of(shelf, LAMPS, np.float64), lighting[3], lighting[4])
    return light[1] / light[0]


@compiled(error_model="numpy")
def normal_of(panel: np.ndarray) -> tuple[float, float, float]:
    a, d = panel[ACROSS:], panel[DOWN:]
    x, y, z = d[1] * a[2] - d[2] * a[1], d[2] * a[0] - d[0] * a[2], d[0] * a[1] - d[1] * a[0]
    length = np.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


@compiled(error_model="numpy")
def seen_in(shot: Shot, panel: np.ndarray, travel: tuple[float, float, float], seen: np.ndarray) -> None:
    """Fills the rows of `seen` with a panel's centre and its two half sides, in the optical frame."""
    for row in range(3):
        for axis in range(3):
            total = 0.0
            for column in range(3):
                offset = travel[column] - shot.origin[column] if row == 0 else 0.0
                total += (panel[3 * row + column] + offset) * shot.axes[column, axis]
            seen[row, axis] = total * (shot.zoom if axis < 2 else 1.0)
