"""The report of an experiment: one file, with no scripts and no links to outside."""

import base64
import json
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from fovsim.experiments.paths import shown_path
from fovsim.experiments.trials.comparison import comparisons
from fovsim.experiments.trials.folder import MISSES, NAMELESS, UNKNOWN, Folder, is_correct
from fovsim.experiments.trials.formatting import bounds, figure
from fovsim.experiments.trials.labels import NAMING, SEARCHING, Labels, factors_of, varying
from fovsim.experiments.trials.manifest import OBJECT, Design
from fovsim.experiments.trials.miss_pictures import by_cause, stored_pictures
from fovsim.experiments.trials.plots import Plot
from fovsim.experiments.trials.replaying import code_named_by
from fovsim.report.templating import templates_of

_MOST_LISTED = 3000


def trials_page(
    design: Design,
    folder: Folder,
    description: dict[str, Any],
    summary: dict[str, Any],
    labels: Labels,
    *,
    figures: Sequence[tuple[Plot, bytes]],
    maps: Sequence[dict[str, Any]],
    notes: Sequence[str],
) -> str:
    """`figures` come with their SVG files."""

    def replay_command(row: int) -> str:
        condition = description["conditions"][design.place(row)[0]]
        if f'"{OBJECT}"' in json.dumps([condition["agent"], condition["options"]]):
            return f"replay({shown_path(folder.path)!r}, {row}, ...)  # in Python, with your own objects"
        allowed = (word for name in code_named_by(condition) for word in ("--allow", name))
        return shlex.join(["fovsim", "replay", shown_path(folder.path), str(row), *allowed])

    conditions = summary["conditions"]
    factors = varying(conditions) or ["agent"]
    page = templates_of(__package__).get_template("trials.html")
    return page.render(
        summary=summary,
        description=description,
        design=design,
        labels=labels,
        searching=list(SEARCHING),
        naming=list(NAMING),
        titles=[labels.brief(condition, factors) for condition in conditions],
        shared=labels.brief(conditions[0], (key for key in factors_of(conditions[0]) if key not in factors)),
        comparisons=list(comparisons(summary, labels)),
        figures=[{"plot": plot, "svg": base64.b64encode(svg).decode()} for plot, svg in figures],
        maps=maps,
        notes=notes,
        misses=MISSES,
        pictures=by_cause(stored_pictures(folder)),
        episodes_of=lambda condition: list(_episodes(design, folder, condition)),
        replay_command=replay_command,
        figure=figure,
        bounds=bounds,
        confusion_axes=_confusion_axes,
        is_correct=is_correct,
        as_json=lambda value: json.dumps(value, ensure_ascii=False),
    )


def _episodes(design: Design, folder: Folder, condition: int) -> Iterator[dict[str, Any]]:
    """In a very large study, only the first of each condition."""
    for record in folder.records(design.rows_of(condition)[: _MOST_LISTED // len(design.conditions)]):
        outcomes = Counter(target["outcome"] for target in record.get("targets", ()))
        remarks = [f"{outcomes[miss]} {miss}" for miss in MISSES if outcomes[miss]]
        remarks += ["ran out of steps"] * bool(record.get("result", {}).get("truncated"))
        yield {
            "row": record["row"],
            "seed": design.place(record["row"])[1],
            "result": record.get("result"),
            "remark": record["error"] or ", ".join(remarks),
        }


def _confusion_axes(confusion: dict[str, dict[str, int]]) -> tuple[list[str], list[str]]:
    names = {*confusion, *(answer for answers in confusion.values() for answer in answers)}
    classes = sorted(names - {UNKNOWN, *NAMELESS})
    answered = [name for name in NAMELESS if any(name in answers for answers in confusion.values())]
    return [name for name in (*classes, *NAMELESS) if name in confusion], [*classes, *answered, UNKNOWN]
