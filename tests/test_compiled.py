"""The kernel cache, as new processes meet it."""

import os
import subprocess
import sys

import pytest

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


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is Linux's")
def test_an_install_that_cannot_be_written_to(start, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()  # unlike permissions, a file in the way also stops root
    assert [outcome(start(1)) for _ in range(2)] == [("2", True), ("2", False)]
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    printed, said = start(1).communicate(timeout=120)
    assert printed == "2\n"
    assert "NUMBA_CACHE_DIR" in said
