"""What every part of the reproduction is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fovsim.experiments.trials.run import Progress
from fovsim.experiments.trials.statistics import Estimate

SCENARIOS = ("exit_signs", "fire_signs", "hazard_signs")
FIELD = "field_rooms"


@dataclass(frozen=True)
class Setup:
    out: Path
    runs: int
    """Every sample grows with it."""
    data: Path | None = None
    jobs: int | None = None
    whole_scan: bool = False
    progress: Progress = lambda finished, failed, total: None

    @property
    def rooms(self) -> int:
        """For each of Xu et al.'s strategies."""
        return 10 * self.runs

    def seeds_of(self, scenarios: Sequence[str]) -> dict[str, range]:
        """The scenarios take the seeds in turn, so that no room comes twice."""
        return {name: range(first, self.rooms, len(scenarios)) for first, name in enumerate(scenarios)}


class Finding(NamedTuple):
    quantity: str
    claim: str
    measured: str


@dataclass
class Section:
    title: str
    method: str
    findings: list[Finding]
    numbers: dict[str, Any] = field(default_factory=dict)
    """Plain values, from which the figure is drawn."""
    table: list[list[str]] = field(default_factory=list)
    """Further measurements, under a header row."""
    summary: str = ""
    """The result in plain sentences."""


def stated(estimate: Estimate, digits: int = 1, unit: str = "") -> str:
    """The value with its 95% interval. A unit of % scales it."""
    value, low, high = (None if x is None else x * (100 if unit == "%" else 1) for x in estimate)
    if value is None:
        return "no cases"
    return f"{value:.{digits}f}{unit}" + ("" if low is None else f" ({low:.{digits}f} to {high:.{digits}f})")
