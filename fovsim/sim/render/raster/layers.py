"""What the rasteriser is given for one camera: the scene, or its bodies and then a simplified scan."""

import math
from dataclasses import dataclass

import numpy as np

from fovsim.head import Camera
from fovsim.sim.render.base import Scene

_FOCALS = (360, 720, 1440)  # in pixels; a longer lens sees few pieces, and gets all their detail
_STEP = 0.2
_SWAY = 0.2  # metres from the head's pivot, within which cameras share a simplified scan


@dataclass(frozen=True, eq=False)
class Layers:
    geometries: list[tuple[np.ndarray, ...]]
    """Each has vertices, attributes, faces, ranges and spheres. `mipmaps` runs through all their parts."""
    mipmaps: np.ndarray
    largest_part: int
    simplified_parts: int = 0

    @classmethod
    def whole(cls, scene: Scene) -> "Layers":
        geometry = scene.vertices, scene.attributes, scene.faces, scene.ranges, scene.spheres
        return cls([geometry], scene.mipmaps, scene.largest_part)

    def extended(self, values: np.ndarray, filling: int) -> np.ndarray:
        """From a value for each of the scene's parts."""
        if not self.simplified_parts:
            return values
        return np.concatenate([values, np.full(self.simplified_parts, filling, values.dtype)])


class LayersByLens:
    """The head only turns on the spot, so the detail is settled once for each class of lens."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._known: dict[tuple[float, ...], Layers] = {}

    def for_camera(self, camera: Camera) -> Layers:
        world, longest = self.scene.world, max(camera.fx, camera.fy)
        if world.plan.simplify is None or world.shared or longest > _FOCALS[-1]:
            return Layers.whole(self.scene)
        focal = next(each for each in _FOCALS if each >= longest)
        key = focal, camera.pivot_height, _SWAY * (math.hypot(*camera.position) // _SWAY + 1)
        if key not in self._known:
            self._known[key] = self._simplified(*key)
        return self._known[key]

    def _spared(self, is_scenery: np.ndarray) -> np.ndarray:
        """Spheres round every place of every other body. A flattened wall could swallow a sign on it."""
        scene, spheres = self.scene, [self.scene.spheres[~is_scenery]]
        for body, path in scene.world.slide_paths(_STEP).items():
            radius = scene.spheres[scene.body_ids == body.id, 3].max() + _STEP / 2
            spheres.append(np.column_stack([path, np.full(len(path), radius)]))
        spared = np.vstack(spheres)
        spared[:, :3] = scene.world.plan.stance.to_world(spared[:, :3])
        return spared

    def _simplified(self, focal: float, height: float, sway: float) -> Layers:
        scene, plan = self.scene, self.scene.world.plan
        assert plan.simplify is not None
        is_scenery = np.array([body.item.kind == "scenery" for body, _, _ in scene.parts])
        spared = self._spared(is_scenery)
        scan = plan.simplify(np.array([*plan.stance.to_world((0, 0, height)), sway]), focal, spared)
        if scan is None:
            return Layers.whole(scene)
        vertices, faces, ranges, spheres = scan.triangles
        vertices = np.ascontiguousarray(plan.stance.to_head(vertices), np.float32)
        spheres[:, :3] = plan.stance.to_head(spheres[:, :3])
        attributes = np.column_stack([scan.uv, np.ones(len(vertices), np.float32)])
        bodies = scene.ranges * ~is_scenery[:, None]
        geometries: list[tuple[np.ndarray, ...]] = [
            (scene.vertices, scene.attributes, scene.faces, bodies, scene.spheres),
            (vertices, attributes, faces, ranges, spheres),
        ]
        mipmaps = np.stack([*scene.mipmaps, *(texture.levels for texture in scan.textures)])
        largest = max(scene.largest_part, int((ranges[:, 1] - ranges[:, 0]).max()))
        return Layers(geometries, mipmaps, largest, len(ranges))
