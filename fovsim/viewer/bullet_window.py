"""PyBullet's own window, on a copy of the room.

It has a process of its own, because PyBullet ends the process when it finds no screen, and because the
episode must not depend on whether anyone watches.
"""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from fovsim.head import Pose, Rig
from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import build_room
from fovsim.sim.world.bullet import World
from fovsim.viewer.shapes import FIELD_COLOURS, WIDE_REACH, field_edges

_PATIENCE_SECONDS = 120
_TEXTURE_SIDE = 512
_BASE, _PLATFORM = 0, 2


class BulletWindow:
    """Closing the window on the screen is harmless: what is sent afterwards is dropped."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        if self._has_answered():
            return
        self.close()
        display = os.environ.get("DISPLAY") or "not set"
        raise InputError(
            f"PyBullet cannot open its window (DISPLAY is {display}). "
            "It needs a screen with OpenGL 3. Leave out --gui to use the page alone."
        )

    def show_room(self, scenario: Scenario, seed: int) -> None:
        """Returns once it is on the screen, which takes seconds."""
        self._send("room", scenario, seed)
        self._has_answered()

    def show_head(self, pose: Pose, time: float) -> None:
        self._send("head", pose, time)

    def close(self) -> None:
        self._pipe.close()
        self._process.terminate()
        self._process.join()

    def _has_answered(self) -> bool:
        with suppress(EOFError, OSError):
            return self._pipe.poll(_PATIENCE_SECONDS) and self._pipe.recv()
        return False

    def _send(self, *message: Any) -> None:
        with suppress(OSError):
            self._pipe.send(message)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent closes it
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
    with Path(os.devnull).open("wb") as nowhere:  # PyBullet's threads print as they please
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    mirror = Mirror(World(visuals=True, window=True))
    pipe.send(True)
    try:
        while True:
            name, *arguments = pipe.recv()
            if name == "room":
                mirror.build(*arguments)
                pipe.send(True)
            elif not pipe.poll():  # a slow screen skips to the latest pose
                mirror.pose(*arguments)
    except (EOFError, ConnectionError):
        return
    except Exception:
        if mirror.world.client.isConnected():  # or else the window was closed
            raise


class Mirror:
    """A seed fixes the room, so this builds the same one from the scenario."""

    def __init__(self, world: World) -> None:
        self.world, self._client = world, world.client
        for feature in ("GUI", "SHADOWS", "MOUSE_PICKING", "TINY_RENDERER"):
            self._client.configureDebugVisualizer(getattr(self._client, f"COV_ENABLE_{feature}"), 0)

    def build(self, scenario: Scenario, seed: int) -> None:
        client = self._client
        client.configureDebugVisualizer(client.COV_ENABLE_RENDERING, 0)
        build_room(self.world, scenario, seed)
        self._time = 0.0
        self._paint_panels()
        self._add_head(scenario.rig)
        client.resetDebugVisualizerCamera(0.45 * min(self.world.plan.size[:2]), -70, -18, scenario.rig.pivot)
        client.configureDebugVisualizer(client.COV_ENABLE_RENDERING, 1)

    def pose(self, pose: Pose, time: float) -> None:
        self.world.advance(time - self._time)
        self._time = time
        self.world.pose_robot(pose)

    def _paint_panels(self) -> None:
        """Walls and posters have no file that names their texture."""
        with TemporaryDirectory() as folder:
            for body in self.world.bodies:
                if body.item.model.urdf is None:
                    texture = body.item.model.parts[0].texture
                    level = ((max(texture.width, texture.height) - 1) // _TEXTURE_SIDE).bit_length()
                    path = Path(folder, f"{body.id}.bmp")
                    path.write_bytes(cv2.imencode(".bmp", texture.image(level)[..., ::-1])[1])
                    paint = {
                        "textureUniqueId": self._client.loadTexture(str(path)),
                        "specularColor": (0, 0, 0),
                    }
                    self._client.changeVisualShape(body.id, -1, rgbaColor=(1, 1, 1, 1), **paint)

    def _add_head(self, rig: Rig) -> None:
        """The world's own is invisible, since the cameras are inside it."""
        client, world = self._client, self.world
        client.removeBody(world.robot)
        world.robot = client.loadURDF(str(ASSETS / "head" / "head.urdf"), rig.pivot, useFixedBase=True)
        for name, reach in (("left", WIDE_REACH), ("tele", max(world.plan.size))):
            colour = np.divide(FIELD_COLOURS[name], 255)
            link = _BASE if rig.camera(name).fixed else _PLATFORM
            for edge in field_edges(rig.camera(name), Pose(), reach) - rig.pivot:
                client.addUserDebugLine(
                    *edge, colour, 2, parentObjectUniqueId=world.robot, parentLinkIndex=link
                )
