"""Writes an agent's episodes as a Minari data set, bit for bit. Needs the extra `rl`."""

import json
import secrets
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.experiments.agents import Agent, load_agent, make_env
from fovsim.inputs.errors import InputError, needs_extra
from fovsim.inputs.writing import Outputs, writing

with needs_extra("rl", "Writing a Minari data set"):
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path


def export_episodes(
    agent: Any, dataset_id: str, seeds: Iterable[int], **env_options: Any
) -> minari.MinariDataset:
    """One episode for each seed, with its infos. `agent` is anything that `--agent` takes, or an agent.

    `dataset_id` is like "fovsim/kalman-v0". It goes under MINARI_DATASETS_PATH, and never replaces another.
    It gets that name only once it is whole.
    """
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):  # the second is for a missing version
        raise InputError(
            f"'{dataset_id}' cannot name a data set. Write it like 'fovsim/kalman-v0'."
        ) from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise InputError(f"The data set '{dataset_id}' exists. Give it another name or version.")
    if not (seeds := list(seeds)):
        raise InputError("Give at least one seed.")
    policy = load_agent(agent)
    env: Any = make_env(policy, **env_options)
    draft_id = f"{dataset_id.removesuffix(path.name)}partial-{secrets.token_hex(6)}-v0"
    with env, writing(path), Outputs(overwrite=False) as outputs:
        draft = outputs.add(get_dataset_path(draft_id), path)
        first = _record(env, policy, seeds[0], 0)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # it asks for authors and links
            dataset = minari.create_dataset_from_buffers(
                draft_id,
                [first],
                env.env if _can_be_rebuilt(env) else None,
                action_space=env.action_space,
                observation_space=env.observation_space,
                algorithm_name=agent if isinstance(agent, str) else type(policy).__name__,
                data_format="hdf5",
                jpeg_encoding=False,
            )
        for index, seed in enumerate(seeds[1:], 1):  # one at a time, so that memory holds only one
            dataset.update_dataset_from_buffer([_record(env, policy, seed, index)])
        metadata = draft / "data" / "metadata.json"  # Minari has no call that renames a data set
        metadata.write_text(json.dumps(json.loads(metadata.read_bytes()) | {"dataset_id": dataset_id}))
    return minari.load_dataset(dataset_id)


def _can_be_rebuilt(env: Any) -> bool:
    """Minari stores the env's recipe only as JSON, and rebuilding a real head's env would open the head."""
    try:
        env.env.spec.to_json()
    except (TypeError, ValueError):
        return False
    return env.settings.head is None


def _record(env: HeadEnv, agent: Agent, seed: int, index: int) -> EpisodeBuffer:
    observation, info = env.reset(seed=seed)
    agent.reset(seed)
    steps, seen = [], [(observation, info)]
    stopped = truncated = False
    while not (stopped or truncated):
        action = np.asarray(agent.act(observation), env.action_space.dtype)
        observation, reward, stopped, truncated, info = env.step(action)
        steps.append((action, reward, stopped, truncated))
        seen.append((observation, info))
    actions, rewards, terminations, truncations = map(_stack, zip(*steps, strict=True))
    observations, infos = map(_stack, zip(*seen, strict=True))
    return EpisodeBuffer(index, seed, None, observations, actions, rewards, terminations, truncations, infos)


def _stack(values: Sequence[Any]) -> Any:
    if isinstance(values[0], dict):
        return {key: _stack([value[key] for value in values]) for key in values[0]}
    return np.array(values)
