"""The part of a model that chooses actions, in one form for Stable-Baselines3's and for the user's own."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces

from fovsim.experiments.policy_steps import FLAT, ChannelsFirst, Memory, Normalise, Seen, Step, by_key
from fovsim.inputs.errors import InputError

_NOT_OURS = "A saved policy runs without ground truth, and with only the wrappers that it can hold."


class Choice(NamedTuple):
    centre: torch.Tensor
    """Logits, or the mean action."""
    log_std: torch.Tensor | None = None
    squashed: bool = False
    """Whether the action goes through tanh, after any noise is added."""


class Actor(ABC):
    module: torch.nn.Module
    trained_on: Any = None
    """The env that the model still holds."""

    @abstractmethod
    def choose(self, seen: Seen, memory: Memory) -> Choice: ...

    @abstractmethod
    def last_steps(self, seen: Seen, steps: Sequence[Step], outer: spaces.Space) -> list[Step]:
        """Checks what `steps` have made of an observation, and gives any steps that must follow.

        `outer` is the space of the env with its wrappers.
        """


def actor_of(model: Any, actions: spaces.Space, deterministic: bool, state: Any) -> Actor:
    if isinstance(model, torch.nn.Module):
        return OwnActor(model, actions, state)
    if state is not None:
        raise InputError("'state' is for a module of your own. A Stable-Baselines3 model brings its own.")
    return BaselinesActor(model, actions, deterministic)


class _Watched(dict):
    """Notes the keys that are read, so that an error can name them."""

    def __init__(self, seen: Seen) -> None:
        super().__init__(seen)
        self.read: list[str] = []

    def __getitem__(self, name: str) -> torch.Tensor:
        self.read.append(name)
        return super().__getitem__(name)


class OwnActor(Actor):
    def __init__(self, module: torch.nn.Module, actions: spaces.Space, state: Any) -> None:
        self.module, self._actions, self._state = module, actions, state
        self._initial = [] if state is None else _leaves(state)
        if not all(isinstance(value, torch.Tensor) for value in self._initial):
            raise InputError(f"'state' must be a tensor or a tuple of tensors, not {state!r:.60}.")

    def last_steps(self, seen: Seen, steps: Sequence[Step], outer: spaces.Space) -> list[Step]:
        for name, space in by_key(outer).items():
            if name in seen and seen[name].shape[1:] != space.shape:
                raise InputError(
                    f"The input '{name}' has the shape {space.shape} in training, but would have "
                    f"{tuple(seen[name].shape[1:])}. {_NOT_OURS}"
                )
        return []

    def choose(self, seen: Seen, memory: Memory) -> Choice:
        slots, before = [], []
        for initial in self._initial:
            slots.append(slot := memory.slot(initial.shape))
            first = initial.detach().to(slot.before)
            value = torch.where(memory.has_begun, slot.before, first) if first.any() else slot.before
            before.append(value.to(initial.dtype))
        state = [] if self._state is None else [_like(self._state, iter(before))]
        outputs = _leaves(self._forward(seen, state))
        heads, after = outputs[: len(outputs) - len(slots)], outputs[len(outputs) - len(slots) :]
        self._check(heads, after)
        for slot, value in zip(slots, after, strict=True):
            slot.after = value.float()
        return Choice(*heads)

    def _forward(self, seen: Seen, state: list[Any]) -> Any:
        watched = _Watched(seen)
        try:
            return self.module(seen.get(FLAT, watched), *state)
        except Exception as error:
            if watched.read and (name := watched.read[-1]) not in seen:
                raise _lacking(name, seen) from error
            names = dict.fromkeys(reversed(watched.read)) or seen
            inputs = ", ".join(f"'{name}' ({_in_words(seen[name])})" for name in names if name in seen)
            raise InputError(
                f"The network fails on its input{'s, the latest first:' if len(names) > 1 else ''} {inputs}. "
                f"{type(error).__name__}: {error!s:.300}"
            ) from error

    def _check(self, heads: list[Any], after: list[Any]) -> None:
        is_discrete = isinstance(self._actions, spaces.Discrete)
        are_tensors = all(isinstance(value, torch.Tensor) for value in (*heads, *after))
        if not are_tensors or len(heads) not in ((1,) if is_discrete else (1, 2)):
            wanted = "logits" if is_discrete else "an action, or a mean and a log standard deviation"
            rest = ", followed by the new state" if self._initial else ""
            raise InputError(f"The network must return {wanted}{rest}, as tensors, and nothing else.")
        if len(heads) == 2 and heads[1].shape not in (self._actions.shape, (1, *self._actions.shape)):  # type: ignore[misc]
            raise InputError(
                f"The network's second output is {_in_words(heads[1])}. It must be the log standard "
                "deviation of each number of the action."
            )
        for index, (old, new) in enumerate(zip(self._initial, after, strict=True)):
            if old.shape != new.shape:
                raise InputError(
                    f"The network's state {index} goes in as {_in_words(old)} and comes out as "
                    f"{_in_words(new)}."
                )


class BaselinesActor(Actor):
    def __init__(self, model: Any, actions: spaces.Space, deterministic: bool) -> None:
        policy: Any = getattr(model, "policy", None)
        if not any(hasattr(policy, part) for part in ("mlp_extractor", "actor", "q_net")):
            raise InputError(
                "save_policy takes PPO, A2C, MaskablePPO, RecurrentPPO, SAC, TD3, DDPG, DQN or a "
                f"torch.nn.Module, not {type(model).__name__}. For an ONNX network, use write_policy."
            )
        if policy.action_space != actions:
            raise InputError(f"The model's actions are {policy.action_space}, but the env's are {actions}.")
        if getattr(model, "use_sde", False) and not deterministic:
            raise InputError("gSDE's noise serves only training. Save this model with deterministic=True.")
        self.module = self._policy = policy
        self.trained_on, self._model, self._deterministic = model.get_env(), model, deterministic

    def last_steps(self, seen: Seen, steps: Sequence[Step], outer: spaces.Space) -> list[Step]:
        wanted, turned = by_key(self._policy.observation_space), []
        for name, space in wanted.items():
            if name not in seen:
                raise _lacking(name, seen)
            shape = tuple(seen[name].shape[1:])
            if shape != space.shape and len(shape) == 3 and (shape[2], *shape[:2]) == space.shape:
                turned.append(name)
            elif shape != space.shape:
                raise InputError(
                    f"The model's input '{name}' has the shape {space.shape}, but the env gives {shape}. "
                    "Give the env that trained it, with its wrappers."
                )
        is_normalised = any(isinstance(step, Normalise) for step in steps)
        if not is_normalised and (lost := self._normalised_input(seen, wanted)):
            raise InputError(
                f"The model's input '{lost}' was normalised in training. Give the env with that wrapper, as "
                "VecNormalize.load() restores it."
            )
        return [ChannelsFirst(turned)]

    def choose(self, seen: Seen, memory: Memory) -> Choice:
        policy = self._policy
        wanted = {name: seen[name] for name in by_key(policy.observation_space)}
        observation = wanted.get(FLAT, wanted)
        if hasattr(policy, "mlp_extractor"):
            return self._of_actor_critic(observation, memory)
        if hasattr(policy, "q_net"):
            return Choice(self._epsilon_greedy(policy.q_net(observation)))
        if hasattr(policy.actor, "get_action_dist_params"):
            mean, log_std, _ = policy.actor.get_action_dist_params(observation)
            return Choice(mean, log_std, squashed=True)
        return Choice(policy.actor(observation))

    def _of_actor_critic(self, observation: Any, memory: Memory) -> Choice:
        policy = self._policy
        features = policy.extract_features(observation)
        features = features if policy.share_features_extractor else features[0]
        if lstm := getattr(policy, "lstm_actor", None):
            hidden, cell = (memory.slot((lstm.num_layers, 1, lstm.hidden_size)) for _ in range(2))
            sequence, (hidden.after, cell.after) = lstm(features[None], (hidden.before, cell.before))
            features = sequence[0]
        centre = policy.action_net(policy.mlp_extractor.forward_actor(features))
        return Choice(centre, getattr(policy, "log_std", None), policy.squash_output)

    def _epsilon_greedy(self, values: torch.Tensor) -> torch.Tensor:
        """As logits."""
        if self._deterministic or not (rate := self._model.exploration_rate):
            return values
        is_best = (values >= values.amax(1, keepdim=True)).float()
        return torch.log(rate / values.shape[1] + (1 - rate) * is_best)

    def _normalised_input(self, seen: Seen, wanted: Mapping[str, spaces.Box]) -> str | None:
        """A loaded model has lost its VecNormalize, but keeps the last observation that it was given."""
        last = getattr(self._model, "_last_obs", None)
        for name, values in () if last is None else by_key(last).items():
            space = wanted[name]
            is_retyped = values.dtype != seen[name].cpu().numpy().dtype
            if is_retyped or np.any((values < space.low) | (values > space.high)):
                return name
        return None


def _lacking(name: str, seen: Seen) -> InputError:
    return InputError(f"The network's input '{name}' is not among the env's ({', '.join(seen)}). {_NOT_OURS}")


def _in_words(value: torch.Tensor) -> str:
    return f"{str(value.dtype).removeprefix('torch.')} {tuple(value.shape)}"


def _leaves(value: Any) -> list[Any]:
    return [leaf for each in value for leaf in _leaves(each)] if isinstance(value, tuple | list) else [value]


def _like(pattern: Any, leaves: Any) -> Any:
    """The leaves, nested as the pattern is."""
    if not isinstance(pattern, tuple | list):
        return next(leaves)
    return getattr(pattern, "_make", tuple)(_like(each, leaves) for each in pattern)
