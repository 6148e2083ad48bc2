"""Agents × scenarios × swept values × seeds, on all cores or a cluster. `docs/trials.md` is the manual."""

from fovsim.experiments.trials.replay import replay
from fovsim.experiments.trials.run import run_trials

__all__ = ["replay", "run_trials"]
