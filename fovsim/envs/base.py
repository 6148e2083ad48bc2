"""What all the envs share: the head, the episode's budget, the reward and the observations."""

import inspect
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from fovsim.envs import manual
from fovsim.envs.appearance import Appearance
from fovsim.envs.construction import Observation, RemakeableEnv
from fovsim.envs.dashboard import Window, dashboard
from fovsim.envs.forking import make_forking_safe
from fovsim.envs.head_source import open_stage, sample_for
from fovsim.envs.observations import DEFAULT_RESOLUTION, OBSERVERS, Observer, choose, picture_sizes
from fovsim.envs.picture_observers import Size
from fovsim.envs.recordings import EpisodeFiles, Run, name_of, recorded_run
from fovsim.envs.reward import Ledger, Reward
from fovsim.gaze.attention.choice import make_attention
from fovsim.gaze.events import Listener
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Examiner, Search
from fovsim.head import Head
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.inputs.settings import validate
from fovsim.sim.scenario.loading import ScenarioSource

make_forking_safe()


class HeadEnv(RemakeableEnv):
    """The base of every env. `fovsim.envs.manual` describes its arguments."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    observers: Mapping[str, Observer] = OBSERVERS
    default_observations: tuple[str, ...]
    search_type: type[Search] = Search
    search: Search
    observation_space: spaces.Space
    choices: int
    """How many discrete actions or modes the mask covers."""
    agent_name: str | None = None
    """For recordings to store."""
    recorder: Any = None
    """The latest episode's, with its `path`."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n{manual.SHARED}"

    def __init__(
        self,
        scenario: ScenarioSource = "exit_signs",
        *,
        head: Head | str | Path | None = None,
        target: ImageSource | None = None,
        truth: str | Path | None = None,
        attention: Any = "kalman",
        profile: str = "robust",
        device: str = "cpu",
        renderer: str = "raster",
        observations: Sequence[str] | None = None,
        resolution: Size | Mapping[str, Size] = DEFAULT_RESOLUTION,
        reward: Mapping[str, float] | None = None,
        max_steps: int = 200,
        render_mode: str | None = None,
        record: str | Path | None = None,
    ) -> None:
        if not (isinstance(max_steps, int | float | np.number) and max_steps >= 1):
            raise InputError(f"max_steps must be at least 1, not {max_steps!r}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown_name("render mode", render_mode, self.metadata["render_modes"])
        self.max_steps, self.render_mode = max_steps, render_mode
        self._window: Window | None = None
        self._sizes = picture_sizes(self.observers, resolution)
        self.profile, self.device, self.preset = profile, device, preset_for(profile)
        self.reward_weights = validate(Reward, reward or {}, "reward").model_dump()
        self._observers = choose(
            self.observers, self.default_observations if observations is None else observations
        )
        self.observation_space = spaces.Dict({name: o.space(self) for name, o in self._observers.items()})
        self.action_space = self._action_space()
        self.attention_choice = attention
        make_attention(attention, profile, device, 0)  # a bad choice should fail here, not at the first reset
        self.replayed = recorded_run(head)
        self._episode_files = None if record is None else EpisodeFiles(record, False, head)

        self.stage = open_stage(scenario, head, target, renderer, truth)
        self.sample = sample_for(self.stage, target)
        with self._closing_on_error():
            self.sample_pixels = None if self.sample is None else as_rgb(self.sample)
            self.appearance = Appearance(self.sample_pixels)
        self.listeners: list[Listener] = []

    def record_to(self, path: str | Path, overwrite: bool = False) -> None:
        """As `record=`, from the next reset on."""
        self._episode_files = EpisodeFiles(path, overwrite, self.options.get("head"))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed gives the room that `open_head` gives for it; later unseeded resets follow from it."""
        self._finish_recording(complete=False)
        if seed is None and self.replayed:
            seed = self.replayed.seed
        super().reset(seed=seed)
        self.room_seed = int(self.np_random.integers(2**62)) if seed is None else seed
        head = self._recorded(self.stage.reset(self.room_seed))
        self.referee = self._referee()
        attention = make_attention(self.attention_choice, self.profile, self.device, self.room_seed)
        self.search = self.search_type(head, attention, self._examiner(head), self.preset, self.listeners)
        self.fixated: list[np.ndarray] = []
        self.steps = self._judged = 0
        self.observed = self._observe()
        self._ledger = Ledger(self.reward_weights, self.search, self.referee)
        self._show()
        return self.observed, {
            **self._ledger.settle(),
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
        truncated = not stopped and self.steps >= self.max_steps
        self._show()
        if stopped or truncated:
            self._finish_recording(complete=True)
        return self.observed, sum(info["reward_terms"].values()), stopped, truncated, info

    def catch_up(self) -> dict[str, Any]:
        """Judges, records and observes what `search` has done since the last step, and gives its info."""
        for detection in self.search.detections[self._judged :]:
            if self.referee:
                self.referee.judge(detection)
            if self.recorder:
                self.recorder.add_detection(detection)
        self._judged = len(self.search.detections)
        self.observed = self._observe()
        return self._ledger.settle()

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
            self.stage.close()

    def size_of(self, picture: str) -> Size:
        return self._sizes[picture]

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        """For constructors: a failed one must not leave a real head's devices locked."""
        try:
            yield
        except BaseException:
            self.close()
            raise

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
    def _examiner(self, head: Head) -> Examiner: ...

    @abstractmethod
    def _referee(self) -> Any:
        """With `targets`, `found`, `false_positives` and `judge(detection)`; None without ground truth."""

    @abstractmethod
    def _act(self, choice: int, action: Any) -> None: ...

    def _action_space(self) -> spaces.Space:
        return spaces.Discrete(self.choices)

    def _decode(self, action: Any) -> int:
        """The action's place in the mask."""
        if np.size(action) != 1 or (number := np.asarray(action).item()) not in range(self.choices):
            raise InputError(f"An action is a whole number from 0 to {self.choices - 1}, not {action!r}.")
        return int(number)

    def _observe(self) -> Observation:
        return {name: observer.read(self) for name, observer in self._observers.items()}

    def _parts_to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The fields of `Run` that belong to the task, and the files that a replay needs."""
        return {}, {}

    def _recorded(self, head: Head) -> Head:
        if self._episode_files is None:
            return head
        settings, files = self._parts_to_record()
        named = self.stage.scenario.name if self.stage.scenario else self.replayed and self.replayed.scenario
        settings |= {"task": self.task, "scenario": named, "agent": self.agent_name, "seed": self.room_seed}
        settings |= {"profile": self.profile, "device": self.device, "max_steps": self.max_steps}
        run = Run(**settings, attention=name_of(self.options.get("attention")))
        self.recorder = self._episode_files.record(head, run, files)
        return self.recorder

    def _finish_recording(self, complete: bool) -> None:
        if self.recorder:
            self.recorder.finish(complete)

    def _show(self) -> None:
        if self.render_mode == "human":
            picture = dashboard(self)
            self._window = self._window or Window("fovsim", picture)
            self._window.show(picture, 1 / self.metadata["render_fps"])
