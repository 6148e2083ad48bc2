"""Finds the stereo pairs in a folder of pictures."""

from pathlib import Path

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import list_images

MIN_PAIRS, MAX_PAIRS = 3, 200
Pair = tuple[Path, Path]


def find_pairs(folder: Path) -> tuple[list[Pair], list[Path]]:
    """Images whose paths differ only by "left" and "right", and those that name an eye but have no partner.

    For instance 01/left.png, left/01.png or Left01.PNG.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Check the path.")
    images, others = list_images(folder)
    images += [image for other in others if other.is_dir() for image in list_images(other)[0]]
    eyes = {
        name: image
        for image in sorted(images)
        if "left" in (name := str(image.relative_to(folder)).lower()) or "right" in name
    }
    partners = {name: name.replace("left", "right") for name in eyes if "left" in name}
    pairs = [(eyes[left], eyes[right]) for left, right in partners.items() if right in eyes]
    if not MIN_PAIRS <= len(pairs) <= MAX_PAIRS:
        raise InputError(
            f"{folder}: found {len(pairs)} pairs, and needs {MIN_PAIRS} to {MAX_PAIRS}. "
            "Name them 01/left.png and 01/right.png, or left01.png and right01.png."
        )
    return pairs, sorted(set(eyes.values()).difference(*pairs))
