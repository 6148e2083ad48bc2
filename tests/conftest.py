import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_ignore_collect(collection_path, config):
    """`pytest -m gpu` must run where only `fovsim.vision` imports, so it collects nothing else."""
    if config.getoption("markexpr") == "gpu" and collection_path.parent == Path(__file__).parent:
        return collection_path.name != "gpu"
    return None


@pytest.fixture(scope="session")
def data():
    if "FOVSIM_DATA" not in os.environ:
        pytest.skip("FOVSIM_DATA does not name the folder of evaluation data")
    return Path(os.environ["FOVSIM_DATA"]).resolve()


@pytest.fixture
def fovsim_command(tmp_path):
    """Runs the real command in an empty folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "fovsim", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)

    return run


@pytest.fixture
def fovsim_here(tmp_path, monkeypatch, capsys):
    """As `fovsim_command`, but in this process, which saves the seconds that its imports take."""
    from fovsim.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # `module:name` adds the folder

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fovsim", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main()
        return subprocess.CompletedProcess(sys.argv, end.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def doc_examples():
    """The fenced blocks of a page in one language, with each key of `cuts` replaced to shorten the run."""

    def read(page, language, cuts=None):
        text = (Path(__file__).parents[1] / page).read_text(encoding="utf-8")
        blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
        assert blocks, f"{page} has no example in {language}"
        for long, short in (cuts or {}).items():
            assert any(long in block for block in blocks), f"{page} no longer has {long}"
            blocks = [block.replace(long, short) for block in blocks]
        return blocks

    return read


@pytest.fixture(scope="session")
def few():
    """A scenario of three classes."""
    return {
        "extends": "objects",
        "exhibits": {
            "classes": ["dice", "rubber_duck", "toy_car"],
            "count": 6,
            "strangers": ["skittle"],
            "stranger_count": 2,
        },
    }


@pytest.fixture
def full_disk():
    """Within its block, this process can write no file past that many bytes."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.fixture
def page():
    """In headless Chromium."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no chromium on PATH")
    quiet = "--disable-quic --no-first-run --disable-sync"
    quiet += " --disable-background-networking --disable-component-update"
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=quiet.split(), timeout=200_000)
        page = browser.new_page(viewport={"width": 1150, "height": 620}, reduced_motion="reduce")
        page.set_default_timeout(200_000)
        yield page
        browser.close()


@pytest.fixture
def on_a_phone(page):
    """Shows a report at 390 px. It must fit, with no column crushed and no link that leads nowhere."""

    def show(html):
        page.set_viewport_size({"width": 390, "height": 800})
        page.set_content(html)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        cells = page.locator("td:first-child").evaluate_all(
            "all => all.map(c => [c.offsetWidth, c.innerText])"
        )
        assert all(width >= min(5 * len(text), 100) for width, text in cells)
        lost = "all => all.map(a => a.getAttribute('href')).filter(to => !document.querySelector(to))"
        assert page.locator("a[href^='#']").evaluate_all(lost) == []
        return page

    return show
