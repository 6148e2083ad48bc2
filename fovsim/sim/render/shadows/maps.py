"""A map of the shadows on each floor and wall, and how much light each small thing is left with."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.models.model import Part
from fovsim.sim.render.raster.simd import WIDTH
from fovsim.sim.render.shadows import rays
from fovsim.sim.render.shadows.casters import CENTRE, HALF, boxes_of
from fovsim.sim.world.bullet import Body, World
from fovsim.sim.world.plan import PANEL_OUTLINE, Item

_TEXEL = 0.04
_MOST_TEXELS = 256
_SMALL = 0.45  # metres from a thing's middle to its corners
_ON_THE_WALL = 0.06
_LAMP_HALF_SIZE = 0.2  # where no glowing body says otherwise
_DECIMALS = 3  # of a metre: a smaller move leaves the shadows as they are


class ShadowMap:
    """Each of `texels` packs four bytes: its own factor on the light, and those right of it and below it."""

    def __init__(self, surface: Item) -> None:
        first, second, _, last = surface.corners[PANEL_OUTLINE]
        sides = np.array([second - first, last - first])
        lengths = np.sqrt(np.square(sides).sum(1, keepdims=True))
        self.columns, self.rows = (min(math.ceil(side / _TEXEL), _MOST_TEXELS) for side in lengths[:, 0])
        steps, (across, down) = sides / [[self.columns], [self.rows]], sides / lengths
        self._axes = np.array(
            [across, down, down[[1, 2, 0]] * across[[2, 0, 1]] - down[[2, 0, 1]] * across[[1, 2, 0]]]
        )
        self.frame = np.vstack([first + steps.sum(0) / 2 + 0.003 * self._axes[2], steps, self._axes[2]])
        inverse = np.linalg.inv(self.frame[1:].T)
        self.to_map = np.column_stack([inverse, -inverse @ self.frame[0]])
        self.texels = np.empty((self.rows, self.columns, 4), np.uint8)

    def cast(self, boxes: np.ndarray, lamps: "_Lamps") -> None:
        shape = self.rows, math.ceil(self.columns / WIDTH) * WIDTH
        blocked, left = np.zeros(shape, np.int32), np.empty(shape, np.float32)
        ends = lamps.ends(self._axes).reshape(-1, 3, rays.PATTERN, rays.PATTERN).swapaxes(1, 2)
        rays.block(boxes, self.frame, self.to_map, lamps.boxes, np.tile(ends, WIDTH // rays.PATTERN), blocked)
        rays.light_left(blocked, self.frame, lamps.sources, lamps.unevenness, left)
        # Five taps keep it centred, and weigh the pattern's four columns and rows alike.
        taps = np.array([1, 2, 2, 2, 1]) / 8
        left = cv2.sepFilter2D(left[:, : self.columns], -1, taps, taps, borderType=cv2.BORDER_REFLECT_101)
        factors = cv2.convertScaleAbs(np.sqrt(left), alpha=255 * lamps.depth, beta=255 * (1 - lamps.depth))
        padded = cv2.copyMakeBorder(factors, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
        cv2.merge([padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]], self.texels)

    def at(self, points: np.ndarray) -> np.ndarray:
        places = points @ self.to_map[:2, :3].T + self.to_map[:2, 3]
        x, y = places.clip(0, (self.columns - 1, self.rows - 1)).T
        (a, b, c, d), across, down = self.texels[y.astype(int), x.astype(int)].T / 255, x % 1, y % 1
        return (a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down


class _Lamps:
    def __init__(self, world: World) -> None:
        lighting = world.plan.lighting
        self.unevenness, self.depth = float(lighting.unevenness), lighting.shadows
        self.sources = lighting.sources[np.argsort(-lighting.sources[:, 3])[: rays.MAX_LAMPS]]
        self.boxes = np.tile(
            np.vstack([np.zeros(3), np.eye(3), [_LAMP_HALF_SIZE] * 2 + [0]]), (len(self.sources), 1, 1)
        )
        self.boxes[:, CENTRE] = self.sources[:, :3]
        for low, high in (item.box for item in world.plan.items if item.glows):
            holds = ((low <= self.sources[:, :3]) & (self.sources[:, :3] <= high)).all(1)
            self.boxes[holds, HALF] = 0.4 * (high - low)
        self._samples = rays.lamp_samples(self.boxes[:, CENTRE], self.boxes[:, HALF])

    def ends(self, axes: np.ndarray) -> np.ndarray:
        return np.concatenate([self._samples, rays.ambient_samples(axes)[None]], dtype=np.float32)


class Shadows:
    """`surfaces[i]` is the map that shades `parts[i]`: its own, or that of the wall on which it hangs flat.

    A part that has −1 there is shaded as a whole, by `dimming[i]`. `layouts` are each map's memory address,
    columns and rows.
    """

    def __init__(self, world: World, parts: Sequence[tuple[Body, Part, int]]) -> None:
        self.surfaces, self.dimming = np.full(len(parts), -1), np.ones(len(parts), np.float32)
        items = [body.item for body, _, _ in parts]
        surfaces = [
            item for item in items if item.kind == "shell" and item.label != "ceiling" and _is_flat(item)
        ]
        self.maps = [ShadowMap(item) for item in surfaces] if world.plan.lighting.shadows else []
        self.frames = np.reshape([each.frame for each in self.maps], (-1, 4, 3)).astype(float)
        self.layouts = np.array([(m.texels.ctypes.data, m.columns, m.rows) for m in self.maps], int).reshape(
            -1, 3
        )
        if not self.maps:
            return
        self._lamps = _Lamps(world)
        self._to_maps = np.array([each.to_map for each in self.maps])
        self._is_flat = np.array([_is_flat(item) for item in items])
        self._is_lit = np.array([not item.glows for item in items])
        casts = {
            body
            for body, _, _ in parts
            if body.item in surfaces or not (body.item.glows or _is_flat(body.item))
        }
        nothing = np.empty((0, 5, 3))
        boxes = [
            each
            for body in world.bodies
            for each in (boxes_of(world, body) if body in casts else [nothing] * len(body.links))
        ]
        self._boxes = np.concatenate(boxes)
        self._owners = np.repeat(np.arange(len(parts)), [len(each) for each in boxes])
        self._cast_with = nothing

    def pin(self, index: int, part: Part, vertices: np.ndarray) -> None:
        """Follows a part that has moved."""
        if self.maps and self._is_flat[index] and not part.glow:
            self.surfaces[index] = _surface_under(vertices, self._to_maps, self.layouts)

    def cast(self, placements: np.ndarray, spheres: np.ndarray) -> None:
        """`placements` are (parts, 4, 3): where each link is, and its three axes."""
        if not self.maps:
            return
        placed = placements[self._owners]
        boxes = self._boxes.copy()
        boxes[:, :HALF] = boxes[:, :HALF] @ placed[:, 1:]
        boxes[:, CENTRE] += placed[:, 0]
        boxes[:, :HALF] = boxes[:, :HALF].round(_DECIMALS)
        if np.array_equal(boxes, self._cast_with):
            return
        self._cast_with, lamps = boxes, self._lamps
        for each in self.maps:
            each.cast(boxes, lamps)
        small = self._is_lit & ~self._is_flat & (spheres[:, 3] < _SMALL)
        points = spheres[small, :3].round(_DECIMALS)
        left = rays.light_left_at(points, boxes, lamps.sources, lamps.unevenness, lamps.ends(np.eye(3)))
        self.dimming[small] = 1 + lamps.depth * (np.sqrt(left) - 1)

    def at(self, index: int, points: np.ndarray) -> np.ndarray | float:
        """The factor on the light at (n, 3) points of a part."""
        surface = self.surfaces[index]
        return float(self.dimming[index]) if surface < 0 else self.maps[surface].at(points)


def _is_flat(item: Item) -> bool:
    model = item.model
    return model.urdf is None and len(model.parts) == 1 and item.kind != "scenery" and not item.glows


@compiled(error_model="numpy")
def _surface_under(vertices: np.ndarray, to_maps: np.ndarray, layouts: np.ndarray) -> int:
    """The map on which all of a flat part lies, or −1."""
    for surface in range(len(to_maps)):
        lies_on = True
        for point in (vertices[0], vertices[-1]):
            for axis in range(3):
                row = to_maps[surface, axis]
                place = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]
                lies_on &= (
                    abs(place) < _ON_THE_WALL if axis == 2 else -1 <= place <= layouts[surface, axis + 1]
                )
        if lies_on:
            return surface
    return -1
