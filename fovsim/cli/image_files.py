"""The files and pixels that the commands for photographs are given."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from fovsim.cli.options import claim_output, show
from fovsim.inputs.errors import InputError

Result = dict[str, Any]


def pass_over(note: str) -> None:
    print(f"Passed over {note}", file=sys.stderr)


def find_pictures(paths: list[Path]) -> list[Path]:
    """Each path once, with a folder replaced by the pictures directly in it."""
    from fovsim.inputs.images import list_images

    pictures = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        found, strays = list_images(path) if path.is_dir() else ([path], [])
        if not found:
            raise InputError(f"{path}: holds no images. Name image files, or the folder that they are in.")
        for stray in strays:
            pass_over(f"{stray}: not an image file.")
        pictures += found
    return list(dict.fromkeys(pictures))


def claim_outputs(outputs: Iterable[tuple[Path, Path]], inputs: Iterable[Path], force: bool) -> None:
    """Check every (picture, file made from it) before any file is written."""
    kept = {path.resolve() for path in inputs}
    owners: dict[Path, Path] = {}
    for source, output in outputs:
        if output.resolve() in kept:
            raise InputError(f"--out would replace the input {output}. Choose another name.")
        if owners.setdefault(output, source) != source:
            raise InputError(f"{owners[output]} and {source} would both write {output}. Rename one.")
    for output in owners:
        claim_output(output, force)


def show_each(
    pictures: list[Path], work: Callable[[Path], tuple[Result, str]], heading: Result, key: str, as_json: bool
) -> None:
    """Show what `work` says of each picture: its fields, listed under `key`, or its line of text.

    One damaged file should not cost the rest of a batch, so errors are raised at the end.
    """
    results, lines, failures = [], [], []
    for path in pictures:
        try:
            fields, line = work(path)
        except InputError as error:
            failures.append(f"{path}: {str(error).removeprefix(f'{path}: ')}")
            continue
        results.append({"image": str(path), **fields})
        lines.append(f"{path}: {line}")
    if results:
        show(heading | {key: results}, "\n".join(lines), as_json)
    if failures:
        raise InputError("\n".join(failures))


def parse_point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--at {text}: give two numbers of pixels as X,Y, such as 320,240.") from None
    return x, y
