"""What a study's figures show. `drawing` puts it on paper."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fovsim.experiments.trials.formatting import PERCENTAGES
from fovsim.experiments.trials.labels import NAMING, SEARCHING, Labels, factors_of, varying

LINES_A_FIGURE, MOST_FIGURES = 8, 40
Entry = dict[str, Any]
Point = tuple[float, float, float | None, float | None]
"""x, y, and the ends of y's interval."""


@dataclass(frozen=True)
class Plot:
    name: str
    """Its files' stem."""
    x_label: str
    y_label: str
    lines: list[tuple[str, list[Point]]]
    style: Literal["numbers", "categories", "steps", "curve"]
    is_percentage: bool = True
    ticks: dict[float, str] = field(default_factory=dict)
    section: str = "curves"
    """Of the report."""


def plots_of(summary: Entry, labels: Labels) -> tuple[list[Plot], list[str]]:
    """The plots, and a sentence on whatever they leave out."""
    whole = [*_against_sweeps(summary, labels), *_against_targets(summary, labels), *_curves(summary, labels)]
    parts = [(number, part) for plot in whole for number, part in enumerate(_legible_parts(plot))]
    kept = {part.name for _, part in sorted(parts, key=lambda pair: pair[0])[:MOST_FIGURES]}
    notes = []
    if len(parts) > len(kept):
        notes.append(
            f"Only {len(kept)} of {len(parts)} figures are drawn. summary.json has the numbers of all."
        )
    for measure, by in summary["detection_by"].items():
        if by["unmeasured"]:
            notes.append(
                f"No figure shows {by['unmeasured']} targets against '{labels[measure]}', since an earlier "
                "fovsim did not record that. Run the study into a new folder to measure it."
            )
    return [part for _, part in parts if part.name in kept], notes


def results_in(summary: Entry) -> list[str]:
    recognises = any("confusion" in condition for condition in summary["conditions"])
    return [*SEARCHING, *(NAMING if recognises else ())]


def _legible_parts(plot: Plot) -> Iterator[Plot]:
    """An empty line keeps its place, so that the others have the same colours in every figure."""
    for number, first in enumerate(range(0, len(plot.lines), LINES_A_FIGURE), 1):
        lines = plot.lines[first : first + LINES_A_FIGURE]
        if any(points for _, points in lines):
            yield replace(plot, name=plot.name + f"-{number}" * (number > 1), lines=lines)


def _against_sweeps(summary: Entry, labels: Labels) -> Iterator[Plot]:
    conditions = summary["conditions"]
    factors = varying(conditions)
    for swept in (factor for factor in factors if factor in conditions[0]["set"]):
        values = list(dict.fromkeys(condition["set"][swept] for condition in conditions))
        are_numbers = all(type(value) in (int, float) for value in values)
        places = {value: value if are_numbers else index for index, value in enumerate(values)}
        others, groups = [factor for factor in factors if factor != swept], defaultdict(list)
        for condition in conditions:
            groups[tuple(factors_of(condition)[factor] for factor in others)].append(condition)
        for result in results_in(summary):
            lines = []
            for group in groups.values():
                points = [
                    _point(places[each["set"][swept]], each[result], each["intervals"][result], result)
                    for each in group
                    if each.get(result) is not None
                ]
                lines.append((labels.brief(group[0], others), sorted(points)))
            yield Plot(
                re.sub(r"[^\w-]", "_", f"{result}-by-{swept}"),  # LaTeX may stumble over further dots
                labels[swept],
                labels[result],
                lines,
                "numbers" if are_numbers else "categories",
                result in PERCENTAGES,
                {place: labels.value(swept, value) for value, place in places.items()},
                "sweeps",
            )


def _against_targets(summary: Entry, labels: Labels) -> Iterator[Plot]:
    def points(series: Entry) -> list[Point]:
        return [_point(each["mean"], each["detection_rate"], each["interval"]) for each in series["bins"]]

    for measure, by in summary["detection_by"].items():
        name, lines = f"detection_rate-by-{measure}", _lines(by["series"], labels, points)
        yield Plot(name, labels[measure], labels["detection_rate"], lines, "numbers", section="targets")


def _curves(summary: Entry, labels: Labels) -> Iterator[Plot]:
    def steps(key: str) -> Callable[[Entry], list[Point]]:
        return lambda each: [_point(*pair) for pair in each[key] or [(1, 0)] * bool(each["targets"])]

    def precisions(each: Entry) -> list[Point]:
        return [_point(100 * point["recall"], point["precision"]) for point in each["precision_recall"]]

    conditions = summary["conditions"]
    for key, result in (("found_by_fixation", "detection_rate"), ("first_found_by_fixation", "first_find")):
        yield Plot(key, labels["fixations"], labels[result], _lines(conditions, labels, steps(key)), "steps")
    lines = _lines(conditions, labels, precisions)
    yield Plot("precision_recall", labels["recall"], labels["precision"], lines, "curve")


def _lines(
    entries: Sequence[Entry], labels: Labels, points: Callable[[Entry], list[Point]]
) -> list[tuple[str, list[Point]]]:
    factors = varying(entries)
    return [(labels.brief(entry, factors), points(entry)) for entry in entries]


def _point(
    x: float, y: float, interval: Sequence[float] | None = None, result: str = "detection_rate"
) -> Point:
    scale = 100 if result in PERCENTAGES else 1
    low, high = (scale * end for end in interval) if interval else (None, None)
    return x, scale * y, low, high
