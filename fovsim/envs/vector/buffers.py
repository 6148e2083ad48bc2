"""New arrays for each step's observations, on memory that the caller has finished with."""

import math
import weakref

import numpy as np

_MOST_SPARE = 2


class Recycler:
    """The system would clear each new page first, which takes nearly as long as drawing on it."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._shape, self._dtype = shape, dtype
        self._spare: list[np.ndarray] = []

    def empty(self) -> np.ndarray:
        memory = self._spare.pop() if self._spare else np.empty(math.prod(self._shape), self._dtype)
        owner = np.asarray(memory.data)  # every view of the result keeps this one alive
        weakref.finalize(owner, self._take_back, memory)
        return owner.reshape(self._shape)

    def _take_back(self, memory: np.ndarray) -> None:
        if len(self._spare) < _MOST_SPARE:
            self._spare.append(memory)
