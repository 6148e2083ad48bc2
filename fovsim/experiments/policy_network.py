"""Runs the ONNX network of a saved policy, and checks that it fits an env.

Inputs:
    An observation's key: that observation as the env gives it, with a leading axis of one.
    "state.NAME": float32 of a fixed shape. It is zero as an episode begins, and afterwards what the output
        "next_state.NAME" was at the step before.
    "noise": for continuous actions, float32 of the action's shape. It is drawn from the standard normal
        distribution, or is zero if the policy is deterministic.

The first output is "logits" for discrete actions, or else "action". It has a leading axis of one too.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from fovsim.envs.base import HeadEnv, Observation
from fovsim.inputs.errors import InputError, needs_extra

LOGITS, ACTION, NOISE, STATE, NEXT = "logits", "action", "noise", "state.", "next_"
MAX_BYTES = 256 << 20
"""Of a file, and of its state."""
_ONNX_TYPES = {"float32": "float", "float64": "double"}


def runtime() -> Any:
    with needs_extra("rl", "A saved policy"):
        import onnxruntime
    return onnxruntime


def own_observations(env: HeadEnv) -> dict[str, Any]:
    """Each key's space, made anew, since `VecNormalize` alters the env's own."""
    return {name: env.observers[name].space(env) for name in env.observation_space}  # type: ignore[attr-defined]


def wanted_output(env: HeadEnv) -> tuple[str, tuple[int, ...]]:
    """Its name and shape."""
    space = env.action_space
    return (LOGITS, (1, int(space.n))) if isinstance(space, spaces.Discrete) else (ACTION, (1, *space.shape))  # type: ignore[misc]


class UnreadableError(InputError):
    """The bytes are not a network that ONNX Runtime can run."""


class Network:
    """`name` starts each of its errors."""

    def __init__(self, data: bytes, name: object) -> None:
        onnxruntime = runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UnreadableError(f"{name}: ONNX Runtime cannot run this network ({error!s:.300}).") from None
        self._name = name
        self.metadata: Mapping[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.inputs = {entry.name: entry for entry in self._session.get_inputs()}
        self.outputs = [entry.name for entry in self._session.get_outputs()]
        self._states = {key: _sides(entry) for key, entry in self.inputs.items() if key.startswith(STATE)}
        self.noise_shape = _sides(self.inputs[NOISE]) if NOISE in self.inputs else None
        if 4 * sum(map(math.prod, [*self._states.values(), self.noise_shape or ()])) > MAX_BYTES:
            raise InputError(f"{name}: its state is over {MAX_BYTES >> 20} MiB, the limit for a policy.")
        if lost := [key for key in self._states if NEXT + key not in self.outputs]:
            raise self._misfit(f"the input '{lost[0]}' has no output '{NEXT}{lost[0]}'")

    def first_state(self) -> dict[str, np.ndarray]:
        return {name: np.zeros(shape, np.float32) for name, shape in self._states.items()}

    def run(
        self, observation: Observation, state: Mapping[str, np.ndarray], noise: np.ndarray | None = None
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The first output, and the next state."""
        feed = {name: observation[name][None] for name in self.inputs if name in observation} | dict(state)
        if self.noise_shape is not None:
            feed[NOISE] = np.zeros(self.noise_shape, np.float32) if noise is None else noise
        output, *after = self._session.run([self.outputs[0], *(NEXT + name for name in state)], feed)
        return output, dict(zip(state, after, strict=True))

    def check_fit(self, env: HeadEnv) -> None:
        """By what the network declares, and then by a made-up observation."""
        given, (output, shape) = own_observations(env), wanted_output(env)
        for name in self.inputs:
            if name not in self._states and name != NOISE:
                self._check_input(name, given)
        if self.outputs[0] != output:
            raise self._misfit(f"its first output is '{self.outputs[0]}', and must be '{output}'")
        try:
            made, state = self.run(
                {name: space.sample() for name, space in given.items()}, self.first_state()
            )
        except Exception as error:  # as above
            raise self._misfit(f"it fails on the inputs {', '.join(self.inputs)} ({error!s:.300})") from None
        if made.shape != shape:
            raise self._misfit(f"the output '{output}' has the shape {made.shape}, and must have {shape}")
        for name, value in state.items():
            if (value.shape, value.dtype) != (self._states[name], np.float32):
                raise self._misfit(
                    f"the output '{NEXT}{name}' differs in shape or type from the input '{name}'"
                )

    def _check_input(self, name: str, given: Mapping[str, spaces.Box]) -> None:
        if name not in given:
            raise self._misfit(f"the input '{name}' is not among the env's observations ({', '.join(given)})")
        entry, shape, kind = self.inputs[name], (1, *given[name].shape), str(given[name].dtype)
        fits = len(entry.shape) == len(shape) and all(
            side == size or not isinstance(side, int) for side, size in zip(entry.shape, shape, strict=True)
        )
        if (entry.shape and not fits) or entry.type != f"tensor({_ONNX_TYPES.get(kind, kind)})":
            raise self._misfit(
                f"the input '{name}' is {entry.type} {tuple(entry.shape)}, but the env gives {kind} {shape}"
            )

    def _misfit(self, reason: str) -> InputError:
        return InputError(f"{self._name}: the network does not fit the env: {reason}.")


def _sides(entry: Any) -> tuple[int, ...]:
    """An axis of no stated length is the batch's."""
    return tuple(side if isinstance(side, int) else 1 for side in entry.shape)
