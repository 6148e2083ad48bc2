"""The Python examples that need no file of the reader's own."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/simulator.md", "docs/agents.md"])
def test_examples_run(page, doc_examples):
    for example in doc_examples(page, "python"):
        exec(example, {})


def test_links_lead_somewhere():
    broken = [
        f"{page.name} links to {link}"
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
        if not (page.parent / link).exists()
    ]
    assert not broken, "\n".join(broken)
