"""What the native vector envs share: their episodes, fixations, rewards and observations."""

import math
import operator
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import joblib
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from fovsim.envs.base import HeadEnv
from fovsim.envs.observations import optics_of
from fovsim.envs.stages import draw_scenario
from fovsim.envs.vector.buffers import Recycler
from fovsim.envs.vector.verifier import Verdicts, judge
from fovsim.gaze.codes import RecognitionField
from fovsim.gaze.coverage import plan_views
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.head import Pose
from fovsim.head.rig import CAMERA_NAMES
from fovsim.inputs.errors import InputError
from fovsim.sim.batch.simulation import BatchSimulation, check_fits_a_batch
from fovsim.sim.scenario.schema import Scenario

MAX_ENVS = 65_536
Observations = dict[str, np.ndarray]
_OF_SINGLE_ENVS = (
    "task",
    "head",
    "record",
    "truth",
    "verifier",
    "attention",
    "profile",
    "device",
    "renderer",
    "render_mode",
)
_REMEDY = "Give make_vec vectorization_mode='sync' or 'async', which run the full stack."
FIND, FALSE_REPORT, FIXATION, SECOND, MASKED_ACTION = range(5)  # as `Reward` has them


class HeadVectorEnv(VectorEnv):
    """It takes these arguments, and the single env's, but for those that choose a head or a part.

    | Argument | Meaning |
    |---|---|
    | `rooms` | How many rooms the episodes are drawn from at a time; at most one for each env |
    | `renew_every` | The steps, of all envs together, after which a new room replaces the oldest |
    | `threads` | By default, one for each core. The results do not depend on it |
    | `autoreset_mode` | One of Gymnasium's; by default the next step resets |

    After `reset(seed=n)`, env i of the first `rooms` has the single env's episode of the seed n + i.
    A model stands in for the verifier. It reads ground truth, so report results from the single env.
    """

    env_id: ClassVar[str]
    examiner: ClassVar[str]
    """Whose rates the modelled verifier has."""
    observable: ClassVar[tuple[str, ...]] = (
        *CAMERA_NAMES,
        "recognition",
        "pose",
        "progress",
        "optics",
        "action_mask",
    )

    def __init__(
        self,
        num_envs: int = 1,
        rooms: int = 32,
        renew_every: int = 16_384,
        threads: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        threads = joblib.cpu_count() if threads is None else threads
        _check_counts(num_envs=num_envs, rooms=rooms, renew_every=renew_every, threads=threads)
        if given := [name for name in _OF_SINGLE_ENVS if options.get(name) is not None]:
            raise InputError(f"The native vector env does not take '{given[0]}'. {_REMEDY}")
        self.num_envs, self._options = int(num_envs), options
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode), "render_modes": []}
        self._room_count, self._renew_every = min(rooms, num_envs), renew_every
        self._single = single = self.make_single()
        single.close()  # it has checked the arguments, and is kept for its settings and spaces
        self.settings, self._weights = single.settings, single.reward_weights
        self._scenarios: tuple[Scenario, ...] = single.scenarios
        self.single_action_space, self.single_observation_space = (
            single.action_space,
            single.observation_space,
        )
        self.action_space = batch_space(single.action_space, num_envs)
        self.observation_space = batch_space(single.observation_space, num_envs)
        self._spaces = dict(single.observation_space.spaces)  # type: ignore[attr-defined]
        try:
            if lacking := [name for name in self._spaces if name not in self.observable]:
                raise InputError(f"The native vector env cannot observe '{lacking[0]}'.")
            for scenario in self._scenarios:
                check_fits_a_batch(scenario, self._scenarios[0])
        except InputError as error:
            raise InputError(f"{error} {_REMEDY}") from None
        sizes = {
            name: single.size_of(name) for name in CAMERA_NAMES if name != "right" or name in self._spaces
        }
        self.simulation = BatchSimulation(self._scenario_of, sizes, self.num_envs, threads)
        self.heads, self.rig = self.simulation.heads, self.simulation.rig
        self._plan = np.array(plan_views(self.rig, single.preset.view_overlap))
        self._recyclers = {
            name: Recycler((num_envs, *each.shape), each.dtype) for name, each in self._spaces.items()
        }
        self._all = np.arange(num_envs)
        self._steps, self._reports, self._finds = np.zeros((3, num_envs), np.int64)
        self._tally = np.zeros((num_envs, len(self._weights)))
        self._recognition = np.zeros((num_envs, len(RecognitionField)), np.float32)
        self._next_aims = np.zeros((num_envs, 3))
        self._reported = np.zeros((num_envs, 0), bool)
        self._ended: np.ndarray | None = None

    def make_single(self) -> HeadEnv:
        """The single env with the same settings, and the full stack."""
        return gymnasium.make(self.env_id, disable_env_checker=True, **self._options).unwrapped  # type: ignore[return-value]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        self._single.task.check_options(options)
        if mask is not None:
            return self._reset_some(np.asarray(mask), seed is not None or bool(options))
        if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
            raise InputError(f"The seed is one whole number, 0 or more, and not {seed!r:.60}.")
        self._take_options(options)
        super().reset(seed=None if seed is None else int(seed))
        first = int(self.np_random.integers(2**62)) if seed is None else int(seed)
        self.simulation.pool.fill(list(range(first, first + self._room_count)))
        self._unrenewed, self._ended = 0, np.zeros(self.num_envs, bool)
        self._begin(self._all, seeded=True)
        self._observed = self._observe(self._all)
        self._open_accounts(self._all)
        return self._observed, self._info(np.zeros_like(self._tally))

    def step(self, actions: Any) -> tuple[Observations, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        mode = self.metadata["autoreset_mode"]
        if self._ended is None or (mode == AutoresetMode.DISABLED and self._ended.any()):
            raise gymnasium.error.ResetNeeded("Reset the envs first, and those whose episodes have ended.")
        actions, live, restarting = (
            self._checked(actions),
            np.flatnonzero(~self._ended),
            np.flatnonzero(self._ended),
        )
        paid, terminated = self._tally.copy(), np.zeros(self.num_envs, bool)
        self._steps[live] += 1
        terminated[live] = self._act(live, actions[live])
        self._renew()
        self._begin(restarting)
        self._observed = self._observe(self._all)
        self._tally[:, SECOND] = self.heads.times
        paid[restarting] = self._tally[restarting]
        terms = (self._tally - paid) * list(self._weights.values())
        truncated = ~terminated & (self._steps >= self.settings.max_steps)
        self._ended, info = terminated | truncated, self._info(terms)
        if mode == AutoresetMode.SAME_STEP and self._ended.any():
            info = self._reset_at_once(info)
        return self._observed, terms.sum(1), terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """(envs, choices)."""
        return np.tile(self._single.action_masks(), (self.num_envs, 1))

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "simulation"):
            self.simulation.close()

    @abstractmethod
    def _act(self, envs: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Gives whether each has terminated."""

    @abstractmethod
    def _expose(self, envs: np.ndarray) -> Mapping[str, np.ndarray]:
        """Takes what frames the observation still needs. Gives, by camera, the envs that have one to show."""

    @abstractmethod
    def _share_left(self, envs: np.ndarray) -> np.ndarray | float:
        """The first field of "progress"."""

    def _take_options(self, options: Mapping[str, Any]) -> None:
        """Of a reset. They hold until the next."""

    def _redraws_target(self, scenario: Scenario) -> bool:
        return False

    def _begin(self, envs: np.ndarray, seeded: bool = False) -> None:
        if not len(envs):
            return
        simulation, rng = self.simulation, self.np_random
        current = np.array(simulation.pool.current)
        simulation.begin(envs, current[rng.integers(len(current), size=len(envs))], rng, self._redraws_target)
        for env, slot in enumerate(current.tolist() if seeded else ()):
            simulation.begin_as_seeded(env, slot)
        if lacking := simulation.targets.shape[1] - self._reported.shape[1]:
            self._reported = np.pad(self._reported, ((0, 0), (0, lacking)))
        for table in (
            self._steps,
            self._reports,
            self._finds,
            self._tally,
            self._recognition,
            self._reported,
        ):
            table[envs] = 0
        self.heads.move_to(envs, np.tile(self._plan[0], (len(envs), 1)))

    def _fixate(self, envs: np.ndarray, reports_again: bool = False) -> None:
        """One telephoto frame, and the verdict on it. It takes as long as the full stack's does."""
        simulation, costs = self.simulation, self.rig.compute_seconds
        simulation.expose(envs, "tele")
        self.heads.times[envs] += costs.verification
        sightings = simulation.sight(envs)
        signs, shows = sightings["sign"], sightings["sign"] >= 0
        is_target, is_new = np.zeros((2, len(envs)), bool)
        is_target[shows] = simulation.targets[envs[shows], signs[shows]]
        is_new[shows] = ~self._reported[envs[shows], signs[shows]]
        verdicts = judge(self.examiner, sightings, is_target, self.np_random)
        reports = verdicts.confirmed & (is_new | reports_again)
        self._reported[envs[reports], signs[reports]] = True
        self._reports[envs] += reports
        self._finds[envs] += reports & is_target & is_new
        self._tally[envs, : FIXATION + 1] += np.column_stack(
            [reports & is_target, reports & ~is_target, np.ones(len(envs))]
        )
        is_open, places = self._next_look(verdicts, sightings, is_new)
        poses = self.heads.poses(envs)
        self._next_aims[envs[is_open]] = aims = self._aims_through(poses[is_open], places[is_open])
        saccades = np.zeros((len(envs), 2))
        saccades[is_open] = (aims - poses[is_open])[:, :2] / math.pi
        fields = np.ones(len(envs)), verdicts.found, reports, verdicts.score, is_open, saccades
        self._recognition[envs] = np.column_stack(fields)
        if not reports_again and reports.any():  # its range takes a wide frame
            simulation.expose(envs[reports], "left")
            self.heads.times[envs[reports]] += costs.stereo

    def _next_look(
        self, verdicts: Verdicts, sightings: np.ndarray, is_new: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Whether the verdict suggests one, and where in the frame."""
        return verdicts.open | verdicts.confirmed, sightings["middle"]

    def _aims_through(self, poses: np.ndarray, places: np.ndarray) -> np.ndarray:
        axes, origin = self.rig.camera("tele").placement(Pose())
        rays = np.column_stack([places, np.ones(len(places))]) @ axes.T
        return self.heads.aims(poses, origin - self.rig.pivot + ASSUMED_RANGE * rays, may_turn=False)

    def _cell_points(self, grid: tuple[int, int]) -> np.ndarray:
        """What each cell of the left picture shows, in the platform's frame."""
        cells = np.argwhere(np.ones(grid[::-1]))[:, ::-1]
        return (
            self.rig.camera("left").resized(*grid).back_project(cells, ASSUMED_RANGE, Pose()) - self.rig.pivot
        )

    def _observe(self, envs: np.ndarray, into: Observations | None = None) -> Observations:
        observed = into or {name: recycler.empty() for name, recycler in self._recyclers.items()}
        self._draw(envs, self._expose(envs), observed)
        return observed

    def _read(self, envs: np.ndarray, observed: Observations) -> None:
        """All that is no picture."""
        readers = {
            "recognition": lambda: self._recognition[envs],
            "pose": lambda: (self.heads.poses(envs) / math.pi + 1) % 2 - 1,
            "progress": lambda: self._progress(envs),
            "optics": lambda: optics_of(self.rig, len(self._plan)),
            "action_mask": lambda: self.action_masks()[envs],
        }
        for name in readers.keys() & observed.keys():
            observed[name][envs] = readers[name]()

    def _draw(self, envs: np.ndarray, shown: Mapping[str, np.ndarray], pictures: Observations) -> None:
        wanted = {name: (own, pictures[name]) for name, own in shown.items() if name in pictures}

        def fill_the_rest() -> None:
            for own, picture in wanted.values():
                if len(own) < len(envs):
                    picture[envs[~np.isin(envs, own, kind="table")]] = 0
            self._read(envs, pictures)

        self.simulation.workers.share(
            self.simulation.drawing(wanted, self.np_random), len(envs), fill_the_rest
        )

    def _progress(self, envs: np.ndarray) -> np.ndarray:
        steps, reports = self._steps[envs] / self.settings.max_steps, self._reports[envs]
        return np.column_stack(
            np.broadcast_arrays(self._share_left(envs), 1 - steps, reports / (reports + 4))
        )

    def _is_success(self, targets: np.ndarray) -> np.ndarray:
        return (self._finds >= targets) & (self._tally[:, FALSE_REPORT] == 0)

    def _info(self, terms: np.ndarray) -> dict[str, Any]:
        targets, counts = self.simulation.targets.sum(1), self._tally.astype(np.int64)
        totals = {
            "detections": self._reports.copy(),
            "fixations": counts[:, FIXATION],
            "task_seconds": self._tally[:, SECOND].copy(),
            "targets": targets,
            "found": self._finds.copy(),
            "false_positives": counts[:, FALSE_REPORT],
            "is_success": self._is_success(targets),
            "reward_terms": _for_all(dict(zip(self._weights, terms.T, strict=True)), self.num_envs),
        }
        return _for_all(totals, self.num_envs)

    def _open_accounts(self, envs: np.ndarray) -> None:
        """The first observation's time is not charged."""
        self._tally[envs, SECOND] = self.heads.times[envs]

    def _restart(self, envs: np.ndarray) -> None:
        assert self._ended is not None
        self._begin(envs)
        self._observe(envs, self._observed)
        self._open_accounts(envs)
        self._ended = self._ended.copy()
        self._ended[envs] = False

    def _reset_at_once(self, info: dict[str, Any]) -> dict[str, Any]:
        ended, final = self._ended, np.full(self.num_envs, None)
        assert ended is not None
        for env in np.flatnonzero(ended).tolist():
            final[env] = {name: values[env].copy() for name, values in self._observed.items()}
        self._restart(np.flatnonzero(ended))
        last = {name: values & ended if name.startswith("_") else values for name, values in info.items()}
        fresh = self._info(
            np.column_stack([info["reward_terms"][name] for name in self._weights]) * ~ended[:, None]
        )
        return fresh | {
            "final_obs": final,
            "_final_obs": ended,
            "final_info": last,
            "_final_info": ended.copy(),
        }

    def _reset_some(self, mask: np.ndarray, has_more: bool) -> tuple[Observations, dict[str, Any]]:
        if self._ended is None or has_more or mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(
                "reset_mask is a bool for each env. It follows a whole reset, and takes no seed or option."
            )
        self._observed = {name: values.copy() for name, values in self._observed.items()}
        self._restart(np.flatnonzero(mask))
        return self._observed, self._info(np.zeros_like(self._tally))

    def _renew(self) -> None:
        due, self._unrenewed = divmod(self._unrenewed + self.num_envs, self._renew_every)
        for _ in range(min(due, self._room_count)):
            self.simulation.pool.renew(int(self.np_random.integers(2**62)))

    def _scenario_of(self, seed: int) -> Scenario:
        return self._scenarios[draw_scenario(seed, len(self._scenarios))]

    def _checked(self, actions: Any) -> np.ndarray:
        space, actions = self.single_action_space, np.asarray(actions)
        if isinstance(space, gymnasium.spaces.Discrete):
            is_whole = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
            if not (is_whole and actions.min() >= 0 and actions.max() < space.n):
                raise InputError(f"The actions are {self.num_envs} whole numbers from 0 to {space.n - 1}.")
            return actions.astype(np.int64)
        if (
            actions.shape != self.action_space.shape
            or actions.dtype.kind not in "iuf"
            or not np.isfinite(actions).all()
        ):
            raise InputError(f"The actions are finite numbers, of the shape {self.action_space.shape}.")
        return actions.clip(-1, 1).astype(float)


def _check_counts(**counts: Any) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or operator.index(count) < 1:
            raise InputError(f"{name} must be a whole number of at least 1, not {count!r:.60}.")
    if counts["num_envs"] > MAX_ENVS:
        raise InputError(f"num_envs may be at most {MAX_ENVS}, not {counts['num_envs']}.")


def _for_all(values: dict[str, Any], count: int) -> dict[str, Any]:
    """With the masks that Gymnasium's vector infos have."""
    return values | {
        f"_{name}": mask for name, mask in zip(values, np.ones((len(values), count), bool), strict=True)
    }
