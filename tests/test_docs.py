"""The manual's links, and its Python examples that need no file of the reader's own."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/simulator.md", "docs/agents.md"])
def test_examples_run(page, doc_examples):
    for example in doc_examples(page, "python"):
        exec(example, {})


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_somewhere():
    broken = [
        f"{page.relative_to(ROOT)} links to {link}"
        for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]
        for link in re.findall(r"\]\(([^):]+)\)", prose(page))
        if not leads_somewhere(page, link)
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page():
    listed = prose(ROOT / "README.md").partition("## Manual")[2]
    assert not [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in listed]
