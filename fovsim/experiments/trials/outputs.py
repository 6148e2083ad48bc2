"""Rebuilds a folder's tables, summary and report from its journal."""

import json
from typing import Any

from fovsim.experiments.trials.experiment import Experiment
from fovsim.experiments.trials.folder import REPORT, SUMMARY, Folder
from fovsim.experiments.trials.page import trials_page
from fovsim.experiments.trials.summary import summarise
from fovsim.experiments.trials.tables import write_tables


def write_outputs(experiment: Experiment, folder: Folder, description: dict[str, Any]) -> dict[str, Any]:
    """Returns the summary."""
    write_tables(experiment, folder)
    summary = summarise(experiment, folder)
    with folder.replacing(SUMMARY) as file:
        json.dump(summary, file, indent=1, allow_nan=False)
    with folder.replacing(REPORT) as file:
        file.write(trials_page(summary, description))
    return summary
