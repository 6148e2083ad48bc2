"""fovsim hw check."""

from dataclasses import asdict
from functools import reduce
from typing import Annotated, Any

import typer

from fovsim.inputs import outputs
from fovsim.inputs.errors import InputError
from hw_bridge.cli import shared


def check(
    head: shared.HeadChoice,
    red: Annotated[
        bool,
        typer.Option("--red", help="Something red fills the middle of each picture: check only the tiles."),
    ] = False,
    as_json: outputs.Json = False,
) -> None:
    """Measure eye order, Bayer tiles, axis signs, settling, frame rate and any zoom. The head moves.

    Face a textured wall 1 to 3 m away. Exits with 1 if the rig file needs a change.

    A check that cannot decide says 'unknown', and why.

    Eye order (swap_eyes): the sign of the median disparity.

    Bayer tile (bayer): the two green sites agree best; with --red, the brightest site is red.
    Emulated cameras are then shown a red card.

    Axis signs (pan_sign, tilt_sign): which way the picture moves in a move of up to 5°.

    Zoom (zoom.seconds): the time from end to end, and whether the picture grows as the lens claims.

    Settling (settle_seconds): when the telephoto's picture is still to 1 px after a saccade.

    Frame rate (frame_rate): the median interval between frames.
    """
    from fovsim.inputs.settings import merge
    from hw_bridge.check.report import run_checks
    from hw_bridge.head import HardwareHead

    with shared.opened_bench(head) as (opened, emulated):
        if emulated and red:
            emulated.hold_red_card()
        if not isinstance(opened, HardwareHead):
            raise InputError(f"{head}: only heads made of hw_bridge's drivers can be checked.")
        findings = list(run_checks(opened, red))
    changes: dict[str, Any] = reduce(merge, (finding.changes for finding in findings), {})
    lines = [f"{finding.status:8} {finding.name}: {finding.detail}." for finding in findings]
    if changes:
        lines += ["", shared.advice(changes), "", "Then check again."]
    elif undecided := [finding.name for finding in findings if finding.status == "unknown"]:
        lines += ["", f"Still unchecked: {', '.join(undecided)}."]
    outputs.show({"findings": list(map(asdict, findings)), "changes": changes}, "\n".join(lines), as_json)
    if any(finding.status == "change" for finding in findings):
        raise typer.Exit(1)
