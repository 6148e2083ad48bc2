"""Arrays in, arrays out. Models load on first use, so that each caller pays only for its own."""

from importlib import import_module
from typing import Any

_MODULES = {
    "IttiKoch": "itti_koch.model",
    "STC": "stc.model",
    "SiftVerifier": "sift.verifier",
    "Recognizer": "recognition.recognizer",
    "segment": "segmentation.segmenter",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
