"""The room in PyBullet, which owns every body's pose."""

import ctypes
import os
import sys
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.head import Pose, Rig
from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.world.moving_posters import Slide
from fovsim.sim.world.plan import Item, WorldPlan
from fovsim.sim.world.scenery import Scenery

_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


@contextmanager
def silenced() -> Iterator[None]:
    """PyBullet prints banners and warnings from C, which would spoil `--json` and progress bars."""
    _C_LIBRARY.fflush(None)
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with Path(os.devnull).open("wb") as nowhere:
            for descriptor in saved:
                os.dup2(nowhere.fileno(), descriptor)
        yield
    finally:
        _C_LIBRARY.fflush(None)
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def connect(window: bool = False) -> Any:
    """A client of its own, so that worlds in one process never meet. It disconnects when dropped.

    With `window`, PyBullet ends the whole process if it cannot open one.
    """
    with silenced():
        import pybullet
        from pybullet_utils.bullet_client import BulletClient

        return BulletClient(pybullet.GUI if window else pybullet.DIRECT)


TIME_STEP = 1 / 120
_STEPS_PER_CHECK = 6
_MAX_SETTLING_SECONDS = 5.0
_REST_SPEED, _REST_SPIN = 0.005, 0.1
_SHELL_THICKNESS = 1.0
LinkPose = tuple[tuple[float, ...], tuple[float, ...]]


@dataclass(frozen=True, eq=False)
class Body:
    id: int
    item: Item
    links: tuple[int, ...]
    """The link index of each of the model's parts."""


def _disconnect(client: Any) -> None:
    if client.isConnected():
        client.disconnect()


