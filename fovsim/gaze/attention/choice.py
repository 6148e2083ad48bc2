"""The built-in attentions by name, and users' own."""

from collections.abc import Callable
from typing import Any

from fovsim.gaze.attention.base import Attention, MapAttention
from fovsim.gaze.attention.predictive import PredictiveAttention
from fovsim.gaze.attention.weighted import WeightedAttention
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin
from fovsim.vision.weights import KalmanWeights, LatestWeights


def _stc(profile: str, device: str, seed: int) -> Attention:
    from fovsim.vision.stc.model import STC

    return MapAttention(STC(seed=seed, profile=profile, device=device), profile)


ATTENTIONS: dict[str, Callable[[str, str, int], Attention]] = {
    "bottom-up": lambda profile, device, _: WeightedAttention(None, profile, device),
    "top-down": lambda profile, device, _: WeightedAttention(LatestWeights(), profile, device),
    "kalman": lambda profile, device, _: WeightedAttention(KalmanWeights(), profile, device),
    "predictive": lambda profile, device, _: PredictiveAttention(profile, device),
    "stc": _stc,
}
ATTENTIONS["itti-koch"] = ATTENTIONS["bottom-up"]


def make_attention(choice: Any, profile: str, device: str, seed: int) -> Attention:
    """For one episode, from a name, `module:name`, a class, an attention or a function from image to map."""
    if isinstance(choice, str):
        if choice in ATTENTIONS:
            return ATTENTIONS[choice](profile, device, seed)
        choice = find_plugin("attention", choice, ATTENTIONS)
    if isinstance(choice, type):
        choice = choice()
    if hasattr(choice, "propose") and hasattr(choice, "learn"):
        if hasattr(choice, "reset"):
            choice.reset(seed)
        return choice
    if not callable(choice):
        raise InputError(
            "An attention needs propose(view) and learn(fixation), or must map an image to a map."
        )
    return MapAttention(choice, profile)
