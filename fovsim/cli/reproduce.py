"""fovsim reproduce."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fovsim.cli import options
from fovsim.cli.trials import Jobs, trials_progress


def reproduce(
    parts: Annotated[
        list[str] | None,
        typer.Argument(
            help="From: strategies, adaptation, speeds, fixations, stability, rate, masks.",
            show_default="all",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="The results' folder. A rerun keeps what it holds.")] = Path(
        "runs/reproduction"
    ),
    runs: Annotated[
        int,
        typer.Option(min=1, max=1000, help="Tens of rooms for each strategy. All samples grow with it."),
    ] = 3,
    data: Annotated[
        Path | None, typer.Option(envvar="FOVSIM_DATA", help="Photographs for the parts fixations and masks.")
    ] = None,
    whole_scan: Annotated[
        bool,
        typer.Option("--whole-scan", help="Run SIFT on every frame of the exhaustive scan: a minute a room."),
    ] = False,
    jobs: Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Measure the claims of both papers, and draw their figures."""
    from fovsim.reproduction import run
    from fovsim.reproduction.findings import Setup

    with trials_progress("Steps") as progress:
        setup = Setup(out, runs, data, jobs, whole_scan, progress)
        result = run.reproduce(setup, parts or (), lambda part: print(f"Measuring {part}", file=sys.stderr))
    lines: list[str] = []
    for section in result["sections"].values():
        lines += filter(None, (section["title"], section["summary"]))
        lines += [
            f"  {what}: {measured}   [claimed: {claim}]" for what, claim, measured in section["findings"]
        ]
    lines += [f"Not measured: {part} {reason}" for part, reason in result["not_measured"].items()]
    options.show(result, "\n".join([*lines, f"Tables and figures: {out / run.PAGE}"]), as_json)
