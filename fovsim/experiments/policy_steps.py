"""What wrappers do to observations, as PyTorch steps that go into a saved network with their state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import torch

from fovsim.inputs.errors import InputError

Seen = dict[str, torch.Tensor]
"""An observation for a batch of one. Once it is flattened, its only key is `FLAT`."""
FLAT = "observation"


@dataclass
class Slot:
    """One float32 tensor of the network's state."""

    before: torch.Tensor
    after: torch.Tensor


class Memory:
    """One step's state. Without `given` tensors it is that of an episode's first step, which is all zero."""

    def __init__(self, given: Sequence[torch.Tensor], device: torch.device) -> None:
        self._given, self._device = iter(given), device
        self.slots: list[Slot] = []

    def slot(self, shape: Sequence[int]) -> Slot:
        before = next(self._given, None)
        before = torch.zeros(tuple(shape), device=self._device) if before is None else before
        self.slots.append(Slot(before, before))
        return self.slots[-1]

    @cached_property
    def has_begun(self) -> torch.Tensor:
        slot = self.slot((1,))
        slot.after = slot.before * 0 + 1
        return slot.before[0] > 0


Step = Callable[[Seen, Memory], Seen]


def by_key(value: Any) -> Mapping[str, Any]:
    """For what is a mapping or a `Dict` space only while the observation is not flattened."""
    return getattr(value, "spaces", value) if isinstance(value, Mapping) else {FLAT: value}


@dataclass
class Normalise:
    """With the statistics as they stand when the policy is saved."""

    statistics: Mapping[str, Any]
    epsilon: float
    limit: float = torch.inf

    def __call__(self, seen: Seen, memory: Memory) -> Seen:
        return {
            name: self._of(name, value) if name in self.statistics else value for name, value in seen.items()
        }

    def _of(self, name: str, value: torch.Tensor) -> torch.Tensor:
        running = self.statistics[name]
        if running.mean.shape != value.shape[1:]:
            raise InputError(
                f"The input '{name}' was normalised with the shape {running.mean.shape}, but the env gives "
                f"{tuple(value.shape[1:])}. Give the env that trained the policy, without ground truth."
            )
        mean, variance = (
            torch.tensor(each, device=value.device).double() for each in (running.mean, running.var)
        )
        scaled = (value.double() - mean) / torch.sqrt(variance + self.epsilon)
        return scaled.float().clamp(-self.limit, self.limit)


def _pushed(value: torch.Tensor, older: torch.Tensor, slot: Slot, axis: int) -> torch.Tensor:
    """The stack with `value` as its newest frame. The slot keeps all but its oldest."""
    stack, depth = torch.cat([older, value.float()], axis), int(value.shape[axis])
    slot.after = stack.narrow(axis, depth, int(older.shape[axis]))
    return stack.to(value.dtype)


def _history(value: torch.Tensor, frames: int, axis: int, memory: Memory) -> Slot:
    shape = [int(side) for side in value.shape]
    shape[axis] *= frames - 1
    return memory.slot(shape)


def stack_channels(stacked: Any, seen: Seen, memory: Memory) -> Seen:
    """Stable-Baselines3's way: along an axis that exists, with zeros before the episode."""
    if stacked.n_stack == 1:
        return seen
    parts, result = getattr(stacked, "sub_stacked_observations", {FLAT: stacked}), {}
    for name, value in seen.items():
        axis = parts[name].stack_dimension % value.dim()
        slot = _history(value, stacked.n_stack, axis, memory)
        result[name] = _pushed(value, slot.before, slot, axis)
    return result


def stack_frames(frames: int, padding: Mapping[str, Any] | None, seen: Seen, memory: Memory) -> Seen:
    """Gymnasium's way: along a new axis. Without `padding`, the first frame stands for those before it."""
    result = {name: value[:, None] for name, value in seen.items()}
    for name, value in result.items() if frames > 1 else ():
        first = value if padding is None else torch.tensor(padding[name], device=value.device)
        slot = _history(value, frames, 1, memory)
        result[name] = _pushed(value, torch.where(memory.has_begun, slot.before, first.float()), slot, 1)
    return result


def flatten(seen: Seen, memory: Memory) -> Seen:
    common = reduce(torch.promote_types, (value.dtype for value in seen.values()))
    return {FLAT: torch.cat([value.reshape(1, -1).to(common) for value in seen.values()], 1)}


def keep_only(keys: Sequence[str], seen: Seen, memory: Memory) -> Seen:
    return {name: value for name, value in seen.items() if name in keys}


@dataclass
class ChannelsFirst:
    keys: Sequence[str]

    def __call__(self, seen: Seen, memory: Memory) -> Seen:
        return {
            name: value.permute(0, 3, 1, 2) if name in self.keys else value for name, value in seen.items()
        }


def extract(key: str, seen: Seen, memory: Memory) -> Seen:
    if key not in seen:
        raise InputError(f"The input '{key}' is not among the env's observations ({', '.join(seen)}).")
    return {FLAT: seen[key]}
