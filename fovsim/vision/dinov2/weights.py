"""Finds the network's weights: in a folder, in the Hugging Face cache, or on the hub."""

import os
from pathlib import Path

from fovsim.inputs.errors import InputError, needs_extra, warn_once
from fovsim.vision.dinov2.network import LAYERS, WIDTH, Network, assembled

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
FOLDER_VARIABLE = "FOVSIM_DINOV2"
_MAX_BYTES = 100_000_000
_REMEDY = f"Put {FILE} of {REPOSITORY} in a folder, and name that in {FOLDER_VARIABLE} or as the features."


def load_network(folder: str | None = None) -> Network:
    """From `folder`, else from the one that the environment names, else from the hub."""
    with needs_extra("learned", "The features 'dinov2'"):
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

    folder = folder or os.environ.get(FOLDER_VARIABLE)
    path = Path(folder, FILE).expanduser() if folder else downloaded()
    if not path.is_file():
        raise InputError(f"{path}: no such file. {_REMEDY}")
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError("it is too large")
        network = assembled({name: values.astype("float32") for name, values in load_file(path).items()})
    except (SafetensorError, OSError, LookupError, ValueError, TypeError) as error:
        raise InputError(
            f"{path}: damaged, or not a DINOv2 of {LAYERS} layers and width {WIDTH} ({error}). {_REMEDY}"
        ) from None
    return network


def downloaded() -> Path:
    """It asks the hub only if the cache lacks the file."""
    with needs_extra("learned", "The features 'dinov2'"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION), str):
        return Path(cached)
    warn_once(f"Downloading {REPOSITORY} (88 MB, Apache 2.0) from the Hugging Face hub. This happens once.")
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION))
    except Exception as error:  # the client's errors differ between its releases and transports
        raise InputError(f"Cannot download {REPOSITORY}: {str(error)[:200]} {_REMEDY}") from None
