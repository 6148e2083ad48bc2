"""The kernel cache, as new processes meet it."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from fovsim import compiling_ahead
from fovsim.compiled import compiled

CALLER = """\
from callee import offset
from fovsim.compiled import compiled

@compiled()
def shifted(value):
    return value + offset()
"""
CALLEE = """\
from fovsim.compiled import compiled

@compiled(inline="always")
def offset():
    return {}
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))

    def call(argument):
        command = [sys.executable, "-c", f"from caller import shifted; print(shifted({argument}))"]
        return subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    return call


def outcome(process):
    printed, said = process.communicate(timeout=120)
    assert process.returncode == 0, said
    return printed.strip(), "Compiling" in said


def test_workers_that_start_together_compile_each_signature_once(start):
    workers = [start(argument) for argument in (1, 1, 0.5, 0.5)]
    printed, compiled = zip(*map(outcome, workers), strict=True)
    assert printed == ("2", "2", "1.5", "1.5")
    assert sum(compiled) == 2


def test_a_change_in_another_file_is_noticed(start, tmp_path):
    assert outcome(start(1)) == ("2", True)
    (tmp_path / "callee.py").write_text(CALLEE.format(7))
    assert outcome(start(1)) == ("8", True)


DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "four zeros": lambda data: bytes(4),
    "a hole": lambda data: data[: len(data) // 3] + bytes(64) + data[len(data) // 3 + 64 :],
}


def twice(value):
    return 2 * value


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """The answer of a new kernel, which knows only the cache, and whether that had it."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    # Numba reads its settings again whenever an earlier test has changed its variables.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def call(argument):
        kernel = compiled()(twice)
        return kernel(argument), bool(kernel.stats.cache_hits)

    return call


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_a_miss_and_is_mended(fresh, tmp_path, suffix):
    fresh(2)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    for damage in DAMAGE.values():
        file.write_bytes(damage(file.read_bytes()))
        assert [fresh(2), fresh(2)] == [(4, False), (4, True)]


def test_another_signatures_file_is_a_miss(fresh, tmp_path):
    fresh(2), fresh(0.25)
    whole, fraction = sorted(tmp_path.rglob("*.nbc"))
    fraction.write_bytes(whole.read_bytes())
    assert fresh(0.25) == (0.5, False)


def test_a_full_disk_costs_only_the_cache(fresh, tmp_path, full_disk, caplog):
    with full_disk(100):
        assert fresh(2) == (4, False)
    assert f"Cannot keep fovsim's kernels in {tmp_path}" in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is Linux's")
def test_an_install_that_cannot_be_written_to(start, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()  # unlike permissions, a file in the way also stops root
    assert [outcome(start(1)) for _ in range(2)] == [("2", True), ("2", False)]
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    printed, said = start(1).communicate(timeout=120)
    assert printed == "2\n"
    assert "NUMBA_CACHE_DIR" in said


@compiled()
def inverse(value):
    print(value)
    return 1 / value


def call_inverse(value):
    return inverse(value)


def test_a_callee_takes_each_callers_options_and_serves_plain_numba_too(fresh, capsys):
    assert compiled(error_model="numpy")(call_inverse)(0.0) == float("inf")
    with pytest.raises(ZeroDivisionError):
        numba.njit(call_inverse)(0.0)
    assert capsys.readouterr().out.split() == ["0.0"] * 2


def test_another_process_compiles_listed_kernels_ahead(start, tmp_path):
    (tmp_path / "list.txt").write_text("caller shifted (float64,)\ncaller renamed (int64,)\n")
    ahead = "from fovsim import compiling_ahead as a; a.LIST = a.Path('list.txt'); a.compile_listed()"
    subprocess.run([sys.executable, "-c", ahead], cwd=tmp_path, check=True)
    assert outcome(start(0.5)) == ("1.5", False)


def test_the_list_holds_only_kernels_that_a_search_uses(fovsim_here):
    """If this fails, run `python -m benchmarks.first_search list`."""
    fovsim_here("search")
    for kernel, types in map(compiling_ahead.kernel_of, compiling_ahead.LIST.read_text().splitlines()):
        assert types in kernel.signatures


def common_calls(x, n):
    grid, row = np.zeros((n, 2), np.float32), np.empty(np.int32(n))
    row[:] = min(x, 2, n)
    return grid, row, max(1.5, x, np.float32(2.5)), min(n, np.uint8(9)), int(x * 0 - 2.7 if x == x else n)


def test_calls_written_in_place_agree_with_python(fresh):
    kernel = compiled()(common_calls)
    for x in (-1.25, 7.0, float("nan")):
        np.testing.assert_equal(answer := kernel(x, 3), common_calls(x, 3))
    assert (answer[0].dtype, answer[1].dtype) == (np.float32, np.float64)
