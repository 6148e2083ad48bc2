"""An env remembers its arguments, so that copies and workers can make it again."""

from abc import ABCMeta
from functools import partial
from typing import Any, Self

import gymnasium
import numpy as np

from fovsim.envs.recordings import with_recorded_options

Observation = dict[str, np.ndarray]


class _EnvType(ABCMeta):
    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        """Here, and not in a constructor, so that a subclass's own arguments come from a recording too."""
        return super().__call__(*arguments, **with_recorded_options(cls.task, options))  # type: ignore[attr-defined]


class RemakeableEnv(gymnasium.Env[Observation, Any], metaclass=_EnvType):
    task = "posters"
    options: dict[str, Any]
    """The keyword arguments that it was made with."""
    _arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        env = super().__new__(cls)
        env._arguments, env.options = arguments, options
        return env

    def __reduce__(self) -> tuple[Any, ...]:
        """As with Gymnasium's own physics envs, a copy has the same settings and needs a reset."""
        return partial(type(self), *self._arguments, **self.options), (), {"spec": self.spec}
