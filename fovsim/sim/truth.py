"""What is really in the room. Only referees and the making of training sets read this."""

from typing import Any

import numpy as np

from fovsim.head import Camera, Frame, Pose, Rig
from fovsim.head.camera import bearing, gaze_rotation
from fovsim.sim.models.model import Model
from fovsim.sim.pictures.picture import Picture
from fovsim.sim.render.base import Renderer
from fovsim.sim.sensor import lens_for
from fovsim.sim.sight import why_out_of_sight
from fovsim.sim.world.bullet import Body
from fovsim.sim.world.plan import CORNER_SIGNS, PANEL_OUTLINE, Item, WorldPlan
from fovsim.sim.world.rays import Triangles
from fovsim.sim.world.stance import Stance

_COARSENING = 4
_POSTERS = ("target", "look_alike", "distractor")
_FIRST_PICTURED_ID = 1_000_000  # above any of PyBullet's


class GroundTruth:
    """Points are in the head's frame. `stance.to_world` gives them in the world's own."""

    head: Any = None
    """The simulated head, which knows where its cameras really pointed."""

    def __init__(self, renderer: Renderer, rig: Rig) -> None:
        self._renderer, self.world, self._rig = renderer, renderer.world, rig
        self._pictured: dict[Body, np.ndarray] = {}
        self._pictured_in: WorldPlan | None = None

    @property
    def room_size(self) -> tuple[float, float, float]:
        return self.world.plan.size

    @property
    def stance(self) -> Stance:
        return self.world.plan.stance

    @property
    def picture(self) -> Picture | None:
        """The photograph or panorama, if the world is one."""
        return self.world.plan.picture

    @property
    def knows_targets(self) -> bool:
        """False in a picture whose signs no scenario has stated."""
        return self.picture is None or self.world.plan.pictured is not None

    def bodies(self, *kinds: str) -> list[Body]:
        """Those of these kinds, or all. A sign in the world's picture counts as a body."""
        return [
            body
            for body in (*self.world.bodies, *self._pictured_signs())
            if not kinds or body.item.kind in kinds
        ]

    def targets(self) -> list[Body]:
        """The posters and the objects that a search for signs is to find."""
        return [body for body in self.bodies() if body.item.kind == "target" or body.item.sought]

    def out_of_sight(self, bodies: list[Body]) -> dict[Body, str]:
        """Those that the head cannot find from its place, each with the reason.

        The boards of `hidden` are there to be coped with, and what a picture shows is in sight.
        """
        if not (real := [body for body in bodies if body not in self._pictured_signs()]):
            return {}
        scene = self._renderer.scene
        whole = Triangles(scene.vertices, scene.faces, scene.ranges, scene.spheres)
        solid = ~np.isin(scene.body_ids, [body.id for body in self.bodies("occluder")])
        reasons = {}
        for body in real:
            own = scene.body_ids == body.id
            reasons[body] = why_out_of_sight(
                self._rig, self.outline(body), whole.only(own), whole.only(solid & ~own)
            )
        return {body: reason for body, reason in reasons.items() if reason}

    def corners(self, body: Body) -> np.ndarray:
        """The (8, 3) corners of its bounding box, where it is now."""
        if (outline := self._pictured_signs().get(body)) is not None:
            return np.tile(outline[np.argsort(PANEL_OUTLINE)], (2, 1))
        position, orientation = self.world.link_pose(body.id)
        rotation = np.reshape(self.world.client.getMatrixFromQuaternion(orientation), (3, 3))
        return body.item.model.bounds[CORNER_SIGNS, (0, 1, 2)] @ rotation.T + position

    def outline(self, poster: Body) -> np.ndarray:
        """(4, 3), clockwise from its top left. An object's is a rectangle that frames it for the head."""
        corners, eye = self.corners(poster), self._rig.pivot
        if poster.item.kind in _POSTERS:
            return corners[PANEL_OUTLINE]
        distance = np.linalg.norm(corners.mean(0) - eye)
        axes = gaze_rotation(*bearing(corners.mean(0) - eye))
        local = (corners - eye) @ axes
        framed = local * distance / local[:, :1].clip(0.05)
        (_, right, bottom), (_, left, top) = framed.min(0), framed.max(0)
        rectangle = [
            (distance, *corner) for corner in ((left, top), (right, top), (right, bottom), (left, bottom))
        ]
        return eye + np.array(rectangle) @ axes.T

    def centre(self, body: Body) -> np.ndarray:
        return self.corners(body).mean(0)

    def as_it_was(self, frame: Frame) -> Frame:
        """With its true camera and pose, where the head's faults make them differ from the believed ones."""
        return (self.head and self.head.as_it_was(frame)) or frame

    def posters_by_angle(self, frame: Frame, point: np.ndarray) -> list[tuple[float, Body]]:
        """Every poster and sought object, nearest first, with the angle by which a line of sight misses it.

        The line is the one on which the frame showed the point, whatever the head believed of its cameras.
        """
        seen = self.as_it_was(frame)
        believed_axes, believed_origin = frame.camera.placement(frame.pose)
        axes, origin = seen.camera.placement(seen.pose)
        pixel = frame.camera.matrix @ believed_axes.T @ (point - believed_origin)
        sight = axes @ np.linalg.solve(seen.camera.matrix, pixel)
        sight /= np.linalg.norm(sight)
        with self.world.rewound(frame.time):
            angles = [
                (float(angle_outside(self.outline(b) - origin, sight)), b)
                for b in self.bodies()
                if b.item.kind in _POSTERS or b.item.sought
            ]
        return sorted(angles, key=lambda entry: entry[0])

    def ids(self, camera: Camera, pose: Pose) -> np.ndarray:
        """The body id at each pixel of a camera's picture, distortion included."""
        return lens_for(camera).labels(lambda pinhole: self._pinhole_ids(pinhole, pose))

    def picture_from(self, pinhole: Camera, pose: Pose) -> np.ndarray:
        """RGB, drawn without the head or its sensor."""
        return self._renderer.render(pinhole, pose).rgb

    def _pinhole_ids(self, camera: Camera, pose: Pose) -> np.ndarray:
        ids = self._renderer.render(camera, pose).ids
        if signs := self._pictured_signs():
            origin, unhidden = camera.placement(pose)[1], ids < 0
            rays = camera.back_project(np.argwhere(unhidden)[:, ::-1], 1.0, pose) - origin
            shown = ids[unhidden]
            for body, outline in signs.items():
                shown[angle_outside(outline - origin, rays) <= 0] = body.id
            ids[unhidden] = shown
        return ids

    def poster_shares(self, frame: Frame, posters: list[Body]) -> list[tuple[float, float]]:
        """For each poster, the share of it that the frame shows, and the share of the frame that it fills."""
        width, height = frame.camera.size
        camera = frame.camera.resized(width // _COARSENING, height // _COARSENING)
        ids = self.ids(camera, frame.pose)
        shares = []
        for poster in posters:
            seen = int(np.count_nonzero(ids == poster.id))
            whole = self._projected_area(poster, camera, frame.pose) if seen else 1.0
            shares.append((seen / whole, seen / ids.size))
        return shares

    def _projected_area(self, poster: Body, camera: Camera, pose: Pose) -> float:
        x, y = camera.ideal.project(self.outline(poster), pose).T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)

    def _pictured_signs(self) -> dict[Body, np.ndarray]:
        """Each with its outline."""
        if self._pictured_in is not self.world.plan:
            self._pictured_in, self._pictured = self.world.plan, {}
            for number, sign in enumerate(self.world.plan.pictured or (), _FIRST_PICTURED_ID):
                centre = sign.outline.mean(0)
                bounds = np.array([sign.outline.min(0), sign.outline.max(0)]) - centre
                item = Item("target", sign.label, Model((), bounds), tuple(centre))
                self._pictured[Body(number, item, ())] = sign.outline
        return self._pictured


def angle_outside(outline: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Radians by which unit directions pass outside an edge of a clockwise outline; negative inside it.

    The outline's (4, 3) corners count from where the directions start.
    """
    outwards = np.cross(np.roll(outline, -1, 0), outline)
    outwards /= np.linalg.norm(outwards, axis=1, keepdims=True)
    angles = np.arcsin((directions @ outwards.T).max(-1).clip(-1, 1))
    return np.where(directions @ outline.mean(0) > 0, angles, np.pi)
