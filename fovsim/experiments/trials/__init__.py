"""Agents × scenarios × swept values × seeds, on all cores or a cluster. `docs/trials.md` is the manual."""

from importlib import import_module
from typing import Any

_MODULES = {"run_trials": "run", "replay": "replaying", "write_report": "outputs"}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """On first use, so that a worker does not wait for what only its parent needs."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
