"""fovsim hw calibrate."""

import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.inputs.errors import InputError
from hw_bridge.cli import shared

app = typer.Typer(help="Calibrate the stereo pair, and then the telephoto.", no_args_is_help=True)


@app.command()
def stereo(
    folder: Annotated[Path, typer.Argument(help="Pairs such as 01/left.png and 01/right.png.")],
    square: Annotated[float, typer.Option(help="The side of one square, in metres.", show_default=False)],
    board: Annotated[str, typer.Option(help="Inner corners, across and down.")] = "9x6",
    out: Annotated[Path, typer.Option(help="The folder for left.yaml and right.yaml.")] = Path("calibration"),
    force: shared.Force = False,
    as_json: shared.Json = False,
) -> None:
    """Calibrate the pair from pictures of a chessboard, and write ROS camera_info files."""
    from hw_bridge.calibration.chessboard import calibrate_stereo, find_pairs

    counts = re.fullmatch(r"(\d\d?)[x×](\d\d?)", board)
    if not counts or min(across := int(counts[1]), down := int(counts[2])) < 3 or across == down:
        raise InputError(f"--board is two different counts from 3 to 99, such as 9x6, not '{board}'.")
    if not 0.001 <= square <= 0.5:
        raise InputError(f"--square is in metres, from 0.001 to 0.5, not {square:g}. 34 mm is 0.034.")
    pairs, files = find_pairs(folder), {eye: out / f"{eye}.yaml" for eye in ("left", "right")}
    for file in files.values():
        shared.claim(file, force)
    result = calibrate_stereo(pairs, (across, down), square)
    for eye, file in files.items():
        file.write_text(shared.as_yaml(result.camera_info[eye]), encoding="utf-8")
    skipped = [str(left) for left, right in pairs if (left, right) not in result.used]
    names = {eye: str(file) for eye, file in files.items()}
    lines = [
        *(f"Passed over {name}: an eye does not show the whole board." for name in skipped),
        f"Baseline {result.baseline:.4f} m, from {len(result.used)} pairs that fit to {result.error:.2f} px.",
        "Put this in the rig file, with paths relative to it:\n",
        shared.as_yaml({"calibration": names}).rstrip(),
    ]
    summary = {"baseline": result.baseline, "error_px": result.error, "pairs": len(result.used)}
    shared.show({**summary, "skipped": skipped, "files": names}, "\n".join(lines), as_json)


@app.command()
def tele(
    head: shared.HeadChoice,
    out: Annotated[
        Path | None, typer.Option(help="Also write a rig file that extends the given one.")
    ] = None,
    places: Annotated[int, typer.Option(min=4, max=200, help="How many to look at.")] = 16,
    force: shared.Force = False,
    as_json: shared.Json = False,
) -> None:
    """Measure the telephoto's mounting angles and field of view from the room. The head moves."""
    from fovsim.head.rig_file import RIG_VERSION
    from hw_bridge.calibration.telephoto import align_telephoto

    if out:
        if not Path(head).is_file() or out.resolve() == Path(head).resolve():
            raise InputError("--out writes a second rig file, which extends the one given to --head.")
        shared.claim(out, force)
    with shared.opened_head(head) as opened:
        found = align_telephoto(opened, places)
    angles = [round(angle, 3) for angle in found.rotation_deg]
    fields: dict[str, Any] = {"tele": {"fov_deg": round(found.fov_deg, 3), "rotation_deg": angles}}
    if out:
        parent = {
            "version": RIG_VERSION,
            "extends": os.path.relpath(Path(head).resolve(), out.resolve().parent),
        }
        out.write_text(shared.as_yaml(parent | fields), encoding="utf-8")
    lines = [
        f"{found.places} places agree to {found.spread_deg:.3f}°.",
        f"Wrote {out}, with:\n" if out else "Put this in the rig file:\n",
        shared.as_yaml(fields).rstrip(),
    ]
    shared.show(asdict(found), "\n".join(lines), as_json)
