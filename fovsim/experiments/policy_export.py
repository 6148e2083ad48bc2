"""Writes a Stable-Baselines3 policy as a file that `--agent` runs. Needs the extra `rl`."""

import io
import warnings
from pathlib import Path
from typing import Any, cast

from gymnasium import spaces

from fovsim.envs.base import HeadEnv
from fovsim.experiments.policy_file import KEY, Geometry, Header, PolicyEnv
from fovsim.inputs.errors import InputError, needs_extra
from fovsim.inputs.writing import whole_file

with needs_extra("rl", "Saving a policy"):
    import onnx
    import torch


class _Actor(torch.nn.Module):
    """From the env's own observations to logits, or to the mean action."""

    def __init__(self, policy: Any, space: spaces.Dict) -> None:
        super().__init__()
        self.policy, self.shapes = policy, {name: entry.shape for name, entry in space.items()}

    def forward(self, *values: torch.Tensor) -> torch.Tensor:
        policy, observation = self.policy, dict(zip(self.shapes, values, strict=True))
        for name, shape in self.shapes.items():
            if policy.observation_space[name].shape != shape:  # it was trained with channels first
                observation[name] = observation[name].permute(0, 3, 1, 2)
        features = policy.extract_features(observation)
        features = features if policy.share_features_extractor else features[0]
        return policy.action_net(policy.mlp_extractor.forward_actor(features))


def save_policy(model: Any, env: Any, path: str | Path, deterministic: bool = True) -> None:
    """`model` is a PPO, A2C or MaskablePPO, and `env` is the env or vector env that trained it, or its like.

    It never overwrites. A discrete policy takes its likeliest open action if `deterministic`, and
    otherwise draws one.
    """
    policy, bare = model.policy, _bare(env)
    space = cast(spaces.Dict, bare.observation_space)
    if not hasattr(policy, "mlp_extractor") or hasattr(policy, "lstm_actor") or policy.squash_output:
        raise InputError("save_policy takes PPO, A2C and MaskablePPO. For others, use write_policy.")
    trained_on = getattr(policy.observation_space, "spaces", {})
    if (
        model.get_vec_normalize_env()
        or policy.action_space != bare.action_space
        or {name: sorted(entry.shape) for name, entry in trained_on.items()}
        != {name: sorted(entry.shape or ()) for name, entry in space.items()}
    ):
        raise InputError(
            "The model was not trained on this env's own observations and actions. "
            "A saved policy runs without wrappers, and without ground truth."
        )
    policy.set_training_mode(False)
    example = tuple(torch.as_tensor(value[None], device=policy.device) for value in space.sample().values())
    output, network = "logits" if isinstance(bare.action_space, spaces.Discrete) else "action", io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer's notices on fixed shapes, which these are
        names = {"input_names": list(space), "output_names": [output]}
        torch.onnx.export(_Actor(policy, space).eval(), example, network, dynamo=False, **names)  # type: ignore[arg-type]
    write_policy(onnx.load_from_string(network.getvalue()), bare, path, deterministic)


def write_policy(network: onnx.ModelProto, env: Any, path: str | Path, deterministic: bool = True) -> None:
    """For a network from any framework. `policy_file` describes its inputs and output."""
    bare = _bare(env)
    if bare.spec is None or not (bare.source.scenario or hasattr(bare, "search")):
        raise InputError("Make the env with gymnasium.make, and reset it once, before saving its policy.")
    rig = bare.source.scenario.rig if bare.source.scenario else bare.search.head.rig
    header = Header(
        env_id=bare.spec.id, env=PolicyEnv.of(bare), geometry=Geometry.of(rig), deterministic=deterministic
    )
    onnx.helper.set_model_props(network, {KEY: header.model_dump_json()})
    if Path(path).exists():
        raise InputError(f"{path}: cannot be written (File exists). Choose another path.")
    with whole_file(Path(path), overwrite=False) as draft:
        draft.write_bytes(network.SerializeToString())


def _bare(env: Any) -> HeadEnv:
    """A vector env gives its first, or from a worker process a copy of that."""
    bare = env.unwrapped
    if hasattr(bare, "get_attr"):
        bare = bare.get_attr("unwrapped")[0]
    if not isinstance(bare, HeadEnv):
        raise InputError(f"A policy is saved with one of fovsim's envs, not with {bare}.")
    return bare
