"""What the stack knows of recordings. `hw_bridge.recording` writes and reads them."""

from pathlib import Path

from fovsim.inputs.errors import HeadError, InputError


class RecordingEndedError(HeadError):
    """A replay has followed a run to the point where its recording was cut short."""


def is_recording(head: object) -> bool:
    return isinstance(head, str | Path) and Path(head).suffix.lower() == ".mcap"


def check_new_recording(path: str | Path, overwrite: bool = False) -> Path:
    if not is_recording(path):
        raise InputError(f"Cannot record to {path!s:.200}: give a file name that ends in .mcap.")
    path = Path(path)
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists already. Record to another name, or delete it (or add --force).")
    return path
