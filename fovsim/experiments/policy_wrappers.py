"""Takes a training env apart: the fovsim env inside, and the steps that repeat what its wrappers do."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import gymnasium
from gymnasium import vector, wrappers
from stable_baselines3.common import vec_env

from fovsim.envs.base import HeadEnv
from fovsim.envs.wrappers import WithGroundTruth
from fovsim.experiments import policy_steps as steps
from fovsim.experiments.policy_steps import FLAT, ChannelsFirst, Normalise, Step, by_key
from fovsim.inputs.errors import InputError

Ask = Callable[[str], Any]
"""Gives an attribute of a wrapper, which may be in another process."""


def _stack_frames(ask: Ask) -> Step:
    padding = None if ask("padding_type") == "reset" else by_key(ask("padding_value"))
    return partial(steps.stack_frames, ask("stack_size"), padding)


def _channels_first(ask: Ask) -> Step:
    is_flat = not isinstance(ask("observation_space"), gymnasium.spaces.Dict)
    return ChannelsFirst(() if ask("skip") else (FLAT,) if is_flat else ask("image_space_keys"))


def _normalise(ask: Ask) -> Step:
    return Normalise(by_key(ask("obs_rms")), ask("epsilon"))


_STEPS: dict[type, Callable[[Ask], Step]] = {
    vec_env.VecNormalize: lambda ask: Normalise(
        by_key(ask("obs_rms")) if ask("norm_obs") else {}, ask("epsilon"), ask("clip_obs")
    ),
    vec_env.VecFrameStack: lambda ask: partial(steps.stack_channels, ask("stacked_obs")),
    vec_env.VecTransposeImage: _channels_first,
    vec_env.VecExtractDictObs: lambda ask: partial(steps.extract, ask("key")),
    wrappers.FrameStackObservation: _stack_frames,
    wrappers.NormalizeObservation: _normalise,
    wrappers.FlattenObservation: lambda ask: steps.flatten,
    wrappers.FilterObservation: lambda ask: partial(steps.keep_only, ask("filter_keys")),
    wrappers.vector.NormalizeObservation: _normalise,
    wrappers.vector.FlattenObservation: lambda ask: steps.flatten,
    wrappers.vector.FilterObservation: lambda ask: partial(steps.keep_only, ask("wrapper").filter_keys),
}
_CHANGING = (
    gymnasium.ObservationWrapper,
    gymnasium.ActionWrapper,
    wrappers.MaxAndSkipObservation,
    vector.VectorObservationWrapper,
    vector.VectorActionWrapper,
)
_HARMLESS = WithGroundTruth, wrappers.ClipAction, wrappers.vector.ClipAction
"""A network that reads the truth is refused by that input's name, and a saved action is always clipped."""


class Layer(NamedTuple):
    kind: type
    ask: Ask

    def step(self) -> Step | None:
        if known := next((kind for kind in self.kind.__mro__ if kind in _STEPS), None):
            return _STEPS[known](self.ask)
        if issubclass(self.kind, _CHANGING) and not issubclass(self.kind, _HARMLESS):
            raise InputError(
                f"A saved policy cannot hold the wrapper {self.kind.__name__}, which changes observations or "
                "actions. Do that work in the network instead."
            )
        return None


def steps_of(env: Any, trained_on: Any = None) -> list[Step]:
    """Innermost first. A model's own env, `trained_on`, knows best, but a loaded model may have none."""
    found: list[Step] = []
    for layers_of in (_layers_of_each, _layers_of_batch):
        own = [] if trained_on is None else _steps(layers_of(trained_on))
        is_telling = any(not isinstance(step, ChannelsFirst) for step in own)
        found += own if is_telling else _steps(layers_of(env))
    return found


@contextmanager
def head_env_in(env: Any) -> Iterator[HeadEnv]:
    """A vector env gives the equivalent single env, or its first, or from a worker process a copy of that."""
    core = _peel(env)[1]
    if _has_closed_workers(core):
        raise InputError("The vector env is closed. Save the policy first, or give a new env like it.")
    is_ours = hasattr(core, "make_single") or _has_workers(core)
    if hasattr(core, "make_single"):
        core = core.make_single()
    elif hasattr(core, "get_attr"):
        core = _ask_first(core, "unwrapped")
    try:
        if not isinstance(bare := getattr(core, "unwrapped", core), HeadEnv):
            raise InputError(f"A policy is saved with one of fovsim's envs, not with {bare!r:.100}.")
        yield bare
    finally:
        if is_ours:
            core.close()


def _steps(layers: list[Layer]) -> list[Step]:
    return [step for layer in reversed(layers) if (step := layer.step())]


def _peel(env: Any) -> tuple[list[Layer], Any]:
    """Its wrappers, outermost first, and what they wrap."""
    layers = []
    while isinstance(env, gymnasium.Wrapper | vector.VectorWrapper | vec_env.VecEnvWrapper):
        layers.append(Layer(type(env), partial(getattr, env)))
        env = env.venv if isinstance(env, vec_env.VecEnvWrapper) else env.env
    return layers, env


def _layers_of_batch(env: Any) -> list[Layer]:
    return [] if isinstance(env, gymnasium.Env) else _peel(env)[0]


def _layers_of_each(env: Any) -> list[Layer]:
    """Those round a single env, or round the first of a vector env."""
    layers, core = _peel(env)
    if isinstance(env, gymnasium.Env):
        return layers
    if isinstance(core, vec_env.DummyVecEnv | vector.SyncVectorEnv):
        return _peel(core.envs[0])[0]
    return _layers_in_worker(core) if _has_workers(core) and not core.closed else []


def _layers_in_worker(envs: Any) -> list[Layer]:
    """Wrappers may hold files and lambdas, which cannot leave a worker. So it is asked for their names."""
    text = envs.call("__str__")[0] if hasattr(envs, "call") else envs.env_method("__str__", indices=0)[0]
    kinds = {kind.__name__: kind for kind in _descendants(gymnasium.Wrapper)}
    found = [kinds[name] for name in re.findall(r"<(\w+)(?=<)", text) if name in kinds]
    if twice := [kind for kind in found if kind in _STEPS and found.count(kind) > 1]:
        raise InputError(f"Workers' envs have {twice[0].__name__} twice. Save from an env in this process.")
    return [Layer(kind, partial(_ask_first, envs)) for kind in found]


def _descendants(kind: Any) -> Iterator[type]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def _ask_first(envs: Any, name: str) -> Any:
    return (envs.get_attr(name, 0) if isinstance(envs, vec_env.VecEnv) else envs.get_attr(name))[0]


def _has_workers(envs: Any) -> bool:
    return isinstance(envs, vec_env.SubprocVecEnv | vector.AsyncVectorEnv)


def _has_closed_workers(envs: Any) -> bool:
    return _has_workers(envs) and envs.closed
