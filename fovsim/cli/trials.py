"""fovsim trials."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli import options
from fovsim.inputs.errors import InputError

Jobs = Annotated[int | None, typer.Option(help="Worker processes.", show_default="one for each core")]
Part = Annotated[str | None, typer.Option(help="For every condition; short for --set with one value.")]
_SECONDS_BETWEEN_LINES = 10


def trials(
    scenarios: Annotated[list[str], typer.Argument(help="Built-in names or YAML files.")],
    agent: Annotated[list[str], typer.Option(help="A name, module:name or .onnx policy; repeatable.")],
    out: Annotated[Path, typer.Option(help="The results' folder. Repeat a command to resume it there.")],
    seeds: Annotated[str, typer.Option(help="FIRST:END without END, single seeds, or a list.")] = "0:100",
    sweep: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=V1,V2", help="Sweep a dotted scenario field or an env option."),
    ] = None,
    jobs: Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    send: Annotated[
        list[Path] | None, typer.Option(help="A further file or folder that your own modules read.")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds after which an episode fails.")] = 3600,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Run failed rows again.")] = False,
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

    with trials_progress() as progress:
        summary = run_trials(
            scenarios,
            agent,
            parse_seeds(seeds),
            out,
            sweep=parse_sweep(sweep or []),
            jobs=jobs,
            cluster=cluster,
            send=send or (),
            timeout=timeout,
            retry_failed=retry_failed,
            progress=progress,
            attention=attention,
            verifier=verifier,
            recognizer=recognizer,
            profile=profile,
            renderer=renderer,
            device=device,
        )
    options.show(summary, "\n".join([*_lines(summary), f"Report: {out / 'report.html'}"]), as_json)
    if summary["failed"]:
        first = next(error for condition in summary["conditions"] for error in condition["errors"])
        print(
            f"{summary['failed']} of {summary['episodes']} episodes failed, and the figures leave them out. "
            f"Row {first['rows'][0]}: {first['error']}",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def parse_seeds(text: str) -> Iterator[int]:
    parts = [re.fullmatch(r"\s*(\d{1,19})(?::(\d{1,19}))?\s*", part) for part in text.split(",")]
    ranges = [range(int(part[1]), int(part[2] or int(part[1]) + 1)) for part in parts if part]
    if len(ranges) < len(parts) or not all(ranges):
        raise InputError(f"--seeds {text}: write 0:100 for the seeds 0 to 99, or a list such as 3,7,20:30.")
    return chain(*ranges)


def parse_sweep(assignments: list[str]) -> dict[str, list[Any]]:
    import yaml

    sweep = {}
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        try:
            events = yaml.parse(f"[{text}]")
            has_alias = any(isinstance(event, yaml.AliasEvent) for event in events)
            values = None if has_alias else json.loads(json.dumps(yaml.safe_load(f"[{text}]"), default=str))
        except (yaml.YAMLError, TypeError, ValueError, RecursionError):
            values = None
        if not (values and isinstance(values, list) and re.fullmatch(r"\w+(\.\w+)*", key)):
            raise InputError(
                f"--set {assignment}: write KEY=V1,V2 with YAML values, such as target.count=2,4 or "
                "'target.size=[0.2,0.14],[0.3,0.2]'."
            )
        if key in sweep:
            raise InputError(f"--set {key} is given twice. List its values together: {key}=V1,V2.")
        sweep[key] = values
    return sweep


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


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    from fovsim.experiments.trials.page import bounds, figure
    from fovsim.experiments.trials.summary import title

    for each in summary["conditions"]:
        failures = f", of which {each['failed']} FAILED" if each["failed"] else ""
        yield f"{title(each)}: {each['episodes']} episodes{failures}"
        interval = bounds(each, "detection_rate")
        yield (
            f"  found {figure(each, 'detection_rate')}{f' ({interval})' if interval else ''}; per episode "
            f"{figure(each, 'false_positives')} false positives, {figure(each, 'fixations')} fixations, "
            f"{figure(each, 'task_seconds')} s (Table I: {figure(each, 'table_i_seconds')} s)"
        )
        if "confusion" in each:
            yield (
                f"  accuracy {figure(each, 'accuracy')} (known objects {figure(each, 'known_accuracy')}, "
                f"strangers {figure(each, 'stranger_rejection')}); unknown {figure(each, 'unknown_rate')}"
            )
