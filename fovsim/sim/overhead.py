"""The world with its roof off, for people to look into."""

import cv2
import numpy as np

from fovsim.head import Camera, Pose
from fovsim.sim.render.base import Scene
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.world.bullet import World

_CUT = 2.0  # metres above the robot's floor
_SECTION = 1.2
_ALTITUDE = 500.0  # so far up that the picture is true to scale
_PAPER, _INK = (255, 255, 255), (40, 44, 50)


class Roofless(RasterRenderer):
    """Leaves out the lamps, and what a mesh has above head height.

    It is a renderer of its own, so that the head's is left as it was.
    """

    _opened: Scene | None = None

    @property
    def scene(self) -> Scene:
        scene = super().scene
        if scene is not self._opened:
            self._opened = scene
            for (body, _, _), (first, last, start, end) in zip(scene.parts, scene.ranges, strict=True):
                faces = scene.faces[start:end]
                if body.item.kind == "lamp":
                    faces[:] = 0
                elif body.item.kind == "scenery":
                    heights = scene.vertices[first:last, 2]
                    faces[(heights > _CUT)[faces].all(1)] = 0
                    heights.clip(max=_CUT, out=heights)  # or the walls would end in teeth
        return scene


def from_above(world: World, longer_side: int) -> np.ndarray:
    """The floor's bounding box, with the world's own +x to the right and +y up, and with walls inked."""
    plan, renderer = world.plan, Roofless(world)
    per_metre = longer_side / max(plan.size[:2])
    width, height = (max(round(side * per_metre), 4) for side in plan.size[:2])
    camera = Camera(
        *(width, height),
        *(per_metre * _ALTITUDE,) * 2,
        *((width - 1) / 2, (height - 1) / 2),
        position=(plan.middle[0], plan.middle[1], _ALTITUDE),
        rotation=(np.pi / 2 - plan.stance.yaw, -np.pi / 2, 0.0),
    )
    drawn = renderer.render(camera, Pose())
    picture = np.where(np.isinf(drawn.depth[..., None]), np.array(_PAPER, np.uint8), drawn.rgb)
    picture = cv2.convertScaleAbs(picture, alpha=0.65, beta=90)  # paler, so that marks stand out on it
    scene = renderer.scene
    for (body, _, _), (first, last, start, end) in zip(scene.parts, scene.ranges, strict=True):
        vertices, faces = scene.vertices[first:last], scene.faces[start:end]
        above = (vertices[:, 2] > _SECTION)[faces].sum(1)
        if body.item.kind in ("scenery", "shell") and len(cut := faces[(above == 1) | (above == 2)]):
            outlines = np.rint(camera.project(vertices[cut], Pose())).astype(np.int32)
            cv2.polylines(picture, list(outlines), True, _INK, 2)
    return picture
