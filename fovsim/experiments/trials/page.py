"""The report of an experiment: one file, with no scripts and no links to outside."""

import json
from typing import Any

import jinja2

from fovsim.experiments.trials.charts import charts
from fovsim.experiments.trials.tables import MISSES, NAMELESS, UNKNOWN, is_correct
from fovsim.experiments.trials.wording import bounds, figure, title


def trials_page(summary: dict[str, Any], description: dict[str, Any]) -> str:
    folders = [jinja2.PackageLoader(__package__), jinja2.PackageLoader("fovsim.experiments.report")]
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(folders), autoescape=True, undefined=jinja2.StrictUndefined
    )
    conditions = summary["conditions"]
    return templates.get_template("trials.html").render(
        summary=summary,
        description=description,
        titles=[title(condition) for condition in conditions],
        charts=charts(conditions),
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
