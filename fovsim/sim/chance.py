"""Draws from a scenario's ranges and lists."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def draw_count(rng: np.random.Generator, bounds: tuple[int, int]) -> int:
    return int(rng.integers(*bounds, endpoint=True))


def deal(rng: np.random.Generator, choices: Sequence[T], count: int) -> Iterator[T]:
    """In random order, repeating none until all have come up."""
    order = rng.permutation(len(choices))
    return (choices[order[index % len(choices)]] for index in range(count))
