"""The page's HTML panels, buttons and lists.

Jinja escapes every name and label, which viser's Markdown would run as code. The controls only post
requests, which the viewer's own thread carries out.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
import viser

from fovsim.gaze.objects.events import Naming
from fovsim.report.log import data_url, remark_on
from fovsim.report.page import weight_chart
from fovsim.report.templating import templates_of
from fovsim.report.wording import VERDICTS
from fovsim.viewer import camera_panels, shapes
from fovsim.viewer.choices import Choice, Menu
from fovsim.viewer.session import Session

_PICTURE_WIDTH = 800
_SHOWN_CLASSES, _SHOWN_FIXATIONS = 5, 6
_KEPT_SHOTS = 32


def html(template: str, **values: Any) -> str:
    page = templates_of(__package__).get_template(f"{template}.html")
    return page.render(colours=shapes.VERDICT_COLOURS, **values)


class Panels:
    def __init__(self, gui: viser.GuiApi) -> None:
        gui.add_html(html("style") + html("heartbeat"))
        self._mind = gui.add_html("")
        gui.add_html(html("key", verdicts=VERDICTS))
        cameras = gui.add_panel()
        with cameras.add_tab("Cameras", viser.Icon.CAMERA):
            self._wide, self._tele = gui.add_html(""), gui.add_html("")
        cameras.dock_right()
        cameras.set_width(500)
        cameras.expand()  # a phone would fold it away
        self.shots: OrderedDict[int, camera_panels.WideShot] = OrderedDict()
        """The latest wide pictures by number, so that a click goes by the one that was on the screen."""
        self._number = 0

    def clear(self) -> None:
        self._mind.content = self._wide.content = self._tele.content = ""
        self.shots.clear()

    def update(self, session: Session, with_saliency: bool) -> None:
        shot = camera_panels.wide_shot(session, with_saliency)
        self._number += 1
        self.shots[self._number] = shot
        if len(self.shots) > _KEPT_SHOTS:
            self.shots.popitem(last=False)
        self._wide.content = self._wide_html(session, shot)
        self._tele.content = _tele_html(session)
        scores = [float(candidate.proposal.score) for candidate in shot.candidates]
        self._mind.content = html(
            "mind", number=self._number, scores=scores, chart=weight_chart(session.log, 0.15)
        )

    def _wide_html(self, session: Session, shot: camera_panels.WideShot) -> str:
        entries = session.log.fixations
        return html(
            "wide",
            shot=shot,
            number=self._number,
            picture=_url(shot.image),
            fixated=[(entries[i], x, y) for i, x, y in shot.pixels([e.point for e in entries])],
            field=camera_panels.tele_field(session, shot),
        )


def _tele_html(session: Session) -> str:
    fixation = session.fixation
    belief = fixation.belief.items() if isinstance(fixation, Naming) else ()
    return html(
        "tele",
        fixation=fixation,
        picture=_url(camera_panels.tele_picture(session)),
        samples=session.log.sample_pictures,
        remark=fixation and remark_on(fixation),
        judgement=fixation and camera_panels.judgement(session),
        is_earlier=session.search.fixation is None,
        is_wide=camera_panels.is_cropped(fixation),
        belief=sorted(belief, key=lambda entry: -entry[1])[:_SHOWN_CLASSES],
        recent=session.log.fixations[-_SHOWN_FIXATIONS:],
    )


def _url(image: np.ndarray | None) -> str:
    return "" if image is None else data_url(image, _PICTURE_WIDTH)


SLOWEST, FASTEST = 0.5, 30.0


class Controls:
    def __init__(self, gui: viser.GuiApi, menu: Menu, post: Callable[..., None]) -> None:
        gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False)
        gui.main_panel.dock_left()
        gui.main_panel.set_width(300)
        self._choices: dict[str, Any] = {
            "scenario": gui.add_dropdown("Scenario", menu.scenarios, visible=len(menu.scenarios) > 1),
            "agent": gui.add_dropdown("Agent", menu.agents),
            "seed": gui.add_number("Seed", menu.first.seed, min=0, step=1),
        }
        self._speed = gui.add_slider("Steps a second", SLOWEST, FASTEST, 0.5, 2.0, marks=())
        self._saliency = gui.add_checkbox("Saliency", True)
        self._play = gui.add_button("Play", icon=viser.Icon.PLAYER_PLAY)
        self._pause = gui.add_button("Pause", icon=viser.Icon.PLAYER_PAUSE, visible=False)
        self._step = gui.add_button("Step", icon=viser.Icon.PLAYER_SKIP_FORWARD, color="gray")
        restart = gui.add_button("Restart", icon=viser.Icon.REFRESH, color="gray")
        self._cancel = gui.add_button("Cancel", icon=viser.Icon.X, color="red", visible=False)
        self.status = gui.add_html("")

        def posting(*request: Any) -> Any:
            async def callback(_: Any) -> None:  # viser runs coroutines in order, and functions in a pool
                post(*request)

            return callback

        def choosing(name: str) -> Any:
            async def callback(event: viser.GuiEvent) -> None:
                if event.client:  # and not `show_choice`
                    post("choose", {name: event.target.value})

            return callback

        for name, handle in self._choices.items():
            handle.on_update(choosing(name))
        self._saliency.on_update(posting("redraw"))
        for name, button in (("play", self._play), ("pause", self._pause), ("step", self._step)):
            button.on_click(posting(name))
        self._cancel.on_click(posting("cancel"))
        restart.on_click(posting("choose", {}))

    @property
    def seconds_per_step(self) -> float:
        return 1 / min(FASTEST, max(SLOWEST, self._speed.value))

    @property
    def with_saliency(self) -> bool:
        return self._saliency.value

    def show_choice(self, choice: Choice, with_seed: bool = False) -> None:
        """As a rule not the seed, which the user may still be typing."""
        if with_seed:
            self._choices["seed"].value = choice.seed
        self._choices["scenario"].value, self._choices["agent"].value = choice.scenario, choice.agent

    def show_state(self, is_playing: bool, can_step: bool, can_cancel: bool) -> None:
        self._cancel.visible = can_cancel
        self._play.visible, self._pause.visible = not is_playing, is_playing
        self._play.disabled = self._step.disabled = not can_step
