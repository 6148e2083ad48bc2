"""The page's buttons and lists. They only post requests, which the viewer's own thread carries out."""

from collections.abc import Callable
from typing import Any

import viser

from fovsim.experiments.viewer.choices import Choice, Menu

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
        restart.on_click(posting("choose", {}))

    @property
    def seconds_per_step(self) -> float:
        return 1 / min(FASTEST, max(SLOWEST, self._speed.value))

    @property
    def with_saliency(self) -> bool:
        return self._saliency.value

    def show_choice(self, choice: Choice) -> None:
        """Not the seed, which the user may still be typing."""
        self._choices["scenario"].value, self._choices["agent"].value = choice.scenario, choice.agent

    def show_state(self, is_playing: bool, can_step: bool) -> None:
        self._play.visible, self._pause.visible = not is_playing, is_playing
        self._play.disabled = self._step.disabled = not can_step
