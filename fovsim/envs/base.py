"""What all the envs share: the head, the episode's budget, the reward and the observations."""

import inspect
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces

from fovsim.envs import manual
from fovsim.envs.appearance import Appearance
from fovsim.envs.dashboard import Window, dashboard
from fovsim.envs.forking import make_forking_safe
from fovsim.envs.observations import OBSERVERS, check_stereo, choose, picture_sizes
from fovsim.envs.picture_observers import Size
from fovsim.envs.recordings import EpisodeFiles
from fovsim.envs.reward import Ledger, reward_weights
from fovsim.envs.stages import Stages, draw_scenario
from fovsim.envs.tasks import Task
from fovsim.envs.tasks.choice import resolve_settings
from fovsim.gaze.attention import Attention
from fovsim.gaze.attention.choice import make_attention
from fovsim.gaze.events import Listener
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Search
from fovsim.head import Head
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.sim.scenario.loading import ScenarioSource
from fovsim.sim.truth import GroundTruth
from fovsim.sim.world.stance import Stance

Observation = dict[str, np.ndarray]

make_forking_safe()


class HeadEnv(gymnasium.Env[Observation, Any]):
    """The base of every env: actions and observations for a task. `fovsim.envs.manual` has its arguments."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    default_task = "posters"
    default_observations: tuple[str, ...]
    withheld: tuple[str, ...] = ()
    """Observations that this env does not give."""
    search_type: type[Search] = Search
    search: Search
    observation_space: spaces.Space
    choices: int
    """How many discrete actions or modes the mask covers."""
    grid: tuple[int, int] | None = None
    agent_name: str | None = None
    """For recordings to store."""
    recorder: Any = None
    """The latest episode's, with its `path`."""
    _remake: partial[Self]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n{manual.SHARED}"

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        env = super().__new__(cls)
        env._remake = partial(cls, *arguments, **options)  # here, to hold a subclass's own arguments too
        return env

    def __reduce__(self) -> tuple[Any, ...]:
        """As with Gymnasium's own physics envs, a copy has the same settings and needs a reset."""
        return self._remake, (), {"spec": self.spec}

    def __init__(
        self, scenario: ScenarioSource | Sequence[ScenarioSource] | None = None, **options: Any
    ) -> None:
        self.settings = settings = resolve_settings(self.default_task, {"scenario": scenario, **options})
        if settings.render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown_name("render mode", settings.render_mode, self.metadata["render_modes"])
        if settings.task.search_type.takes_answers != self.search_type.takes_answers:
            raise InputError(
                f"The task '{settings.task.name()}' does not run in {type(self).__name__}. "
                "Choose another agent or env, or another task."
            )
        self.render_mode, self.preset = settings.render_mode, preset_for(settings.profile)
        self.reward_weights = reward_weights(settings.task.reward, settings.reward)
        self._stages = Stages(settings)
        self.scenarios, self.scenario_index = self._stages.scenarios, 0
        self.task: Task = self._stages.first_task
        offered = {**OBSERVERS, **self.task.observers}
        self.observers = {name: each for name, each in offered.items() if name not in self.withheld}
        self._sizes = picture_sizes(self.observers, settings.resolution, self.task.usual_resolution())
        wanted = self.default_observations if settings.observations is None else settings.observations
        self._observers = choose(self.observers, wanted)
        for each in self.scenarios if settings.head is None else ():
            check_stereo(self._observers, each.rig)
        self.observation_space = spaces.Dict({name: o.space(self) for name, o in self._observers.items()})
        self.action_space = self._action_space()
        self._choose_attention()
        self._attention(0)  # a bad choice should fail here, not at the first reset
        self.replayed = settings.replayed.run if settings.replayed else None
        self._episode_files: EpisodeFiles | None = None
        if settings.record is not None:
            self.record_to(settings.record)
        self._window: Window | None = None
        self.listeners: list[Listener] = []
        self.source = self._stages.open(0).source

    @property
    def truth(self) -> GroundTruth | None:
        """None for a real room, and wherever a survey does the scoring."""
        return self.source.truth if self.settings.truth is None else None

    @property
    def stance(self) -> Stance:
        """Where the robot stands in this episode's world. Only results and reports use it."""
        if self.source.truth:
            return self.source.truth.stance
        return self.replayed.stance if self.replayed else Stance()

    def record_to(self, path: str | Path, overwrite: bool = False) -> None:
        """As `record=`, from the next reset on."""
        self._episode_files = EpisodeFiles(path, overwrite, self.settings.head)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed gives the room that `open_head` gives for it; later unseeded resets follow from it."""
        self.task.check_options(options := {} if options is None else options)
        self._finish_recording(complete=False)
        if seed is None and self.replayed:
            seed = self.replayed.seed
        super().reset(seed=seed)
        self.room_seed = int(self.np_random.integers(2**62)) if seed is None else seed
        self._enter(draw_scenario(self.room_seed, len(self.scenarios)))
        self.task.options = dict(options)
        self.task.begin(self.room_seed)
        self.appearance = Appearance(self.task.samples)
        head = self.source.reset(self.room_seed)
        self._announce = getattr(head, "announce", lambda found: None)  # a robot publishes its detections
        self._announce([])
        head = self._recorded(head)
        check_stereo(self._observers, head.rig)
        self.referee = self.task.referee(self.truth)
        attention = self._attention(self.room_seed)
        attention.prime_all(self.task.samples)
        self.search = self.task.search_type(
            head, attention, self.task.examiner(head), self.preset, self.listeners
        )
        self.fixated: list[np.ndarray] = []
        self.steps = self._judged = 0
        self._begin()
        self.observed = self._observe()
        self._ledger = Ledger(self.reward_weights, self.search, self.referee)
        self._show()
        return self.observed, {
            **self._info(),
            "reward_terms": dict.fromkeys(self.reward_weights, 0.0),
        }

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        choice = self._decode(action)
        stopped = choice == self.choices - 1
        self.steps += 1
        if not self.action_masks()[choice]:
            self._ledger.masked_actions += 1
        elif not stopped:
            self._act(choice, action)
            if self.search.fixation and self.search.fixations > len(self.fixated):
                self.fixated.append(self.search.fixation.point)
        info = self.catch_up()
        stopped = stopped or self.task.is_over(self.search)
        truncated = not stopped and self.steps >= self.settings.max_steps
        self._show()
        if stopped or truncated:
            self._finish_recording(complete=True)
        return self.observed, sum(info["reward_terms"].values()), stopped, truncated, info

    def catch_up(self) -> dict[str, Any]:
        """Judges, records and observes what `search` has done since the last step, and gives its info."""
        for detection in self.search.detections[self._judged :]:
            if self.referee:
                self.referee.rule_on(detection)
            if self.recorder:
                self.recorder.add_detection(detection)
        if self._judged < len(self.search.detections):
            self._announce(self.search.detections)
        self._judged = len(self.search.detections)
        self.observed = self._observe()
        return self._info()

    def render(self) -> Any:
        """For "rgb_array", the dashboard: uint8 (272, 960, 3). For "human", each step shows it."""
        return dashboard(self) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None
        try:
            self._finish_recording(complete=False)
        finally:
            self._stages.close()

    def size_of(self, picture: str) -> Size:
        return self._sizes[picture]

    def scanned_search(self) -> Search:
        """The search, with a wide view and its candidates."""
        if self.search.view is None:
            self.search.scan()
        return self.search

    @abstractmethod
    def action_masks(self) -> np.ndarray:
        """Which choices would do something now. The last one stops, and is always open."""

    @abstractmethod
    def camera_image(self, name: str) -> np.ndarray | None:
        """The picture to observe, at any size."""

    @abstractmethod
    def _act(self, choice: int, action: Any) -> None: ...

    def _begin(self) -> None:
        """Runs at each reset, before the first observation."""

    def _action_space(self) -> spaces.Space:
        return spaces.Discrete(self.choices)

    def _decode(self, action: Any) -> int:
        """The action's place in the mask."""
        if np.size(action) != 1 or (number := np.asarray(action).item()) not in range(self.choices):
            raise InputError(f"An action is a whole number from 0 to {self.choices - 1}, not {action!r}.")
        return int(number)

    def _enter(self, index: int) -> None:
        """Makes that scenario the episode's, with its own task and source."""
        stage, before = self._stages.open(index), self.task
        self.scenario_index, self.task, self.source = index, stage.task, stage.source
        if self.task is not before:
            self._choose_attention()

    def _choose_attention(self) -> None:
        given = self.settings.attention
        self.attention_choice = self.task.attention() if given is None else given

    def _info(self) -> dict[str, Any]:
        drawn = {"scenario": self.scenario_index} if len(self.scenarios) > 1 else {}
        return self._ledger.settle() | drawn

    def _observe(self) -> Observation:
        return {name: observer.read(self) for name, observer in self._observers.items()}

    def _attention(self, seed: int) -> Attention:
        return make_attention(self.attention_choice, self.settings.profile, self.settings.device, seed)

    def _recorded(self, head: Head) -> Head:
        if self._episode_files is None:
            return head
        named = (
            self.source.scenario.name if self.source.scenario else self.replayed and self.replayed.scenario
        )
        facts = {"scenario": named, "agent": self.agent_name, "max_steps": self.settings.max_steps}
        self.recorder = self._episode_files.record(
            head, *self.task.recording(seed=self.room_seed, stance=self.stance, **facts)
        )
        return self.recorder

    def _finish_recording(self, complete: bool) -> None:
        if self.recorder:
            self.recorder.finish(complete)

    def _show(self) -> None:
        if self.render_mode == "human":
            picture = dashboard(self)
            self._window = self._window or Window("fovsim", picture)
            self._window.show(picture, 1 / self.metadata["render_fps"])
