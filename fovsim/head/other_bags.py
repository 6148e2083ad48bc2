"""Knows the ROS bags that are no recording of ours, so that they are not read as rig files."""

import os
from pathlib import Path

from fovsim.inputs.errors import InputError

_STARTS = {
    b"SQLite format 3": "an SQLite file, such as a ROS 2 bag",
    b"#ROSBAG": "a ROS 1 bag",
    b"\x28\xb5\x2f\xfd": "a zstd file, such as a compressed ROS 2 bag (`unzstd` unpacks it)",
    b"\x89MCAP": "an MCAP bag whose name does not end in .mcap",
    b"rosbag2_bagfile_information": "the index of a ROS 2 bag",
}
_SUFFIXES = {".db3", ".bag", ".mcap"}


def refuse_other_bags(path: Path) -> None:
    if kind := _kind_of_bag(path):
        raise InputError(
            f"{path}: this is {kind}. A head replays only a recording that --record wrote, which holds the "
            "rig and the head's calls. Give that .mcap file itself."
        )


def _kind_of_bag(path: Path) -> str | None:
    if path.is_dir():  # without its index, it may only share its name with an installed head
        return "the folder of a ROS 2 bag" if (path / "metadata.yaml").is_file() else None
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    with path.open("rb") as file:
        start = file.read(64)
    by_name = "a ROS bag" if path.suffix.lower() in _SUFFIXES else None
    return next((kind for magic, kind in _STARTS.items() if start.startswith(magic)), by_name)
