"""The viewer's loop. One thread owns the env, so Ctrl-C reaches it and requests never overlap."""

import math
import queue
import socket
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import viser

from fovsim.head import Pose
from fovsim.head.camera import bearing
from fovsim.inputs.errors import HeadError, InputError
from fovsim.viewer import camera_panels, shapes
from fovsim.viewer.bullet_window import BulletWindow
from fovsim.viewer.choices import Choice, Menu
from fovsim.viewer.panels import Controls, Panels, html
from fovsim.viewer.scene import RoomScene
from fovsim.viewer.server import PrivateServer
from fovsim.viewer.session import Session

_FRAME_SECONDS, _SWEEP_SECONDS, _NAMING_SECONDS = 1 / 30, 0.25, 0.12
_IDLE_SECONDS = 0.5  # Windows delivers Ctrl-C only between waits


class _CancelledError(Exception):
    """Someone has pressed Cancel, or chosen something else, during training."""


class Viewer:
    """`open` the first choice, `take_turn` until interrupted, and then `close`."""

    def __init__(
        self, menu: Menu, listener: socket.socket, host: str, window: BulletWindow | None = None
    ) -> None:
        self._menu, self._choice, self._window = menu, menu.first, window
        self._requests: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
        self._gives_up = threading.Event()
        self._opening: Choice | None = None
        self._server = server = PrivateServer(listener, host, lambda query: self.post("look", query))
        self.address = server.address
        self._controls, self._panels = Controls(server.gui, menu, self.post), Panels(server.gui)
        server.scene.configure_default_lights(enabled=False, cast_shadow=False)
        server.scene.configure_environment_map(None)

        async def clicked(click: viser.SceneClickEvent) -> None:
            self.post("point", click.ray_origin, click.ray_direction)

        server.scene.on_click()(clicked)  # type: ignore[arg-type]
        self.session: Session | None = None
        self._scene: RoomScene | None = None
        self._is_playing = False
        self._pose = self._sweep_from = self._sweep_to = Pose()
        self._sweep_start = self._last_step = -math.inf

    def post(self, *request: Any) -> None:
        """From any thread."""
        wants_another = request[0] == "choose" and bool(request[1].keys() - {"seed"})
        if self._opening and (request[0] == "cancel" or wants_another):
            self._gives_up.set()
        if not self._opening or request[0] == "choose":  # a click on the old episode is not for the new
            self._requests.put(request)

    def open(self, choice: Choice | None = None) -> None:
        """A simulated episode stays on the page until the next is ready, and for good if that fails."""
        choice, self._is_playing = choice or self._choice, False
        if self._menu.options.get("head") is not None:  # a real head can be opened only once
            self._close_session()
        self._gives_up.clear()
        self._opening = choice
        try:
            self._show_status("Getting ready. A first run compiles its kernels.", state="busy")
            session = self._menu.open(choice, self._progress)
        finally:
            self._opening = None
        try:
            self._close_session()
        finally:
            self.session, self._choice = session, choice
        self._scene = RoomScene(self._server, session)
        if self._window and session.env.source.scenario:
            self._window.show_room(session.env.source.scenario, self._choice.seed)
        self._pose = camera_panels.pose_of(session)
        self._show()

    def take_turn(self) -> None:
        """Waits briefly for something to do, and does it. An error pauses the agent, and goes on the page."""
        try:
            self._take_turn()
        except _CancelledError:  # on the way back to a real head's earlier choice
            self._show_status("Training was cancelled.")
        except (InputError, HeadError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            self._is_playing = False
            self._show_status(str(error), is_error=True)

    def close(self) -> None:
        try:
            self._close_session()
        finally:
            self._server.stop()

    def _take_turn(self) -> None:
        session, due = self.session, math.inf
        if session and (session.is_naming or self._is_playing):
            due = self._last_step + (
                _NAMING_SECONDS if session.is_naming else self._controls.seconds_per_step
            )
        longest = _FRAME_SECONDS if self._sweep() else _IDLE_SECONDS
        try:
            requests = [self._requests.get(timeout=min(max(due - time.monotonic(), 0), longest))]
        except queue.Empty:
            if session and time.monotonic() >= due:
                self._act(session.go_on_naming if session.is_naming else session.step)
            return
        while not self._requests.empty():
            requests.append(self._requests.get())
        self._carry_out(requests)

    def _carry_out(self, requests: list[tuple[Any, ...]]) -> None:
        """Of the clicks that piled up, only the last moves the head; and a new episode voids them all."""
        if choices := [request[1] for request in requests if request[0] == "choose"]:
            self._choose({name: value for choice in choices for name, value in choice.items()})
            return
        clicks = [request for request in requests if request[0] in ("point", "look")]
        for request in requests:
            if self.session and (request[0] not in ("point", "look") or request is clicks[-1]):
                self._obey(self.session, *request)

    def _obey(self, session: Session, name: str, *arguments: Any) -> None:
        if name not in ("redraw", "cancel"):
            self._is_playing = name == "play" and not session.is_over
        if name == "step" and not session.is_over:
            self._act(session.step)
        elif name == "look":
            self._look(session, *arguments)
        elif name == "point" and self._scene:
            point = self._scene.point_on_ray(*np.array(arguments, float))
            if point is None:
                self._show_status("There is nothing to look at there.")
            else:
                self._act(session.look_at, point)
        else:
            self._show()

    def _look(self, session: Session, query: dict[str, str]) -> None:
        try:
            shot = self._panels.shots[int(query["shot"])]
            candidate = shot.candidates[int(query["slot"])] if "slot" in query else None
            shares = [] if candidate else [min(1.0, max(0.0, float(query[side]))) for side in "xy"]
        except (LookupError, ValueError):
            raise InputError("That picture is out of date. Click again.") from None
        if candidate:
            self._act(session.visit, candidate)
        else:
            self._act(session.look_at, shot.point_under(*shares))

    def _choose(self, changes: dict[str, Any]) -> None:
        try:
            self._controls.show_choice(choice := self._menu.revised(self._choice, **changes))
            self.open(choice)
        except _CancelledError:
            self._go_back()
            self._show_status("Training was cancelled.")
        except (InputError, HeadError, OSError):
            self._go_back()
            raise

    def _go_back(self) -> None:
        """To the last choice that worked, unless another is waiting."""
        if self._requests.empty():
            self._controls.show_choice(self._choice, with_seed=True)
            if self.session is None:
                self.open()

    def _act(self, action: Any, *arguments: Any) -> None:
        self._last_step = time.monotonic()
        action(*arguments)
        self._show()

    def _show(self) -> None:
        assert self.session and self._scene
        self._is_playing &= not self.session.is_over
        self._sweep_from, self._sweep_to = self._pose, camera_panels.pose_of(self.session)
        self._sweep_start = time.monotonic()
        with self._server.atomic():
            self._panels.update(self.session, self._controls.with_saliency)
            self._scene.update(self._sweep_to)
            self._scene.pose_head(self._pose)
            self._show_status()
        self._server.flush()

    def _sweep(self) -> bool:
        """Moves the drawn head towards the true one, which is there already. False once it has arrived."""
        if self._sweep_start == -math.inf or not (self._scene and self.session):
            return False
        seconds = min(_SWEEP_SECONDS, self._controls.seconds_per_step / 2)
        share = min((time.monotonic() - self._sweep_start) / seconds, 1.0)
        if self._is_playing and seconds < _FRAME_SECONDS:
            share = 1.0
        self._pose = shapes.between(self._sweep_from, self._sweep_to, share)
        self._scene.pose_head(self._pose)
        if self._window:
            self._window.show_head(self._pose, self.session.seconds)
        if share == 1:
            self._sweep_start = -math.inf
        return True

    def _show_status(self, notice: str = "", is_error: bool = False, state: str = "") -> None:
        session, figures = None if self._opening else self.session, {}
        can_step = bool(session and not session.is_over)
        self._controls.show_state(self._is_playing, can_step, can_cancel=state == "training")
        if session:
            angles = np.degrees(self._sweep_to).round(1) + 0.0  # no "-0.0"
            figures = {"tally": camera_panels.tally(session), "angles": angles, "seconds": session.seconds}
            pivot = session.search.head.rig.pivot
            figures["missed"] = [(label, np.degrees(bearing(at - pivot))) for label, at in session.missed]
        state = state or ("playing" if self._is_playing else "paused" if can_step else "over")
        self._controls.status.content = html(
            "status", session=session, state=state, notice=notice, is_error=is_error, **figures
        )

    def _progress(self, steps: range, stage: str) -> Iterator[int]:
        assert self._opening
        what = f"Training a recogniser for {Path(self._opening.scenario).stem}, which is kept for next time."
        print(f"{what} {stage.strip()}...", file=sys.stderr)
        for done, step in enumerate(steps):
            if self._gives_up.is_set():
                raise _CancelledError
            self._show_status(f"{what} {stage.strip()}: {done} of {len(steps)}", state="training")
            yield step

    def _close_session(self) -> None:
        session, scene = self.session, self._scene
        self.session, self._scene, self._is_playing = None, None, False
        if session:
            session.env.close()
        if scene:
            scene.remove()
        self._panels.clear()
