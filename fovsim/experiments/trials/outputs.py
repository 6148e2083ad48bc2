"""Writes everything that is rebuilt from a folder's journal: tables, summary, figures and report."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from fovsim.experiments.trials.conditions import Condition
from fovsim.experiments.trials.floor_maps import floor_maps
from fovsim.experiments.trials.folder import JOURNAL, MANIFEST, REPORT, SUMMARY, Folder, write_tables
from fovsim.experiments.trials.labels import Labels
from fovsim.experiments.trials.latex import results_table
from fovsim.experiments.trials.manifest import Design
from fovsim.experiments.trials.plots import Plot, plots_of
from fovsim.experiments.trials.report import trials_page
from fovsim.experiments.trials.summary import summarise
from fovsim.inputs.errors import InputError, warn_once
from fovsim.inputs.writing import Outputs

FIGURES, TABLE = "figures", "results.tex"
_CREATOR = "Written by fovsim trials"


def write_report(folder: str | Path, labels: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Writes a finished folder's outputs again, and returns its summary.

    It runs no episode and none of your code. `labels` replace words, as in `run_trials`.
    """
    source = Folder(folder)
    description = source.manifest()
    try:
        stored = description["conditions"]
        conditions = [Condition(c["labels"], c["agent"], dict(c["scenario"]), c["options"]) for c in stored]
        design = Design(conditions, list(description["seeds"]))
        words = Labels(labels, (condition.labels for condition in conditions))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{source.path / MANIFEST} is damaged. Run the experiment again.") from None
    if not (source.path / JOURNAL).exists():
        raise InputError(f"{source.path} has no {JOURNAL}. Repeat its fovsim trials command.")
    with source.claimed({}):
        if left := sum(row not in source.offsets for row in design.rows):
            raise InputError(
                f"{source.path} lacks {left} of its {len(design.rows)} episodes. "
                "Repeat its fovsim trials command to finish it."
            )
        summary = summarise(design, source)
        write_outputs(design, source, description, summary, words, with_figures=True)
    return summary


def write_outputs(
    design: Design,
    folder: Folder,
    description: dict[str, Any],
    summary: dict[str, Any],
    labels: Labels,
    with_figures: bool,
) -> None:
    plots, notes = plots_of(summary, labels) if with_figures else ([], [])
    try:
        maps = floor_maps(design, folder, labels)
    except InputError as error:  # the folder may have come without its building
        maps, notes = [], [*notes, f"The floor maps are left out. {error}"]
    notes = [*_provenance(folder), *notes]
    files = _drawn(plots, maps, labels) if with_figures else {}
    comments = [f"{_CREATOR}, which replaces this file at each run.", *_provenance(folder)]
    files[TABLE] = results_table(summary, labels, comments).encode()
    with Outputs() as outputs:
        write_tables(design, folder, outputs)
        outputs.write(folder.path / SUMMARY, json.dumps(summary, indent=1, allow_nan=False))
        for name, contents in files.items():
            path = folder.path / FIGURES / name
            if path.exists() and _CREATOR.encode() not in path.read_bytes():
                notes.append(f"{FIGURES}/{name} is not fovsim's own, so it is left as it is.")
                continue
            with outputs.drafting(path) as draft:
                draft.write_bytes(contents)
        figures = [(plot, files[f"{plot.name}.svg"]) for plot in plots]
        page = trials_page(
            design, folder, description, summary, labels, figures=figures, maps=maps, notes=notes
        )
        outputs.write(folder.path / REPORT, page)
    for note in notes:
        warn_once(note)


def _provenance(folder: Folder) -> list[str]:
    if not folder.earlier:
        return []
    rules = "fovsim 0.1.0, which accepted and scored reports by other rules"
    if folder.is_mixed:
        return [
            f"These results mix two releases: {len(folder.earlier)} episodes are from {rules}. "
            "Repeat the study's command to run those again."
        ]
    return [f"These episodes are from {rules}. Do not compare them with a new study."]


def _drawn(plots: list[Plot], maps: list[dict[str, Any]], labels: Labels) -> dict[str, bytes]:
    from fovsim.experiments.trials.drawing import as_files, map_figure, plot_figure  # Matplotlib loads slowly

    drawings = {plot.name: partial(plot_figure, plot) for plot in plots}
    drawings |= {f"floor_map-{n}": partial(map_figure, floor, labels) for n, floor in enumerate(maps, 1)}
    return {
        f"{name}.{suffix}": contents
        for name, draw in drawings.items()
        for suffix, contents in as_files(draw, _CREATOR).items()
    }
