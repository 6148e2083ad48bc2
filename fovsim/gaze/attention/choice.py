"""The built-in attentions by name, and users' own."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from fovsim.gaze.attention.base import Attention, MapAttention
from fovsim.gaze.attention.predictive import PredictiveAttention
from fovsim.gaze.attention.weighted import WeightedAttention
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import construct, find_plugin
from fovsim.vision.weights import KalmanWeights, LatestWeights


def _stc(profile: str, device: str, seed: int) -> Attention:
    from fovsim.vision.stc.model import STC

    return MapAttention(STC(seed=seed, profile=profile, device=device), profile)


ATTENTIONS: dict[str, Callable[[str, str, int], Attention]] = {
    "bottom-up": lambda profile, device, _: WeightedAttention(None, profile, device),
    "top-down": lambda profile, device, _: WeightedAttention(LatestWeights(), profile, device),
    "kalman": lambda profile, device, _: WeightedAttention(KalmanWeights(), profile, device),
    "predictive": lambda *_: PredictiveAttention(),
    "stc": _stc,
}
ATTENTIONS["itti-koch"] = ATTENTIONS["bottom-up"]


class _Adopted:
    """A user's attention without the base class, which supplies whatever it lacks."""

    def __init__(self, own: Any) -> None:
        self._own = own

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(self._own, name)
        except AttributeError:
            default = getattr(Attention, name)
            return partial(default, self) if callable(default) else default


def make_attention(choice: Any, profile: str, device: str, seed: int) -> Attention:
    """For one episode, from a name, `module:name`, a class, an attention or a function from image to map."""
    if isinstance(choice, str):
        if choice in ATTENTIONS:
            return ATTENTIONS[choice](profile, device, seed)
        choice = find_plugin("attention", choice, ATTENTIONS)
    if isinstance(choice, type):
        choice = construct(choice, device=device)
    if hasattr(choice, "propose") and hasattr(choice, "learn"):
        attention = choice if isinstance(choice, Attention) else cast(Attention, _Adopted(choice))
        attention.reset(seed)
        return attention
    if not callable(choice):
        raise InputError(
            "An attention needs propose(view) and learn(fixation), or must map an image to a map."
        )
    return MapAttention(choice, profile)
