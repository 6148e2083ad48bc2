"""fovsim trials and fovsim report."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli import options

Jobs = Annotated[
    int | None, typer.Option(help="Worker processes, of one thread each.", show_default="one for each core")
]
Part = Annotated[str | None, typer.Option(help="For every condition; short for --set with one value.")]
Label = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=TEXT", help="Your words for an agent, scenario, swept field or result; repeatable."
    ),
]
_SECONDS_BETWEEN_LINES, _MOST_COMPARISONS = 10, 8


def trials(
    scenarios: Annotated[list[str], typer.Argument(help="Built-in names, YAML files or pictures.")],
    agent: Annotated[list[str], typer.Option(help="A name, module:name or .onnx policy; repeatable.")],
    out: Annotated[Path, typer.Option(help="The results' folder. Repeat a command to resume it there.")],
    seeds: Annotated[str, typer.Option(help="0:100 is 0 to 99. Lists such as 3,7,20:30 work too.")] = "0:100",
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=V1,V2",
            help="Sweep a dotted scenario field or an env option; repeatable.",
        ),
    ] = None,
    target: options.Target = None,
    jobs: Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    send: Annotated[
        list[Path] | None, typer.Option(help="A further file or folder that your own modules read.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(help="Wall seconds after which an episode, or the making of an env, fails.")
    ] = 3600,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Run failed rows again.")] = False,
    label: Label = None,
    figures: Annotated[bool, typer.Option(help="Draw the figures, and picture a few misses.")] = True,
    task: Part = None,
    attention: Part = None,
    verifier: Part = None,
    recognizer: Part = None,
    profile: Part = None,
    renderer: Part = None,
    device: Part = None,
    as_json: options.Json = False,
) -> None:
    """Run agents through identical rooms, and write tables and a report. Exits with 1 if any failed."""
    from fovsim.experiments.trials import run_trials
    from fovsim.experiments.trials.arguments import parse_labels, parse_seeds, parse_sweep

    labels = parse_labels(label or [])
    with trials_progress() as progress:
        summary = run_trials(
            scenarios,
            agent,
            parse_seeds(seeds),
            out,
            sweep=parse_sweep(sweep or []),
            target=target,
            jobs=jobs,
            cluster=cluster,
            send=send or (),
            timeout=timeout,
            retry_failed=retry_failed,
            labels=labels,
            figures=figures,
            progress=progress,
            task=task,
            attention=attention,
            verifier=verifier,
            recognizer=recognizer,
            profile=profile,
            renderer=renderer,
            device=device,
        )
    _show(summary, labels, out, as_json)
    if summary["failed"]:
        first = next(error for condition in summary["conditions"] for error in condition["errors"])
        print(
            f"{summary['failed']} of {summary['episodes']} episodes failed, and the figures leave them out. "
            f"Row {first['rows'][0]}: {first['error']}",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def report(
    folder: Annotated[Path, typer.Argument(help="The --out folder of fovsim trials.")],
    label: Label = None,
    as_json: options.Json = False,
) -> None:
    """Write a finished study's report, figures and tables again, without running any episode."""
    from fovsim.experiments.trials import write_report
    from fovsim.experiments.trials.arguments import parse_labels

    labels = parse_labels(label or [])
    _show(write_report(folder, labels), labels, folder, as_json)


def _show(summary: dict[str, Any], labels: dict[str, str], out: Path, as_json: bool) -> None:
    from fovsim.experiments.trials.comparison import comparisons
    from fovsim.experiments.trials.formatting import summary_lines
    from fovsim.experiments.trials.labels import Labels

    compared = list(comparisons(summary, Labels(labels, summary["conditions"])))
    lines = [*summary_lines(summary), *compared[:_MOST_COMPARISONS]]
    if more := len(compared[_MOST_COMPARISONS:]):
        lines.append(f"The report has {more} more comparisons.")
    lines += [f"For a paper: {out / 'figures'}", f"Report: {out / 'report.html'}"]
    options.show(summary, "\n".join(lines), as_json)


@contextmanager
def trials_progress(unit: str = "Episodes") -> Iterator[Callable[[int, int, int], None]]:
    """On stderr: a bar on a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    last_line = -float("inf")

    def show(finished: int, failed: int, total: int) -> None:
        nonlocal last_line
        note = f"{unit} ({failed} failed)" if failed else unit
        bar.update(task, completed=finished, total=total, description=note)
        if bar.disable and (finished == total or time.monotonic() > last_line + _SECONDS_BETWEEN_LINES):
            last_line = time.monotonic()
            print(f"{note}: {finished} of {total}", file=sys.stderr)

    with Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=2) as bar:
        task = bar.add_task("Getting ready", total=None)
        yield show
