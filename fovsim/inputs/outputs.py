"""The options and output that every command shares, whichever package it comes from."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.inputs.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]


def claim_output(path: Path, force: bool) -> None:
    """Make room for a new file, before the work starts, without replacing one unasked."""
    if path.is_dir():
        raise InputError(f"{path} exists already, as a folder. Choose another --out.")
    if path.exists() and not force:
        raise InputError(f"{path} exists already. Choose another --out, or add --force to replace it.")
    make_folder(path.parent)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another --out."
        ) from None


def show(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)
