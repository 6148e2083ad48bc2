"""Finds an installed GenTL producer."""

import os
from pathlib import Path

from fovsim.inputs.errors import InputError

SEARCH_PATH = "GENICAM_GENTL64_PATH"


def find_producer(name: str) -> Path:
    """Vendors' installers add their folders to the standard variable."""
    folders = [Path(folder) for folder in os.environ.get(SEARCH_PATH, "").split(os.pathsep) if folder]
    for folder in folders:
        if (folder / name).is_file():
            return (folder / name).resolve()
    found = ", ".join(sorted(file.name for folder in folders for file in folder.glob("*.cti"))) or "none"
    raise InputError(f"No GenTL producer '{name}' on {SEARCH_PATH} (found: {found}). Install the vendor's.")
