"""fovsim hw check."""

from dataclasses import asdict
from functools import reduce
from typing import Annotated, Any

import typer

from fovsim.inputs.errors import InputError
from hw_bridge.cli import shared


def check(
    head: shared.HeadChoice,
    red: Annotated[
        bool,
        typer.Option("--red", help="Something red fills the middle of each picture: check only the tiles."),
    ] = False,
    as_json: shared.Json = False,
) -> None:
    """Measure eye order, Bayer tiles, axis signs, settling and frame rate. The head moves.

    Exits with 1 if the rig file needs a change.
    """
    from fovsim.inputs.yaml_files import merge
    from hw_bridge.check.report import run_checks
    from hw_bridge.head import HardwareHead

    with shared.opened_head(head) as opened:
        if not isinstance(opened, HardwareHead):
            raise InputError(f"{head}: only heads made of hw_bridge's drivers can be checked.")
        findings = list(run_checks(opened, red))
    changes: dict[str, Any] = reduce(merge, (finding.changes for finding in findings), {})
    lines = [f"{finding.status:8} {finding.name}: {finding.detail}." for finding in findings]
    if changes:
        lines += ["", "Put this in the rig file, and check again:", "", shared.as_yaml(changes).rstrip()]
    shared.show({"findings": list(map(asdict, findings)), "changes": changes}, "\n".join(lines), as_json)
    if any(finding.status == "change" for finding in findings):
        raise typer.Exit(1)
