"""Small networks for MaskablePPO that learn from a few thousand steps. They need the extra `rl`.

Both have under a thousand weights and score every place to look with the same ones, so one find teaches them
about all places: `CandidateScorer` by one hidden layer over a candidate's row, and `HeatMap` by two
convolutions over the left picture. Two things are built in rather than learnt. A policy stops only after the
last view, and it looks again only when the verifier asks, which it starts out inclined to do.
"""

import math
from typing import Any

from gymnasium import spaces

from fovsim.gaze.codes import CandidateColumn, ProgressField, RecognitionField
from fovsim.inputs.errors import needs_extra

with needs_extra("rl", "Training a policy"):
    import torch
    from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from torch import Tensor, nn

_NEVER = -30.0
# A middle and a spread for the columns whose values lie close together. The others stay as they are.
_USUAL = {
    CandidateColumn.SCORE: (0.5, 0.4),
    CandidateColumn.NEARNESS: (0.3, 0.2),
    CandidateColumn.LIKENESS: (0.5, 0.3),
    CandidateColumn.REDDER: (0, 0.15),
    CandidateColumn.BLUER: (0, 0.15),
    CandidateColumn.BRIGHTER: (0, 0.15),
    CandidateColumn.SIZE: (0.25, 0.08),
}


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Starts at zero, so that the first policy prefers nothing."""
    last = nn.Linear(hidden, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, hidden), nn.Tanh(), last)


class _Network(BaseFeaturesExtractor):
    """Gives a logit for each place, then for again, turn and stop, and last the state's value.

    Turning and stopping share one logit, for leaving the view: it stops only after the last view.
    It looks again only when the verifier asks, since a greedy policy could otherwise do so for ever.
    """

    def __init__(self, space: spaces.Dict, places: int, leaving: float) -> None:
        super().__init__(space, places + 4)
        self._reaiming, self._leaving = math.log(places) + 2, leaving
        self.context = _perceptron(len(ProgressField) + 1, 16, 3)

    def places(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Their logits (batch, places), and their share of the value (batch,)."""
        raise NotImplementedError

    def forward(self, observation: dict[str, Tensor]) -> Tensor:
        logits, value = self.places(observation)
        progress, reaim = observation["progress"], observation["recognition"][:, RecognitionField.REAIM]
        again, leave, later = self.context(torch.cat([2 * progress - 1, reaim[:, None]], 1)).unbind(1)
        again, leave = again + torch.where(reaim > 0, self._reaiming, _NEVER), leave + self._leaving
        stop = leave + _NEVER * (progress[:, ProgressField.VIEWS_LEFT] > 0)
        return torch.cat([logits, torch.stack([again, leave, stop, value + later], 1)], 1)


class CandidateScorer(_Network):
    """For Search-v0. Reads "candidates", "recognition" and "progress"."""

    usual: Tensor

    def __init__(self, space: spaces.Dict) -> None:
        slots, columns = space["candidates"].shape or ()
        super().__init__(space, slots, leaving=0.0)
        self.register_buffer(
            "usual", torch.tensor([_USUAL.get(column, (0, 1)) for column in CandidateColumn])
        )
        self.actor, self.critic = (_perceptron(columns + 1, 32, 1) for _ in range(2))

    def places(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        table = observation["candidates"]
        present = table[..., CandidateColumn.PRESENT]
        has_found = observation["progress"][:, ProgressField.DETECTIONS, None] > 0
        rows = torch.cat(
            [(table - self.usual[:, 0]) / self.usual[:, 1], (present * has_found)[..., None]], -1
        )
        chances = torch.sigmoid(3 * self.critic(rows)[..., 0] - 2)
        return 3 * self.actor(rows)[..., 0], (chances * present).sum(1)


class HeatMap(_Network):
    """For Gaze-v0 with a grid of half the resolution. Reads "left", "visited", "recognition", "progress"."""

    opponents: Tensor

    def __init__(self, space: spaces.Dict) -> None:
        _, height, width = space["left"].shape or ()
        cells = height // 2 * (width // 2)
        super().__init__(space, cells, leaving=math.log(cells / 12))
        # Brightness, red − green and blue − yellow, each with about the same spread in a room.
        self.register_buffer("opponents", torch.tensor([[1.0, 1, 1], [8, -8, 0], [-4, -4, 8]]))
        self.detect, self.combine = nn.Conv2d(4, 8, 4, stride=2, padding=1), nn.Conv2d(8, 1, 3, padding=1)
        nn.init.zeros_(self.combine.weight)

    def places(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        colours = (observation["left"].permute(0, 2, 3, 1) - 0.5) @ self.opponents.T
        colours = colours - colours.mean((1, 2), keepdim=True)
        picture = torch.cat([colours, 2 * observation["visited"].permute(0, 2, 3, 1)], 3).permute(0, 3, 1, 2)
        logits = self.combine(torch.relu(self.detect(picture))).flatten(1)
        return logits, torch.zeros_like(logits[:, 0])


class _Columns(nn.Module):
    def __init__(self, columns: slice) -> None:
        super().__init__()
        self.columns = columns

    def forward(self, outputs: Tensor) -> Tensor:
        return outputs[:, self.columns]


class PlacePolicy(MaskableMultiInputActorCriticPolicy):
    """Takes logits and value straight from `network`, where the stock policy would add dense layers."""

    def __init__(self, *arguments: Any, network: type[_Network], **options: Any) -> None:
        options["features_extractor_class"] = network
        super().__init__(*arguments, **options)

    def _build(self, lr_schedule: Any) -> None:
        self.net_arch: list[int] = []
        self._build_mlp_extractor()
        self.action_net, self.value_net = _Columns(slice(-1)), _Columns(slice(-1, None))  # type: ignore[assignment]
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5)
