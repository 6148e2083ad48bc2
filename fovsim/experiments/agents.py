"""Finds an agent, and makes the env that it asks for."""

from typing import Any, Protocol, cast

import gymnasium

from fovsim.envs.base import HeadEnv, Observation
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin


class Agent(Protocol):
    env_id: str
    env_kwargs: dict[str, Any]

    def reset(self, seed: int) -> None: ...

    def act(self, observation: Observation) -> Any: ...


def load_agent(choice: Any) -> Agent:
    """From an installed name, `module:name`, a class or an agent."""
    agent = find_plugin("agent", choice) if isinstance(choice, str) else choice
    agent = agent() if isinstance(agent, type) else agent
    if missing := [name for name in ("env_id", "env_kwargs", "reset", "act") if not hasattr(agent, name)]:
        raise InputError(f"The agent '{choice}' lacks {', '.join(missing)}.")
    return agent


def make_env(agent: Agent, **overrides: Any) -> HeadEnv:
    """The agent's own env. Overrides that are None are left out."""
    given = {name: value for name, value in overrides.items() if value is not None}
    env = gymnasium.make(agent.env_id, disable_env_checker=True, **{**agent.env_kwargs, **given})
    return cast(HeadEnv, env.unwrapped)
