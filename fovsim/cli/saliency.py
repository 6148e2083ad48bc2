"""`fovsim saliency`: what stands out in the user's own photographs."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli import options
from fovsim.inputs.errors import InputError, unknown_name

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
    """Write a saliency map and a heat overlay for each picture, and print the most salient point."""
    from fovsim import vision
    from fovsim.inputs.images import read_image

    if model not in MODELS:
        raise unknown_name("model", model, MODELS)
    settings = {"profile": profile, "device": device, "centre_prior": centre_prior}
    if model == "stc":
        settings["seed"] = seed
    attention = (vision.STC if model == "stc" else vision.IttiKoch)(**settings)

    results, failures = [], []
    for source, (map_path, overlay_path) in _plan_outputs(_find_pictures(images), out, force).items():
        try:
            image = read_image(source)
        except InputError as error:  # one damaged file should not cost the rest of a batch
            failures.append(str(error))
            continue
        results.append({"image": str(source), **_write(image, attention(image), map_path, overlay_path)})
    if results:
        options.show(
            {"model": model, **settings, "images": results}, "\n".join(map(_describe, results)), as_json
        )
    if failures:
        raise InputError("\n".join(failures))


def _find_pictures(arguments: list[Path]) -> list[Path]:
    from fovsim.inputs.images import list_images

    pictures = []
    for path in arguments:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        found, others = list_images(path) if path.is_dir() else ([path], [])
        if not found:
            raise InputError(f"{path} holds no pictures. Give picture files, or the folder they are in.")
        for other in others:
            print(f"Passing over {other}: not a picture.", file=sys.stderr)
        pictures += found
    return list(dict.fromkeys(pictures))


def _plan_outputs(pictures: list[Path], out: Path, force: bool) -> dict[Path, tuple[Path, Path]]:
    """Each picture's map and overlay file, all checked before any is written."""
    from fovsim.inputs.images import IMAGE_SUFFIXES

    if out.suffix.lower() in IMAGE_SUFFIXES and not out.is_dir():
        if len(pictures) > 1 or out.suffix.lower() != ".png":
            raise InputError(f"--out {out}: give a folder, or a .png file for a single picture.")
        plan = {pictures[0]: (out, out.with_name(f"{out.stem}_overlay.jpg"))}
    elif out.is_file():
        raise InputError(f"--out {out} is a file. Give a folder, or a .png file for a single picture.")
    else:
        plan = {path: (out / f"{path.stem}_map.png", out / f"{path.stem}_overlay.jpg") for path in pictures}

    inputs = {path.resolve() for path in pictures}
    owners: dict[Path, Path] = {}
    for source, outputs in plan.items():
        for output in outputs:
            if output.resolve() in inputs:
                raise InputError(f"{output} is one of the pictures to read. Choose another --out.")
            if owners.setdefault(output, source) != source:
                raise InputError(f"{owners[output]} and {source} would both write {output}. Rename one.")
    for output in owners:
        options.claim_output(output, force)
    return plan


def _write(image: Any, heat: Any, map_path: Path, overlay_path: Path) -> dict[str, Any]:
    import cv2
    from PIL import Image

    from fovsim.vision.overlay import heat_overlay
    from fovsim.vision.saliency_map import peak

    Image.fromarray(cv2.convertScaleAbs(heat, alpha=255)).save(map_path, compress_level=1)
    Image.fromarray(heat_overlay(image, heat)).save(overlay_path, quality=90)
    return {
        "size": image.shape[1::-1],
        "peak": peak(heat) if heat.any() else None,
        "map": str(map_path),
        "overlay": str(overlay_path),
    }


def _describe(result: dict[str, Any]) -> str:
    finding = "peak at x={}, y={}".format(*result["peak"]) if result["peak"] else "nothing stands out"
    return f"{result['image']}: {finding}. Wrote {result['map']} and {result['overlay']}."
