"""Bags that fovsim did not write, given as a head."""

import shutil

import pytest

pytest.importorskip("rosbags")

from rosbags import rosbag1, rosbag2

from fovsim.head.rig_file import find_head
from fovsim.inputs.errors import InputError


@pytest.fixture(scope="module")
def bags(tmp_path_factory, toured):
    folder = tmp_path_factory.mktemp("others")
    with rosbag2.Writer(folder / "humble", version=8), rosbag1.Writer(folder / "noetic.bag"):
        pass
    shutil.copy(folder / "noetic.bag", folder / "noetic.bag.active")
    shutil.copy(toured[0], folder / "renamed")
    packing = rosbag2.Writer(folder / "packed", version=8)
    packing.set_compression(rosbag2.CompressionMode.FILE, rosbag2.CompressionFormat.ZSTD)
    with packing:
        pass
    (folder / "empty.db3").touch()
    return folder


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("humble", "folder of a ROS 2 bag"),
        ("humble/humble.db3", "SQLite"),
        ("humble/metadata.yaml", "index of a ROS 2 bag"),
        ("noetic.bag", "ROS 1 bag"),
        ("noetic.bag.active", "ROS 1 bag"),
        ("renamed", r"does not end in \.mcap"),
        ("packed/packed.db3.zstd", "unzstd"),
        ("empty.db3", "a ROS bag"),
    ],
)
def test_the_refusal_says_what_the_file_is(bags, name, kind):
    with pytest.raises(InputError, match=f"{kind}.*--record"):
        find_head(str(bags / name))