class World:
    """One room at a time. While everything rests, time passes without stepping the physics.

    `visuals` also gives PyBullet the meshes and textures, which only its own camera and `window` need.
    """

    def __init__(self, visuals: bool = False, window: bool = False) -> None:
        self.visuals = visuals
        self.client = connect(window)
        # Also runs early in the exit, since the client's own, later clean-up can print an error.
        self.close = weakref.finalize(self, _disconnect, self.client)
        # Looked up once: that costs more than the calls, which come several times a frame.
        self._put, self._as_quaternion = (
            self.client.resetBasePositionAndOrientation,
            self.client.getQuaternionFromEuler,
        )
        self.bodies: list[Body] = []
        self._slides: list[tuple[Body, Slide]] = []
        self._scenery = Scenery(self.client, [])
        self.shared = False
        self.revision = 0
        """Changes whenever a body may have moved, other than by sliding."""
        self.slid_to = 0.0
        """The time whose places the sliding posters now have."""

    @property
    def physics(self) -> Any:
        """The PyBullet client, for callers who move bodies. From now on physics runs with the clock."""
        self.shared = True
        self._scenery.make_solid()
        return self.client

    @property
    def sliding(self) -> list[Body]:
        """The posters that move with the clock."""
        return [body for body, _ in self._slides]

    @property
    def slides(self) -> dict[Body, Slide]:
        return dict(self._slides)

    def slide_paths(self, step: float) -> dict[Body, np.ndarray]:
        """Places all along the way of each sliding poster."""
        return {body: slide.path(step) for body, slide in self._slides}

    def slid_positions(self) -> dict[Body, tuple[float, ...]]:
        """Sooner than PyBullet would give them."""
        return {body: slide.position(self.slid_to) for body, slide in self._slides}

    def build(self, plan: WorldPlan, rig: Rig, slides: Iterable[tuple[int, Slide]] = ()) -> None:
        """Starts from nothing, so that no earlier room can affect this one. `slides` go by item index."""
        client = self.client
        client.resetSimulation()
        client.setGravity(0, 0, -9.81)
        client.setPhysicsEngineParameter(fixedTimeStep=TIME_STEP, deterministicOverlappingPairs=1)
        self.plan, self._unstepped, slides = plan, 0.0, list(slides)
        with silenced():
            self.bodies = [self._add(item) for item in plan.items]
            self.robot = client.loadURDF(
                str(ASSETS / "head" / "head.urdf"),
                (0, 0, rig.height),
                useFixedBase=True,
                flags=client.URDF_IGNORE_VISUAL_SHAPES,  # the cameras are inside it
            )
        if self.visuals:  # or PyBullet's camera would draw the collision shapes instead
            for link in range(client.getNumJoints(self.robot)):
                client.changeVisualShape(self.robot, link, rgbaColor=(0, 0, 0, 0))
        self._scenery = Scenery(client, plan.items)
        self._scenery.make_solid(None if self.shared else [item for item in plan.items if item.movable])
        self.pose_robot(Pose())
        self._time, self._slides = 0.0, [(self.bodies[index], slide) for index, slide in slides]
        self._slide_to(0.0)
        self.settle()
        if fallen := [body.item for body in self.bodies if self._leaves_stand(body)]:
            for item in fallen:
                warn_once(
                    f"'{item.label}' would not stay on its stand, so it is held as by 'support: fixed'."
                )
            held = [replace(item, movable=False) if item in fallen else item for item in plan.items]
            self.build(replace(plan, items=held), rig, slides)

    def pose_robot(self, pose: Pose) -> None:
        angles = [pose.yaw, pose.pan, pose.tilt]
        for joint, angle in enumerate(angles):
            self.client.resetJointState(self.robot, joint, angle)

    def settle(self) -> None:
        """Steps until everything rests, off the clock."""
        movable = [body.id for body in self.bodies if body.item.movable]
        for _ in range(round(_MAX_SETTLING_SECONDS / TIME_STEP / _STEPS_PER_CHECK) if movable else 0):
            self._step(_STEPS_PER_CHECK)
            if self._rest(movable):
                break
        self.revision += 1

    def advance(self, seconds: float) -> None:
        self._time += seconds
        self._slide_to(self._time)
        if self.shared:
            steps, self._unstepped = divmod(self._unstepped + seconds, TIME_STEP)
            self._step(int(steps))

    @contextmanager
    def rewound(self, time: float) -> Iterator[None]:
        """Within the block, sliding posters are where they were at that time."""
        self._slide_to(time)
        try:
            yield
        finally:
            self._slide_to(self._time)

    def link_pose(self, body: int, link: int = -1) -> LinkPose:
        """Position and quaternion of the link's own frame; PyBullet reports its centre of mass."""
        client = self.client
        if link >= 0:
            return client.getLinkState(body, link, computeForwardKinematics=True)[4:6]
        to_link = client.invertTransform(*client.getDynamicsInfo(body, -1)[3:5])
        return client.multiplyTransforms(*client.getBasePositionAndOrientation(body), *to_link)

    def _rest(self, bodies: list[int]) -> bool:
        speeds = np.linalg.norm([self.client.getBaseVelocity(body) for body in bodies], axis=2)
        return bool((speeds < (_REST_SPEED, _REST_SPIN)).all())

    def _leaves_stand(self, body: Body) -> bool:
        """Whether it has rolled, toppled or sunk from its place on a plinth, or still may."""
        item = body.item
        if not (item.stand and item.movable):
            return False
        (x, y, z), orientation = self.link_pose(body.id)
        now = replace(item, position=(x, y, z), rotation=self.client.getEulerFromQuaternion(orientation))
        centre, (low, high) = now.corners.mean(0), item.stand.box
        is_above = (low[:2] < centre[:2]).all() and (centre[:2] < high[:2]).all() and centre[2] >= high[2]
        return not (is_above and self._rest([body.id]))

    def _slide_to(self, time: float) -> None:
        self.slid_to = time
        for body, slide in self._slides:
            self._put(body.id, slide.position(time), self._as_quaternion(body.item.rotation))

    def _step(self, steps: int) -> None:
        step = self.client.stepSimulation
        for _ in range(steps):
            step()

    def _add(self, item: Item) -> Body:
        client, model = self.client, item.model
        orientation = client.getQuaternionFromEuler(item.rotation)
        if model.urdf is None:
            return Body(self._add_panel(item, orientation), item, (-1,))
        flags = client.URDF_ENABLE_SLEEPING | (0 if self.visuals else client.URDF_IGNORE_VISUAL_SHAPES)
        try:
            body = client.loadURDF(
                str(model.urdf),
                item.position,
                orientation,
                useFixedBase=not item.movable,
                flags=flags,
                globalScaling=model.scale,
            )
        except client.error:
            raise InputError(f"{model.urdf}: PyBullet cannot load it. Check its links and joints.") from None
        links = {
            client.getJointInfo(body, link)[12].decode(): link for link in range(client.getNumJoints(body))
        }
        return Body(body, item, tuple(links.get(part.link, -1) for part in model.parts))

    def _add_panel(self, item: Item, orientation: tuple[float, ...]) -> int:
        client, (part,) = self.client, item.model.parts
        collision = visual = -1
        if item.kind == "shell":
            half = (_SHELL_THICKNESS / 2, *item.model.bounds[1, 1:])
            behind = (-_SHELL_THICKNESS / 2, 0, 0)
            collision = client.createCollisionShape(
                client.GEOM_BOX, halfExtents=half, collisionFramePosition=behind
            )
        if self.visuals:
            visual = client.createVisualShape(
                client.GEOM_MESH,
                vertices=part.vertices.tolist(),
                indices=part.faces.ravel().tolist(),
                normals=part.normals.tolist(),
                uvs=(part.uv * (1, -1) + (0, np.ceil(part.uv[:, 1].max()))).tolist(),
            )
        return client.createMultiBody(0, collision, visual, item.position, orientation)
