"""Seeded randomness."""

import zlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

Rng = np.random.Generator
Item = TypeVar("Item")


def rng_for(name: str) -> Rng:
    """Each asset has its own stream, so that changing one leaves the others as they are."""
    return np.random.default_rng(zlib.crc32(name.encode()))


def pick(rng: Rng, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def shuffled(rng: Rng, items: Sequence[Item]) -> list[Item]:
    return [items[index] for index in rng.permutation(len(items))]
