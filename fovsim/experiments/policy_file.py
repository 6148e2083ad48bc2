"""A saved policy: one ONNX file, whose metadata holds the env's settings and the cameras' geometry.

Reading it unpickles nothing, and imports nothing that the file names. The metadata entry "fovsim" is JSON:

    version: 2. Version 1 has no other_geometries, and its networks have no state and no noise.
    env_id, env: The env, and its task, observations, resolution, grid, attention, profile, max_steps
        and reward.
    geometry: Each camera's field of view, the stereo baseline, and whether there is a turning base.
    other_geometries: The same for any further rigs that it was trained on.
    deterministic: Whether to take the likeliest action or to draw one.

`policy_network` describes the network's inputs and outputs.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from pydantic import Field, field_validator

from fovsim import ENVS
from fovsim.envs.base import HeadEnv, Observation
from fovsim.envs.recordings import name_of
from fovsim.envs.tasks.base import TASKS
from fovsim.envs.tasks.choice import find_task
from fovsim.experiments.policy_network import LOGITS, MAX_BYTES, Network, UnreadableError, runtime
from fovsim.head import Rig
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.settings import Settings, validate

KEY, VERSION = "fovsim", 2
CUSTOM = "custom"
"""Stands for an attention or a task of the user's own, which must be given again to run the policy."""
_TOLERANCE = 0.05  # more than a calibration changes, and less than another lens does


class Geometry(Settings):
    fov_deg: dict[Literal["left", "right", "tele"], tuple[float, float]] = Field(min_length=2)
    baseline: float
    """0 without stereo."""
    base: bool
    fixed: bool = False
    """Whether the wide camera is."""

    @classmethod
    def of(cls, rig: Rig) -> "Geometry":
        fields = {name: tuple(map(math.degrees, rig.camera(name).fov)) for name in rig.camera_names}
        baseline = math.dist(rig.spec("left").position, rig.right.position) if rig.right else 0.0
        mounting = {"base": rig.base is not None, "fixed": rig.spec("left").fixed}
        return cls.model_validate({"fov_deg": fields, "baseline": baseline, **mounting})

    def differences(self, other: "Geometry") -> list[str]:
        """How `other` departs from this, in words."""
        found = [
            "the {} camera sees {:.1f}° × {:.1f}°, not {:.1f}° × {:.1f}°".format(
                name, *other.fov_deg[name], *fov
            )
            for name, fov in self.fov_deg.items()
            if name in other.fov_deg and not np.allclose(other.fov_deg[name], fov, rtol=_TOLERANCE)
        ]
        if bool(other.baseline) != bool(self.baseline):
            found.append("it has stereo" if other.baseline else "it has no stereo")
        elif not np.isclose(other.baseline, self.baseline, rtol=_TOLERANCE):
            found.append(f"the stereo baseline is {other.baseline:.3f} m, not {self.baseline:.3f} m")
        if other.base != self.base:
            found.append("it has a turning base" if other.base else "it has no turning base")
        if other.fixed != self.fixed:
            found.append("its wide camera is fixed" if other.fixed else "its wide camera pans and tilts")
        return found


class PolicyEnv(Settings):
    """What gives observations and actions their meaning."""

    task: str | None = None
    """None for the env's own, or else a built-in name or `CUSTOM`."""
    observations: tuple[str, ...]
    resolution: dict[str, tuple[int, int]]
    grid: tuple[int, int] | None = None
    attention: str | None = Field(pattern=r"^[\w-]+$")
    """None if the env made its own."""
    profile: str
    max_steps: int = Field(le=10**6)
    looks: int | None = None
    reward: dict[str, float]

    @field_validator("task")
    @classmethod
    def _names_no_code(cls, task: str | None) -> str | None:
        if task not in (None, CUSTOM, *TASKS):
            raise ValueError(f"must be one of {', '.join([*TASKS, CUSTOM])}")
        return task

    @classmethod
    def of(cls, env: HeadEnv) -> "PolicyEnv":
        task = env.task.name() if env.task.name() in TASKS else CUSTOM
        shapes = {name: space.shape for name, space in env.observation_space.items()}  # type: ignore[attr-defined]
        attention = env.attention_choice
        if not isinstance(attention, str) or ":" in attention:
            attention = None if env.settings.attention is None else CUSTOM
        values = {
            "task": None if type(env.task) is find_task(env.default_task) else task,
            "observations": sorted({*shapes, "action_mask"}),
            "resolution": {name: env.size_of(name) for name, shape in shapes.items() if len(shape) == 3},
            "grid": None if env.grid == type(env).grid else env.grid,
            "attention": attention,
            "profile": env.settings.profile,
            "max_steps": env.settings.max_steps,
            "looks": env.settings.looks if "looks" in env.task.takes else None,
            "reward": env.reward_weights,
        }
        return validate(cls, values, "The env of a saved policy")


