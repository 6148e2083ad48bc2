"""A world and its lighting as drawn from a scenario and a seed, before PyBullet builds it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fovsim.compiled import compiled
from fovsim.head.camera import Vector, gaze_rotation
from fovsim.sim.models.model import Model
from fovsim.sim.models.textures import Texture
from fovsim.sim.pictures.picture import Picture
from fovsim.sim.world.rays import Triangles
from fovsim.sim.world.stance import Stance

GLOW = 1.15


@dataclass(frozen=True, eq=False)
class Lighting:
    sources: np.ndarray
    """Rows of (x, y, z, power); in a room, the powers sum to one."""
    brightness: float
    unevenness: float
    """The share of the light that comes straight from the sources; the rest is ambient."""
    tint: tuple[float, float, float]
    shadows: float = 0.0
    """How deep they are, from none to 1."""

    def at(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """The factor on a texture's colour at each of (n, 3) points: about 1 on a well-lit wall."""
        return light_at(points, normals, self.sources, self.brightness, self.unevenness)


@compiled(inline="always")
def direct_light(sources: np.ndarray, source: int, point: Vector, normal: Vector) -> float:
    x, y, z = sources[source, 0] - point[0], sources[source, 1] - point[1], sources[source, 2] - point[2]
    squared = x * x + y * y + z * z + 1e-3
    facing = (x * normal[0] + y * normal[1] + z * normal[2]) / np.sqrt(squared)
    # Sources are broad, so their light wraps a little round edges and levels off close by.
    return 13.0 * sources[source, 3] * max(0.0, 0.75 * facing + 0.25) / (squared + 5.0)


@compiled(fastmath=True, error_model="numpy")
def light_at(
    points: np.ndarray, normals: np.ndarray, sources: np.ndarray, brightness: float, unevenness: float
) -> np.ndarray:
    light = np.empty(len(points), np.float32)
    for i in range(len(points)):
        direct = 0.0
        point, normal = (
            (points[i, 0], points[i, 1], points[i, 2]),
            (normals[i, 0], normals[i, 1], normals[i, 2]),
        )
        for source in range(len(sources)):
            direct += direct_light(sources, source, point, normal)
        ambient = 0.7 + 0.3 * min(max(points[i, 2], 0.0) / 1.5, 1.0)  # furniture shades the lower room
        mixed = (1 - unevenness) * ambient + unevenness * direct
        light[i] = brightness * np.sqrt(mixed)  # pixel values go about as the root of the light
    return light


EVEN_LIGHT = Lighting(np.array([[0.0, 0, 0, 1]]), brightness=1.0, unevenness=0.0, tint=(1.0, 1.0, 1.0))
CORNER_SIGNS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])
PANEL_OUTLINE = [1, 3, 2, 0]
"""Which of a panel's eight corners run clockwise from its top left."""


@dataclass(frozen=True, eq=False)
class Item:
    """One body. `kind` is "target", "look_alike", "distractor", "occluder", "shell" or "user".

    It may also be a catalogue kind, "scenery" (a piece of the world's mesh) or "mount" (what holds a sign).
    """

    kind: str
    label: str
    model: Model
    position: Vector
    rotation: Vector = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw, as in a URDF."""
    movable: bool = False
    glows: bool = False
    stand: "Item | None" = None
    """The plinth that it must stay on."""
    own_light: bool = False
    """Its texture shows the light that falls on it, as a scan's does."""
    sought: bool = False
    """It is no poster, but counts as a target."""
    leeway: tuple[float, float] | None = None
    """How far a poster can slide along its own y axis, back and forth. None: to a centred wall's ends."""

    @property
    def fixed_light(self) -> float | None:
        """The factor on its texture's colour, if the world's lighting has no say in that."""
        return GLOW if self.glows else 1.0 if self.own_light else None

    def seen_from(self, stance: Stance) -> "Item":
        """From the world's own frame into the head's."""
        (x, y, z), (roll, pitch, yaw) = stance.to_head(self.position).tolist(), self.rotation
        stand = self.stand and self.stand.seen_from(stance)
        return replace(self, position=(x, y, z), rotation=(roll, pitch, yaw - stance.yaw), stand=stand)

    @property
    def corners(self) -> np.ndarray:
        """The eight corners of its own bounding box, in the world."""
        roll, pitch, yaw = self.rotation
        return self.model.bounds[CORNER_SIGNS, (0, 1, 2)] @ gaze_rotation(yaw, -pitch, roll).T + self.position

    @property
    def box(self) -> np.ndarray:
        """Lowest and highest corner along the world's axes."""
        corners = self.corners
        return np.array([corners.min(0), corners.max(0)])


@dataclass(frozen=True, eq=False)
class PicturedSign:
    """A target that the world's picture shows, and so needs no body."""

    label: str
    outline: np.ndarray
    """(4, 3) in the world, clockwise from the top left."""


class Simplified(NamedTuple):
    """What stands for all the scenery in one camera, in the world's own frame."""

    triangles: Triangles
    uv: np.ndarray
    textures: list[Texture]


@dataclass
class WorldPlan:
    """In the head's frame, but for `size` and `floor`, which are in the world's own."""

    size: Vector
    lighting: Lighting
    items: list[Item] = field(default_factory=list)
    picture: Picture | None = None
    """What the cameras see behind the items."""
    pictured: list[PicturedSign] | None = None
    """None if nobody has said what the picture shows."""
    stance: Stance = field(default_factory=Stance)
    floor: np.ndarray | None = None
    """(n, 2): the floor's corners. None for a rectangle of `size` about the origin."""
    simplify: Callable[[np.ndarray, float, np.ndarray], Simplified | None] | None = None
    """For a dense scan, its `Detail.simplified`."""

    @property
    def floor_outline(self) -> np.ndarray:
        rectangle = np.array([[1, -1], [1, 1], [-1, 1], [-1, -1]]) * self.size[:2] / 2
        return rectangle if self.floor is None else self.floor

    @property
    def middle(self) -> np.ndarray:
        """Of the floor's bounding box."""
        x, y = (self.floor_outline.min(0) + self.floor_outline.max(0)) / 2
        return self.stance.to_head((x, y, self.stance.position[2]))

    def seen_from(self, stance: Stance) -> "WorldPlan":
        """For a plan whose items and lamps are still in the world's own frame."""
        if stance == Stance():
            return self
        sources = self.lighting.sources
        sources = np.column_stack([stance.to_head(sources[:, :3]), sources[:, 3]])
        items = [item.seen_from(stance) for item in self.items]
        return replace(self, lighting=replace(self.lighting, sources=sources), items=items, stance=stance)
