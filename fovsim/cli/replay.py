"""fovsim replay."""

from pathlib import Path
from typing import Annotated

import typer

from fovsim.cli import options

_VERDICTS = {
    True: "It went exactly as recorded.",
    False: "It did NOT go as recorded. Has fovsim, a library or your code changed? Does a part keep state?",
    None: "The run has not reached this row yet.",
}


def replay(
    folder: Annotated[Path, typer.Argument(help="The --out folder of fovsim trials.")],
    row: Annotated[int, typer.Argument(help="From the column 'row' of episodes.csv.")],
    out: Annotated[
        Path | None, typer.Option(help="The report's folder.", show_default="FOLDER/replays/ROW")
    ] = None,
    record: options.Record = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="MODULE:NAME", help="A part of your own that the row may run.")
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Run one row of a trials folder again, and write a report with pictures."""
    from fovsim.experiments import trials
    from fovsim.experiments.trials.formatting import title

    result = trials.replay(folder, row, out, record=record, allow=allow or (), force=force)
    lines = [
        f"Row {row}: {title(result)}, seed {result['seed']}.",
        f"Found {result['found']} of {result['targets']} targets in {result['fixations']} fixations.",
        _VERDICTS[result["same_as_recorded"]],
        *([f"Recording: {record}"] if record else []),
        f"Report: {result['report']}",
    ]
    options.show(result, "\n".join(lines), as_json)