class Header(Settings):
    version: Literal[1, 2] = 2
    env_id: str
    env: PolicyEnv
    geometry: Geometry
    other_geometries: tuple[Geometry, ...] = ()
    deterministic: bool

    @classmethod
    def of(cls, env: HeadEnv, deterministic: bool) -> "Header":
        if not (env.source.scenario or hasattr(env, "search")):
            raise InputError("Reset the env once before saving its policy, so that its head's rig is known.")
        rigs = simulated_rigs(env) or [env.search.head.rig]
        first, *others = {(each := Geometry.of(rig)).model_dump_json(): each for rig in rigs}.values()
        return cls(
            env_id=_id_of(env),
            env=PolicyEnv.of(env),
            geometry=first,
            other_geometries=tuple(others),
            deterministic=deterministic,
        )


def simulated_rigs(env: HeadEnv) -> list[Rig]:
    """One for each scenario, or none for a real head."""
    if env.source.scenario is None:
        return []
    return [scenario.rig for scenario in (env.scenarios if len(env.scenarios) > 1 else [env.source.scenario])]


def _id_of(env: HeadEnv) -> str:
    if env.spec and env.spec.namespace == "fovsim":
        return env.spec.id
    for name, entry_point in ENVS.items():  # made without `gymnasium.make`, or under the user's own id
        if entry_point == name_of(type(env)):
            return name
    raise InputError(f"A policy file can name only fovsim's own envs, and {type(env).__name__} is not one.")


class SavedPolicy:
    """The agent that such a file holds."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._network = _open(self.path)
        self.header = _header(self._network.metadata, self.path)
        self.env_id, self.env_kwargs = self.header.env_id, self.header.env.model_dump(exclude_none=True)
        self.reset(0)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """For worker processes, which open the file themselves."""
        return SavedPolicy, (self.path.resolve(),)

    def reset(self, seed: int) -> None:
        self._rng, self._state = np.random.default_rng(seed), self._network.first_state()

    def act(self, observation: Observation) -> Any:
        network, draws = self._network, not self.header.deterministic
        noise = None
        if draws and network.noise_shape is not None:
            noise = self._rng.standard_normal(network.noise_shape, np.float32)
        (output,), self._state = network.run(observation, self._state, noise)
        if network.outputs[0] != LOGITS:
            return self._finite(output).clip(-1, 1)
        if draws:
            output = output + self._rng.gumbel(size=output.shape)
        output = np.where(observation["action_mask"], output, -np.inf)
        self._finite(output.max())  # a network may itself bar an action with minus infinity
        return int(output.argmax())

    def _finite(self, values: np.ndarray) -> np.ndarray:
        if not np.isfinite(values).all():
            raise InputError(f"{self.path}: the network gave a value that is not finite. Train it again.")
        return values

    def check_settings(self, overrides: Mapping[str, Any]) -> None:
        for name, saved in self.header.env:
            if name in ("task", "attention") and saved == CUSTOM:
                if name not in overrides:
                    raise InputError(f"{self.path}: was trained with your own {name}. Give it as '{name}'.")
            elif name not in ("task", "reward") and overrides.get(name, saved) != saved:
                raise InputError(
                    f"{self.path}: was trained with {name}={saved!r}, not {overrides[name]!r}. "
                    "Leave that setting out, or train a policy with it."
                )

    def check_rig(self, rig: Rig) -> None:
        known = self.header.geometry, *self.header.other_geometries
        if differences := min((each.differences(Geometry.of(rig)) for each in known), key=len):
            raise InputError(
                f"{self.path}: was trained on another rig. On this one {'; '.join(differences)}. "
                "Train on this rig's twin: a scenario whose 'rig' is the rig file."
            )

    def check_spaces(self, env: HeadEnv) -> None:
        self._network.check_fit(env)


def _open(path: Path) -> Network:
    runtime()  # first, since nothing else helps without it
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES >> 20} MiB, the limit for a policy.")
    try:
        return Network(path.read_bytes(), path)
    except (OSError, UnreadableError):
        raise InputError(
            f"{path}: not a fovsim policy, or damaged or unreadable. Write one with save_policy(); "
            "Stable-Baselines3's own .zip holds pickles, and is never loaded."
        ) from None


def _header(metadata: Mapping[str, str], path: Path) -> Header:
    try:
        values = json.loads(metadata[KEY])
        version = values["version"]
    except (LookupError, ValueError, TypeError, RecursionError):
        raise InputError(f"{path}: holds no fovsim settings. Write it with save_policy().") from None
    if version not in range(1, VERSION + 1):
        raise InputError(
            f"{path}: policy format {version}, but this fovsim reads up to {VERSION}. Upgrade fovsim."
        )
    header = validate(Header, values, path)
    ours = [name for name in gymnasium.registry if name.startswith("fovsim/")]
    if header.env_id not in ours:
        raise InputError(f"{path}: {unknown_name('env', header.env_id, ours)}")
    return header
