"""Writes a trained policy as a file that `--agent` runs. Needs the extra `rl`."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from fovsim.envs.base import HeadEnv, Observation
from fovsim.experiments.policy_file import KEY, Header
from fovsim.experiments.policy_network import (
    ACTION,
    MAX_BYTES,
    NEXT,
    NOISE,
    STATE,
    Network,
    own_observations,
    wanted_output,
)
from fovsim.inputs.errors import InputError, needs_extra
from fovsim.inputs.writing import whole_file

with needs_extra("rl", "Saving a policy"):
    import onnx
    import torch

    from fovsim.experiments.policy_actors import Actor, actor_of
    from fovsim.experiments.policy_steps import Memory, Seen, Step
    from fovsim.experiments.policy_wrappers import head_env_in, steps_of

_TRIAL_STEPS = 6
_TOLERANCE = 1e-3  # of the largest output: far above rounding, and far below another branch of the code


def save_policy(
    model: Any, env: Any, path: str | Path, deterministic: bool = True, state: Any = None
) -> None:
    """`model` is Stable-Baselines3's or a `torch.nn.Module`; `env` trained it, or is like the one that did.

    A module takes the observation as `env` gives it, with a leading axis of one, and then the state if you
    give the `state` that begins an episode: a tensor or a tuple of them. It returns logits, an action, or a
    mean and a log standard deviation; and then the new state.

    Unless it is `deterministic`, the policy draws its actions by the episode's seed. It never overwrites.
    """
    with head_env_in(env) as bare:
        header = Header.of(bare, deterministic)
        actor = actor_of(model, bare.action_space, deterministic, state)
        with _evaluating(actor.module):
            outer = getattr(env, "single_observation_space", env.observation_space)
            graph = _Graph(actor, steps_of(env, actor.trained_on), bare, outer, deterministic)
            data = _with_header(graph.export(), header)
            graph.check_export(_fitting(data, header, bare, path))
    _write(data, Path(path))


def write_policy(network: onnx.ModelProto, env: Any, path: str | Path, deterministic: bool = True) -> None:
    """For a network from any framework. `policy_network` describes its inputs and outputs."""
    with head_env_in(env) as bare:
        header = Header.of(bare, deterministic)
        _fitting(data := _with_header(network, header), header, bare, path)
    _write(data, Path(path))


class _Graph(torch.nn.Module):
    """One step: from the env's own observations, any noise and the state to the output and next state."""

    def __init__(
        self, actor: Actor, steps: Sequence[Step], env: HeadEnv, outer: spaces.Space, deterministic: bool
    ) -> None:
        super().__init__()
        self.module, self._actor, self._steps = actor.module, actor, list(steps)
        self._spaces, (self._output, self._shape) = own_observations(env), wanted_output(env)
        for index, space in enumerate(self._spaces.values()):
            space.seed(index)
        self._noise = [NOISE] if self._output == ACTION and not deterministic else []
        self._device = next(chain(self.parameters(), self.buffers()), torch.zeros(0)).device
        self._steps += actor.last_steps(self._made_up_and_wrapped(), steps, outer)

    def forward(self, *values: torch.Tensor) -> tuple[torch.Tensor, ...]:
        names = [*self._spaces, *self._noise]
        given, memory = dict(zip(names, values, strict=False)), Memory(values[len(names) :], self._device)
        noise = given.pop(NOISE, None)
        output, log_std, squashed = self._actor.choose(self._wrapped(given, memory), memory)
        if output.shape != self._shape:
            raise InputError(
                f"The network's output, '{self._output}', has the shape {tuple(output.shape)}, but this env "
                f"needs {self._shape}."
            )
        if noise is not None:
            if log_std is None:
                raise InputError(
                    "The network gives no spread to draw actions from. Save it with deterministic=True, or "
                    "return a mean and a log standard deviation."
                )
            output = output + log_std.exp() * noise
        return (output.tanh() if squashed else output).float(), *(slot.after for slot in memory.slots)

    def export(self) -> onnx.ModelProto:
        inputs = self._tensors(self._made_up(), np.zeros(self._shape, np.float32))
        state = [torch.zeros_like(value) for value in self(*inputs)[1:]]
        names, network = [f"{STATE}{index}" for index in range(len(state))], io.BytesIO()
        try:
            with warnings.catch_warnings(action="ignore"):  # the tracer's notices; `check_export` tests it
                torch.onnx.export(
                    self.eval(),
                    (*inputs, *state),
                    network,  # type: ignore[arg-type]
                    input_names=[*self._spaces, *self._noise, *names],
                    output_names=[self._output, *(NEXT + name for name in names)],
                    dynamo=False,
                )
        except RuntimeError as error:
            raise InputError(f"The network cannot be written as ONNX: {error!s:.300}") from error
        return onnx.load_from_string(network.getvalue())

    def check_export(self, network: Network) -> None:
        """Tracing keeps one path through the code, and would silently lose the others."""
        rng, state, own_state = np.random.default_rng(0), network.first_state(), list[torch.Tensor]()
        for step in range(_TRIAL_STEPS):
            observation = self._made_up(blank=step == 2)
            noise = rng.standard_normal(self._shape, np.float32)
            wanted, *own_state = self(*self._tensors(observation, noise), *own_state)
            output, state = network.run(observation, state, noise)
            expected = wanted.cpu().numpy()
            scale = np.abs(expected[np.abs(expected) < 1e6]).max(initial=1)  # beyond that are masked logits
            if not np.allclose(output, expected, _TOLERANCE, _TOLERANCE * scale, equal_nan=True):
                raise InputError(
                    "The network acts otherwise once it is written as ONNX. Its forward must not branch in "
                    "Python on a tensor's values, draw random numbers, or remember anything but its state."
                )

    def _made_up(self, blank: bool = False) -> Observation:
        values = {name: space.sample() for name, space in self._spaces.items()}
        return {name: value * (not blank or name == "action_mask") for name, value in values.items()}

    def _made_up_and_wrapped(self) -> Seen:
        given = dict(zip(self._spaces, self._tensors(self._made_up()), strict=True))
        return self._wrapped(given, Memory((), self._device))

    def _tensors(self, observation: Observation, noise: np.ndarray | None = None) -> list[torch.Tensor]:
        arrays = [value[None] for value in observation.values()]
        arrays += [noise] if self._noise and noise is not None else []
        return [torch.tensor(array, device=self._device) for array in arrays]

    def _wrapped(self, seen: Seen, memory: Memory) -> Seen:
        for step in self._steps:
            seen = step(seen, memory)
        return seen


@contextmanager
def _evaluating(module: torch.nn.Module) -> Iterator[None]:
    """Training may go on afterwards, so its modes and its random numbers are left as they were."""
    modes = [(part, part.training) for part in module.modules()]
    try:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            module.eval()
            yield
    finally:
        for part, was_training in modes:
            part.training = was_training


def _with_header(network: onnx.ModelProto, header: Header) -> bytes:
    onnx.helper.set_model_props(network, {KEY: header.model_dump_json()})
    return network.SerializeToString()


def _fitting(data: bytes, header: Header, env: HeadEnv, path: object) -> Network:
    """Makes the checks that reading the file will make."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: would be over {MAX_BYTES >> 20} MiB, the limit for a policy.")
    network = Network(data, path)
    network.check_fit(env)
    if network.outputs[0] == ACTION and not header.deterministic and NOISE not in network.inputs:
        raise InputError(f"{path}: to draw continuous actions, the network needs the input '{NOISE}'.")
    return network


def _write(data: bytes, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: cannot be written (File exists). Choose another path.")
    with whole_file(path, overwrite=False) as draft:
        draft.write_bytes(data)
