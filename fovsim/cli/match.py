"""`fovsim match`: look for a sample picture in photographs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fovsim.cli.options import Device, Force, Json, Profile, claim_output, show
from fovsim.inputs.errors import InputError

if TYPE_CHECKING:
    from fovsim.vision.match import Match


def match(
    sample: Annotated[Path, typer.Argument(help="A picture of the flat thing to look for.")],
    images: Annotated[list[Path], typer.Argument(help="The pictures to search.")],
    out: Annotated[
        Path | None, typer.Option(help="Draw the matches: a .png or .jpg file for one image, or a folder.")
    ] = None,
    profile: Profile = "robust",
    device: Device = "cpu",
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Say whether a sample picture is in each image, and whether it is identical or a look-alike."""
    for path in (sample, *images):
        if not path.is_file():
            raise InputError(f"{path}: no such file. Give the paths of images.")
    pictures = _picture_paths(out, images, sample, force) if out else [None] * len(images)

    from PIL import Image

    from fovsim.inputs.images import read_image
    from fovsim.vision.match_picture import draw_match
    from fovsim.vision.sift_verifier import SiftVerifier

    verifier = SiftVerifier(sample, profile, device, thorough=True)
    sample_pixels = read_image(sample) if out else None
    results, lines = [], []
    for path, picture in zip(images, pictures, strict=True):
        pixels = read_image(path)
        result = verifier.verify(pixels)
        if picture and sample_pixels is not None:
            Image.fromarray(draw_match(sample_pixels, pixels, result)).save(picture)
        results.append({"image": str(path), **_fields(result), "picture": picture and str(picture)})
        lines.append(f"{path}: {_verdict(result)}" + (f" -> {picture}" if picture else ""))
    show({"sample": str(sample), "profile": profile, "matches": results}, "\n".join(lines), as_json)


def _picture_paths(out: Path, images: list[Path], sample: Path, force: bool) -> list[Path]:
    if out.suffix.lower() in (".png", ".jpg", ".jpeg"):
        paths = [out] * len(images)
    elif out.is_dir() or not (out.suffix or out.exists()):
        paths = [out / f"{image.stem}_match.png" for image in images]
    else:
        raise InputError(f"--out {out}: name a .png or .jpg file, or a folder.")
    if len(set(paths)) < len(paths):
        raise InputError(
            f"--out {out}: several images would share one picture. "
            "Name a folder, and give the images different names."
        )
    inputs = {path.resolve() for path in (sample, *images)}
    for path in paths:
        if path.resolve() in inputs:
            raise InputError(f"--out would replace the input {path}. Choose another name.")
        claim_output(path, force)
    return paths


def _fields(result: "Match") -> dict[str, Any]:
    return {
        "found": result.found,
        "identical": result.identical,
        "score": result.score,
        "inliers": result.inliers,
        "homography": None if result.homography is None else result.homography.tolist(),
        "outline": None if result.outline is None else result.outline.tolist(),
    }


def _verdict(result: "Match") -> str:
    if not result.found:
        return "not found" + (f" (a hint of {result.inliers} matches)" if result.inliers else "")
    agreed, differing = result.agreed.sum(), result.differing.sum()
    if differing:
        verdict = f"found, but {differing} of {agreed + differing} windows differ"
    elif not result.identical:
        verdict = "found, but too small or blurred to compare"
    else:
        verdict = "found, identical" + ("" if result.agreed.all() else " as far as it is in view")
    return f"{verdict} ({result.inliers} matches, score {result.score:.2f})"
