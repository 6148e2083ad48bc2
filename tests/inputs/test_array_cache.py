import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from PIL import Image

from fovsim.inputs import array_cache
from fovsim.inputs.array_cache import cached_arrays
from fovsim.sim.models.textures import load_texture

ARRAYS = [np.arange(7, dtype=np.uint8), np.random.default_rng(0).random((50, 3)).T]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path))
    return tmp_path / "decoded"


def is_made(key="a"):
    calls = []
    notes, arrays = cached_arrays([key], lambda: calls.append(1) or ({"é": 1}, ARRAYS))
    assert notes == {"é": 1} and all(np.array_equal(*pair) for pair in zip(arrays, ARRAYS, strict=True))
    return bool(calls)


def test_an_entry_is_made_once_for_each_key(folder):
    assert [is_made(key) for key in "abab"] == [True, True, False, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-8],
        lambda data: bytes(len(data)),
        lambda data: data[:-1] + b"x",
        lambda data: data + bytes(8),
        lambda data: data.replace(b": 1}", b": 2}"),
        lambda data: data.replace(b'"<f8"', b'"|O8"'),
    ],
)
def test_a_damaged_entry_is_replaced(folder, damage):
    is_made()
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [is_made(), is_made()] == [True, False]


def test_no_changed_bit_goes_unnoticed(folder):
    is_made()
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    for place in np.random.default_rng(0).integers(len(whole), size=50):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert is_made()


def test_a_texture_zeroed_after_its_first_page_is_decoded_again(folder, tmp_path):
    picture = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    for name in ("a.png", "b.png"):  # two names, since a process keeps what it has loaded
        Image.fromarray(picture).save(tmp_path / name)
    load_texture(tmp_path / "a.png", 64)
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\0"))
    assert np.array_equal(load_texture(tmp_path / "b.png", 64).image(), picture)


def test_a_folder_that_cannot_be_written_costs_only_time(folder):
    folder.touch()
    assert is_made() and is_made()


def test_writers_that_start_together_leave_one_whole_entry(folder):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(is_made, "a" * 8))
    assert len(list(folder.iterdir())) == 1 and not is_made()


def test_the_entries_used_longest_ago_go_first(folder, monkeypatch):
    for key in "abc":
        is_made(key)
    for path in folder.iterdir():
        os.utime(path, (path.stat().st_mtime - 100,) * 2)
    is_made("a")
    monkeypatch.setattr(array_cache, "_BYTES_BETWEEN_TRIMS", 0)
    monkeypatch.setattr(array_cache, "MAX_BYTES", path.stat().st_size)
    is_made("d")
    assert len(list(folder.iterdir())) == 2 and not is_made("a")


def test_mapped_arrays_hold_no_file_open_and_outlive_their_file(folder):
    before = psutil.Process().num_fds()
    kept = [cached_arrays([key], lambda: (None, ARRAYS))[1][1][1:] for key in range(20)]
    assert psutil.Process().num_fds() <= before
    for path in folder.iterdir():
        path.unlink()
    assert np.array_equal(kept[0], ARRAYS[1][1:])
