"""A native vector env as Stable-Baselines3 takes it. It needs the extra `rl`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from fovsim.envs.base import HeadEnv
from fovsim.envs.vector.base import HeadVectorEnv
from fovsim.inputs.errors import InputError, needs_extra

with needs_extra("rl", "The adapter for Stable-Baselines3"):
    from stable_baselines3.common.vec_env import VecEnv
    from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices


class NativeVecEnv(VecEnv):
    """`NativeVecEnv("fovsim/Find-v0", 256, ...)` takes the arguments of `gymnasium.make_vec`.

    Only the step that ends an episode has an info. Wrap it in `VecMonitor` to log returns and lengths.
    """

    def __init__(self, env_id: str, num_envs: int, **options: Any) -> None:
        envs = gymnasium.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        if not isinstance(envs, HeadVectorEnv):
            envs.close()
            raise InputError(f"{env_id} has no native vector env. Use Stable-Baselines3's make_vec_env.")
        self.native = envs
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def make_single(self) -> HeadEnv:
        return self.native.make_single()

    def reset(self) -> Any:
        observations, _ = self.native.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, info = self.native.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for env in np.flatnonzero(terminated | truncated).tolist():
            last = {
                "terminal_observation": info["final_obs"][env],
                "TimeLimit.truncated": bool(truncated[env]),
            }
            infos[env] = _row(info["final_info"], env) | last
        return observations, rewards.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.native.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.native, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(
            f"The envs of a batch have no attributes of their own, so '{attr_name}' cannot be set."
        )

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise InputError(
                f"The envs of a batch have only the method 'action_masks', and no '{method_name}'."
            )
        return list(self.native.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[None]:
        return [None] * self.num_envs


def _row(info: dict[str, Any], env: int) -> dict[str, Any]:
    return {
        name: _row(values, env) if isinstance(values, dict) else values[env].item()
        for name, values in info.items()
        if not name.startswith("_")
    }
