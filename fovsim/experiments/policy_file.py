"""A saved policy: one ONNX file, whose metadata holds the env's settings and the cameras' geometry.

Reading it unpickles nothing, and imports nothing that the file names. The metadata entry "fovsim" is JSON:

    version: 1.
    env_id, env: The env, and its task, observations, resolution, grid, attention, profile, max_steps
        and reward.
    geometry: Each camera's field of view, the stereo baseline, and whether there is a turning base.
    deterministic: Whether to take the likeliest discrete action or to draw one.

The network's inputs are observations by name, each with a leading axis of one. Its output is "logits" for
discrete actions, which fovsim masks, or else "action". It carries no state between steps.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from pydantic import Field

from fovsim.envs.base import HeadEnv, Observation
from fovsim.head import Rig
from fovsim.inputs.errors import InputError, needs_extra, unknown_name
from fovsim.inputs.settings import Settings, validate

KEY, VERSION = "fovsim", 1
MAX_BYTES = 256 << 20
CUSTOM = "custom"
"""Stands for an attention or a task of the user's own, which must be given again to run the policy."""
_TOLERANCE = 0.05  # more than a calibration changes, and less than another lens does


class Geometry(Settings):
    fov_deg: dict[Literal["left", "right", "tele"], tuple[float, float]] = Field(min_length=2)
    baseline: float
    """0 without stereo."""
    base: bool

    @classmethod
    def of(cls, rig: Rig) -> "Geometry":
        fields = {name: tuple(map(math.degrees, rig.camera(name).fov)) for name in rig.camera_names}
        baseline = math.dist(rig.spec("left").position, rig.right.position) if rig.right else 0.0
        return cls.model_validate({"fov_deg": fields, "baseline": baseline, "base": rig.base is not None})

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
        return found


class PolicyEnv(Settings):
    """What gives observations and actions their meaning."""

    task: Literal["custom"] | None = None
    """None for the env's own."""
    observations: tuple[str, ...]
    resolution: dict[str, tuple[int, int]]
    grid: tuple[int, int] | None = None
    attention: str | None = Field(pattern=r"^[\w-]+$")
    """None if the env made its own."""
    profile: str
    max_steps: int = Field(le=10**6)
    reward: dict[str, float]

    @classmethod
    def of(cls, env: HeadEnv) -> "PolicyEnv":
        shapes = {name: space.shape for name, space in env.observation_space.items()}  # type: ignore[attr-defined]
        attention = env.attention_choice
        if not isinstance(attention, str) or ":" in attention:
            attention = None if env.settings.attention is None else CUSTOM
        values = {
            "task": None if env.task.name() == env.default_task else CUSTOM,
            "observations": sorted({*shapes, "action_mask"}),
            "resolution": {name: env.size_of(name) for name, shape in shapes.items() if len(shape) == 3},
            "grid": env.grid,
            "attention": attention,
            "profile": env.settings.profile,
            "max_steps": env.settings.max_steps,
            "reward": env.reward_weights,
        }
        return validate(cls, values, "The env of a saved policy")


class Header(Settings):
    version: Literal[1] = 1
    env_id: str
    env: PolicyEnv
    geometry: Geometry
    deterministic: bool


class SavedPolicy:
    """The agent that such a file holds."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._session = _open(self.path)
        self.header = _header(self._session.get_modelmeta().custom_metadata_map, self.path)
        self.env_id, self.env_kwargs = self.header.env_id, self.header.env.model_dump(exclude_none=True)
        self._inputs = {entry.name: entry for entry in self._session.get_inputs()}
        self._discrete = self._session.get_outputs()[0].name == "logits"
        self.reset(0)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """For worker processes, which open the file themselves."""
        return SavedPolicy, (self.path.resolve(),)

    def reset(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, observation: Observation) -> Any:
        output = self._run(observation)
        if not np.isfinite(output).all():
            raise InputError(f"{self.path}: the network gave a value that is not finite. Train it again.")
        if not self._discrete:
            return output.clip(-1, 1)
        if not self.header.deterministic:
            output = output + self._rng.gumbel(size=output.shape)
        return int(np.where(observation["action_mask"], output, -np.inf).argmax())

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
        if differences := self.header.geometry.differences(Geometry.of(rig)):
            raise InputError(
                f"{self.path}: was trained on another rig. On this one {'; '.join(differences)}. "
                "Train on this rig's twin: a scenario whose 'rig' is the rig file."
            )

    def check_spaces(self, env: HeadEnv) -> None:
        """Tries the network on a made-up observation."""
        wanted = (env.choices,) if isinstance(env.action_space, gymnasium.spaces.Discrete) else (3,)
        try:
            fits = self._run(env.observation_space.sample()).shape == wanted
        except Exception:  # ONNX Runtime's errors share no narrower base
            fits = False
        if not fits or self._discrete != isinstance(env.action_space, gymnasium.spaces.Discrete):
            raise InputError(f"{self.path}: its network does not fit {self.env_id}'s spaces. Train it again.")

    def _run(self, observation: Observation) -> np.ndarray:
        return self._session.run(None, {name: observation[name][None] for name in self._inputs})[0][0]


def _open(path: Path) -> Any:
    with needs_extra("rl", "A saved policy"):
        import onnxruntime
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES >> 20} MiB, the limit for a policy.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
    except Exception:  # as above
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
    if version != VERSION:
        raise InputError(f"{path}: policy format {version}, but this fovsim reads {VERSION}. Upgrade fovsim.")
    header = validate(Header, values, path)
    ours = [name for name in gymnasium.registry if name.startswith("fovsim/")]
    if header.env_id not in ours:
        raise InputError(f"{path}: {unknown_name('env', header.env_id, ours)}")
    if header.env.grid and header.env_id != "fovsim/Gaze-v0":
        raise InputError(f"{path}: env.grid is only for fovsim/Gaze-v0. Write it with save_policy().")
    return header
