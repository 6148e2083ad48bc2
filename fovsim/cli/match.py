"""`fovsim match`: look for a sample picture in photographs."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fovsim.cli.image_files import Result, claim_outputs, find_pictures, show_each
from fovsim.cli.options import Device, Force, Json, Profile
from fovsim.cli.start_up import quick_start
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import Outputs

if TYPE_CHECKING:
    from fovsim.vision.match import Match


def match(
    sample: Annotated[Path, typer.Argument(help="A picture of the flat thing to look for.")],
    images: Annotated[list[Path], typer.Argument(help="The pictures to search, or folders of them.")],
    out: Annotated[
        Path | None, typer.Option(help="Draw the matches: a .png or .jpg file for one image, or a folder.")
    ] = None,
    profile: Profile = "robust",
    device: Device = "cpu",
    as_json: Json = False,
    force: Force = False,
) -> None:
    r"""Say whether the sample's sign is in each image, and if a similar one is not it, why.

        In a drawing, the outline is green if confirmed, amber if only found and blue for a hint; a red ring \
marks the difference. With --json, 'matches' lists each image, confirmed, reason, visible, found, identical, \
score, inliers, homography, outline and picture.
    """
    if not sample.is_file():
        raise InputError(f"{sample}: no such file. Give the path of the sample's picture.")
    images = find_pictures(images)
    drawings = _plan_drawings(images, out) if out else {}
    claim_outputs(drawings.items(), [sample, *images], force)

    with quick_start():
        from fovsim.inputs.images import read_image
        from fovsim.vision.match_picture import draw_match
        from fovsim.vision.sift.verifier import SiftVerifier

    verifier = SiftVerifier(sample, profile, device, thorough=True)
    sample_pixels = cache(partial(read_image, sample))

    def work(path: Path) -> tuple[Result, str]:
        pixels, drawing = read_image(path), drawings.get(path)
        result = verifier.verify(pixels)
        if drawing:
            with Outputs(force) as outputs:
                outputs.picture(drawing, draw_match(sample_pixels(), pixels, result))
        line = _verdict(result) + (f" -> {drawing}" if drawing else "")
        return _fields(result) | {"picture": drawing and str(drawing)}, line

    show_each(images, work, {"sample": str(sample), "profile": profile}, "matches", as_json)


def _plan_drawings(images: list[Path], out: Path) -> dict[Path, Path]:
    if out.is_dir() or not (out.suffix or out.exists()):
        return {image: out / f"{image.stem}_match.png" for image in images}
    if len(images) > 1 or out.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(
            f"--out {out} cannot take the drawings. Name a folder, or a .png or .jpg file for one image."
        )
    return {images[0]: out}


def _fields(result: "Match") -> Result:
    return {
        "confirmed": result.confirmed,
        "reason": result.reason,
        "visible": result.visible,
        "found": result.found,
        "identical": result.identical,
        "score": result.score,
        "inliers": result.inliers,
        "homography": None if result.homography is None else result.homography.tolist(),
        "outline": None if result.outline is None else result.outline.tolist(),
    }


def _verdict(result: "Match") -> str:
    if result.confirmed:
        verdict = "found, identical" if result.identical else "found, confirmed"
    elif result.found:
        verdict = "found, but rejected"
    else:
        return "not found" + (f" (a hint of {result.inliers} matches)" if result.inliers else "")
    return f"{verdict}: {result.reason} ({result.inliers} matches, score {result.score:.2f})"
