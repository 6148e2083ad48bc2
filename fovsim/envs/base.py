"""What all the envs share: the head, the episode's budget, the reward and the observations."""

import inspect
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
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
from fovsim.envs.observations import OBSERVERS, Observer
from fovsim.envs.pictures import Size
from fovsim.envs.recordings import EpisodeFiles, Run, name_of, recorded_run, with_recorded_options
from fovsim.envs.reward import Reward
from fovsim.envs.stage import open_stage, sample_for
from fovsim.gaze.attention_choice import make_attention
from fovsim.gaze.events import Listener
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Examiner, Search
from fovsim.head import Head
from fovsim.head.rig import check_resolution
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.inputs.yaml_files import validate
from fovsim.sim.scenario_file import ScenarioSource

Observation = dict[str, np.ndarray]
DEFAULT_RESOLUTION = 128, 96

make_forking_safe()


class _EnvType(ABCMeta):
    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        """Here, and not in a constructor, so that a subclass's own arguments come from a recording too."""
        return super().__call__(*arguments, **with_recorded_options(cls.task, options))  # type: ignore[attr-defined]


class HeadEnv(gymnasium.Env[Observation, Any], metaclass=_EnvType):
    """The base of every env. `fovsim.envs.manual` describes its arguments."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    observers: Mapping[str, Observer] = OBSERVERS
    default_observations: tuple[str, ...]
    task = "posters"
    search_type: type[Search] = Search
    search: Search
    observation_space: spaces.Space
    choices: int
    """How many discrete actions or modes the mask covers."""
    options: dict[str, Any]
    """The keyword arguments that it was made with."""
    agent_name: str | None = None
    """For recordings to store."""
    recorder: Any = None
    """The latest episode's, with its `path`."""
    _arguments: tuple[Any, ...]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n{manual.SHARED}"

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        env = super().__new__(cls)
        env._arguments, env.options = arguments, options
        return env

    def __reduce__(self) -> tuple[Any, ...]:
        """As with Gymnasium's own physics envs, a copy has the same settings and needs a reset."""
        return partial(type(self), *self._arguments, **self.options), (), {"spec": self.spec}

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
        if max_steps < 1:
            raise InputError(f"max_steps must be at least 1, not {max_steps}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown_name("render mode", render_mode, self.metadata["render_modes"])
        self.max_steps, self.render_mode = max_steps, render_mode
        self._window: Window | None = None
        self._size_pictures(resolution)
        self.profile, self.device, self.preset = profile, device, preset_for(profile)
        self.reward_weights = validate(Reward, reward or {}, "reward").model_dump()
        self._observe_only(self.default_observations if observations is None else observations)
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
        self.steps = self._masked_actions = self._judged = 0
        self.observed = self._observe()
        self._paid = self._tally()
        self._show()
        return self.observed, {**self._info(), "reward_terms": dict.fromkeys(self.reward_weights, 0.0)}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        choice = self._decode(action)
        stopped = choice == self.choices - 1
        self.steps += 1
        if not self.action_masks()[choice]:
            self._masked_actions += 1
        elif not stopped:
            self._act(choice, action)
            if self.search.fixation and self.search.fixations > len(self.fixated):
                self.fixated.append(self.search.fixation.point)
        for detection in self.search.detections[self._judged :]:
            if self.referee:
                self.referee.judge(detection)
            if self.recorder:
                self.recorder.add_detection(detection)
        self._judged = len(self.search.detections)
        self.observed = self._observe()
        paid, self._paid = self._paid, self._tally()
        terms = {
            name: weight * (self._paid[name] - paid[name]) for name, weight in self.reward_weights.items()
        }
        truncated = not stopped and self.steps >= self.max_steps
        self._show()
        info = {**self._info(), "reward_terms": terms}
        if stopped or truncated:
            self._finish_recording(complete=True)
        return self.observed, sum(terms.values()), stopped, truncated, info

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
        return self.sizes.get(picture, self.resolution)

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
    def _action_space(self) -> spaces.Space: ...

    @abstractmethod
    def _decode(self, action: Any) -> int:
        """The action's place in the mask."""

    @abstractmethod
    def _act(self, choice: int, action: Any) -> None: ...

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

    def _size_pictures(self, resolution: Size | Mapping[str, Size]) -> None:
        own = resolution if isinstance(resolution, Mapping) else {}
        if unknown := [name for name in own if name not in self.observers]:
            raise unknown_name("observation", unknown[0], self.observers)
        self.sizes = {name: check_resolution(size) for name, size in own.items()}
        self.resolution = DEFAULT_RESOLUTION if own is resolution else check_resolution(resolution)

    def _whole_number(self, action: Any) -> int:
        if np.size(action) != 1 or (number := np.asarray(action).item()) not in range(self.choices):
            raise InputError(f"An action is a whole number from 0 to {self.choices - 1}, not {action!r}.")
        return int(number)

    def _observe_only(self, names: Sequence[str]) -> None:
        names = [names] if isinstance(names, str) else names
        if not names:
            raise InputError(f"Choose at least one observation from: {', '.join(self.observers)}.")
        for name in names:
            if name not in self.observers:
                raise unknown_name("observation", name, self.observers)
        # A fixed order, since reading a camera takes time on the head's clock.
        self._observers = {name: observer for name, observer in self.observers.items() if name in names}
        self.observation_space = spaces.Dict({name: o.space(self) for name, o in self._observers.items()})

    def _observe(self) -> Observation:
        return {name: observer.read(self) for name, observer in self._observers.items()}

    def _tally(self) -> dict[str, float]:
        """Without ground truth, every report counts as a find."""
        search, referee = self.search, self.referee
        return {
            "find": len(referee.found) if referee else len(search.detections),
            "false_report": referee.false_positives if referee else 0,
            "fixation": search.fixations,
            "second": search.seconds,
            "masked_action": self._masked_actions,
        }

    def _info(self) -> dict[str, Any]:
        search = self.search
        info = {
            "detections": len(search.detections),
            "fixations": search.fixations,
            "task_seconds": search.seconds,
        }
        if self.referee:
            info |= {"found": len(self.referee.found), "false_positives": self.referee.false_positives}
        return info
