"""The report of an experiment: one file, with no scripts and no links to outside."""

import json
import math
from collections.abc import Sequence
from typing import Any

import jinja2

from fovsim.experiments.trials.folder import MISSES, NAMELESS, UNKNOWN, is_correct
from fovsim.experiments.trials.formatting import bounds, figure, title

_LINES_PER_CHART = 8


def charts(conditions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [_chart(group) for group in _groups(conditions)]


def _groups(conditions: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Few enough lines to tell apart, from one scenario."""
    groups: list[list[dict[str, Any]]] = []
    for condition in conditions:
        if (
            not groups
            or groups[-1][0]["scenario"] != condition["scenario"]
            or len(groups[-1]) == _LINES_PER_CHART
        ):
            groups.append([])
        groups[-1].append(condition)
    return groups


def _chart(group: list[dict[str, Any]]) -> dict[str, Any]:
    """Fixations go on a log scale, which holds both 5 and 500."""
    last = max((n for condition in group for n, _ in condition["found_by_fixation"]), default=1)
    ticks = [step * 10**power for power in range(7) for step in (1, 2, 5)]
    ticks = ticks[: next(index for index, tick in enumerate(ticks) if tick > max(last, 5)) + 1]

    def across(n: float) -> float:
        return math.log(max(n, 1)) / math.log(ticks[-1])

    def steps(curve: list[list[float]]) -> list[tuple[float, float]]:
        points = [(0.0, 0.0)]
        for n, level in curve:
            points += [(across(n), points[-1][1]), (across(n), level)]
        return [*points, (1, points[-1][1])]

    by_fixation = {"x": "fixations", "ticks": [(across(tick), tick) for tick in ticks], "dot": False}
    by_recall = {"x": "recall", "ticks": [(n / 4, f"{25 * n}%") for n in range(5)], "dot": True}
    panels = {
        "Targets found by fixation n": (by_fixation, [steps(c["found_by_fixation"]) for c in group]),
        "Rooms with a find by fixation n": (
            by_fixation,
            [steps(c["first_found_by_fixation"]) for c in group],
        ),
        "Precision against recall": (
            by_recall,
            [[(point["recall"], point["precision"]) for point in c["precision_recall"]] for c in group],
        ),
    }
    return {"titles": [title(condition) for condition in group], "panels": panels}


def trials_page(
    summary: dict[str, Any], description: dict[str, Any], maps: Sequence[dict[str, Any]] = ()
) -> str:
    folders = [jinja2.PackageLoader(__package__), jinja2.PackageLoader("fovsim.report")]
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(folders), autoescape=True, undefined=jinja2.StrictUndefined
    )
    conditions = summary["conditions"]
    return templates.get_template("trials.html").render(
        summary=summary,
        description=description,
        titles=[title(condition) for condition in conditions],
        charts=charts(conditions),
        maps=maps,
        misses=MISSES,
        figure=figure,
        bounds=bounds,
        confusion_axes=_confusion_axes,
        is_correct=is_correct,
        as_json=lambda value: json.dumps(value, ensure_ascii=False),
    )


def _confusion_axes(confusion: dict[str, dict[str, int]]) -> tuple[list[str], list[str]]:
    names = {*confusion, *(answer for answers in confusion.values() for answer in answers)}
    classes = sorted(names - {UNKNOWN, *NAMELESS})
    answered = [name for name in NAMELESS if any(name in answers for answers in confusion.values())]
    return [name for name in (*classes, *NAMELESS) if name in confusion], [*classes, *answered, UNKNOWN]
