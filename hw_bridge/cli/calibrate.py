"""fovsim hw calibrate."""

import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fovsim.inputs import outputs
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import Outputs
from hw_bridge.cli import shared

app = typer.Typer(help="Calibrate the stereo pair, and then the telephoto.", no_args_is_help=True)


@app.command()
def stereo(
    folder: Annotated[Path, typer.Argument(help="Pairs such as 01/left.png and 01/right.png.")],
    square: Annotated[float, typer.Option(help="The side of one square, in metres.", show_default=False)],
    board: Annotated[str, typer.Option(help="Inner corners, across and down.")] = "9x6",
    out: Annotated[Path, typer.Option(help="The folder for left.yaml and right.yaml.")] = Path("calibration"),
    force: outputs.Force = False,
    as_json: outputs.Json = False,
) -> None:
    """Calibrate the pair from pictures of a chessboard, and write ROS camera_info files.

    It takes 3 to 200 pairs of one size, whose paths differ only by 'left' and 'right'.
    """
    from hw_bridge.calibration.chessboard import calibrate_stereo
    from hw_bridge.calibration.pairs import find_pairs

    counts = re.fullmatch(r"(\d\d?)[x×](\d\d?)", board)
    if not counts or min(across := int(counts[1]), down := int(counts[2])) < 3 or across == down:
        raise InputError(f"--board is two different counts from 3 to 99, such as 9x6, not '{board}'.")
    if not 0.001 <= square <= 0.5:
        raise InputError(f"--square is in metres, from 0.001 to 0.5, not {square:g}. 34 mm is 0.034.")
    pairs, lone = find_pairs(folder)
    files = {eye: out / f"{eye}.yaml" for eye in ("left", "right")}
    for file in files.values():
        outputs.claim_output(file, force)
    result = calibrate_stereo(pairs, (across, down), square)
    with Outputs(force) as written:
        for eye, file in files.items():
            written.write(file, shared.as_yaml(result.camera_info[eye]))
    skipped = [str(left) for left, right in pairs if (left, right) not in result.used]
    names = {eye: str(file) for eye, file in files.items()}
    worst = max(result.used, key=result.used.__getitem__)
    lines = [
        *(f"Passed over {path}: the other eye's picture is missing." for path in lone),
        *(f"Passed over {name}: an eye does not show the whole board." for name in skipped),
        f"Baseline {result.baseline:.4f} m, from {len(result.used)} pairs that fit to {result.error:.2f} px.",
        f"The worst, {worst[0]}, fits to {result.used[worst]:.2f} px.",
        "Put this in the rig file, with paths relative to it:\n",
        shared.as_yaml({"calibration": names}).rstrip(),
    ]
    skipped += map(str, lone)
    summary = {"baseline": result.baseline, "error_px": result.error, "pairs": len(result.used)}
    outputs.show({**summary, "skipped": skipped, "files": names}, "\n".join(lines), as_json)


@app.command()
def tele(
    head: shared.HeadChoice,
    out: Annotated[
        Path | None, typer.Option(help="Also write a rig file that extends the given one.")
    ] = None,
    places: Annotated[int, typer.Option(min=4, max=200, help="How many to look at.")] = 16,
    distance: Annotated[
        float | None,
        typer.Option(
            min=0.5, max=100, help="Without stereo: metres from the pivot to the wall, square ahead."
        ),
    ] = None,
    force: outputs.Force = False,
    as_json: outputs.Json = False,
) -> None:
    """Measure the telephoto's mounting angles and field of view from the room. The head moves.

    Face a still wall with posters, at about the distance of your targets.

    The angles in the rig file must be right to within 5°.

    Two cameras without stereo need --distance. Of one camera for both views, it measures the field and roll.
    """
    from fovsim.head.rig_file import RIG_VERSION
    from hw_bridge.calibration.telephoto import align_telephoto, rig_changes

    if out:
        _check_can_extend(Path(head), out)
        outputs.claim_output(out, force)
    with shared.opened_bench(head) as (opened, _):
        found = align_telephoto(opened, places, distance)
    fields = rig_changes(opened.rig, found)
    if out:
        parent = {
            "version": RIG_VERSION,
            "extends": os.path.relpath(Path(head).resolve(), out.resolve().parent),
        }
        with Outputs(force) as written:
            written.write(out, shared.as_yaml(parent | fields))
    outcome = f"Wrote {out}, with:\n\n{shared.as_yaml(fields).rstrip()}" if out else shared.advice(fields)
    lines = [f"{found.places} places agree to {found.spread_deg:.3f}°.", outcome]
    if not found.is_whole:
        lines.append(
            "\nThe angle along the line between the two cameras was not measured, and ranges depend on it. "
            "Face a flat wall squarely, and give its --distance."
        )
    outputs.show(asdict(found) | {"changes": fields}, "\n".join(lines), as_json)


def _check_can_extend(rig: Path, out: Path) -> None:
    """Replacing the rig file, or one that it extends, would lose what the new file stands on."""
    from fovsim.head.rig_file import load_rig_file
    from fovsim.inputs.yaml_files import read_yaml, stated_path

    if not rig.is_file():
        raise InputError(f"{rig}: no such file. --out extends a rig file, which --head must name.")
    file = load_rig_file(rig).path  # refuses a circle
    while file != out.resolve():
        if not (parent := read_yaml(file).get("extends")):
            return
        file = stated_path(parent)
    raise InputError(
        f"--out writes a file that extends {rig}, so it cannot replace {out}. Choose a new name."
    )
