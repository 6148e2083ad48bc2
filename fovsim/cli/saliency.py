"""`fovsim saliency`: what stands out in the user's own photographs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli import options
from fovsim.cli.image_files import Result, claim_outputs, find_pictures, show_each
from fovsim.cli.start_up import quick_start
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.writing import Outputs

MODELS = ("itti-koch", "stc")


def saliency(
    images: Annotated[list[Path], typer.Argument(help="Pictures, or folders of pictures.")],
    model: Annotated[str, typer.Option(help="'itti-koch' or 'stc'.")] = "itti-koch",
    out: Annotated[Path, typer.Option(help="A folder, or a .png file for one picture's map.")] = Path(
        "saliency"
    ),
    centre_prior: Annotated[
        bool, typer.Option("--centre-prior", help="Favour the middle, as people do in photographs.")
    ] = False,
    profile: options.Profile = "robust",
    device: options.Device = "cpu",
    seed: options.Seed = 0,
    as_json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Write a saliency map and a heat overlay for each picture, and print the most salient point.

    The map is an 8-bit grey PNG. With --json, 'images' lists each picture's image, size (width, height), \
peak (x, y, or null if nothing stands out), map and overlay.
    """
    with quick_start():
        from fovsim import vision
        from fovsim.inputs.images import read_image

    if model not in MODELS:
        raise unknown_name("model", model, MODELS)
    settings = {"profile": profile, "device": device, "centre_prior": centre_prior}
    if model == "stc":
        settings["seed"] = seed
    attention = (vision.STC if model == "stc" else vision.IttiKoch)(**settings)

    pictures = find_pictures(images)
    plan = _plan_outputs(pictures, out)
    claim_outputs(((source, path) for source in plan for path in plan[source]), pictures, force)

    def work(path: Path) -> tuple[Result, str]:
        image = read_image(path)
        result = _write(image, attention(image), *plan[path], force)
        finding = "peak at x={}, y={}".format(*result["peak"]) if result["peak"] else "nothing stands out"
        return result, f"{finding}. Wrote {result['map']} and {result['overlay']}."

    show_each(pictures, work, {"model": model, **settings}, "images", as_json)


def _plan_outputs(pictures: list[Path], out: Path) -> dict[Path, tuple[Path, Path]]:
    """Each picture's map and overlay file."""
    from fovsim.inputs.images import IMAGE_SUFFIXES

    if out.suffix.lower() in IMAGE_SUFFIXES and not out.is_dir():
        if len(pictures) > 1 or out.suffix.lower() != ".png":
            raise InputError(f"--out {out}: give a folder, or a .png file for a single picture.")
        return {pictures[0]: (out, out.with_name(f"{out.stem}_overlay.jpg"))}
    if out.is_file():
        raise InputError(f"--out {out} is a file. Give a folder, or a .png file for a single picture.")
    return {path: (out / f"{path.stem}_map.png", out / f"{path.stem}_overlay.jpg") for path in pictures}


def _write(image: Any, heat: Any, map_path: Path, overlay_path: Path, force: bool) -> Result:
    import cv2

    from fovsim.vision.overlay import heat_overlay
    from fovsim.vision.saliency_map import peak

    with Outputs(force) as outputs:
        outputs.picture(map_path, cv2.convertScaleAbs(heat, alpha=255), compress_level=1)
        outputs.picture(overlay_path, heat_overlay(image, heat), quality=90)
    return {
        "size": image.shape[1::-1],
        "peak": peak(heat) if heat.any() else None,
        "map": str(map_path),
        "overlay": str(overlay_path),
    }
