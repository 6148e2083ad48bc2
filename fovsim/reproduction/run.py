"""Runs the parts that a folder lacks, and keeps each one's result there."""

import json
import platform
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import joblib
from threadpoolctl import threadpool_limits

from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.writing import Outputs, writing
from fovsim.reproduction import adaptation, eye_fixations, masks, sampling, speeds, strategies
from fovsim.reproduction.figures import FIGURES, draw
from fovsim.reproduction.findings import Section, Setup


def claims_page(result: dict[str, Any]) -> str:
    return "\n".join(_blocks(result))


def _blocks(result: dict[str, Any]) -> Iterator[str]:
    yield "# Claims and measurements\n\nThe `paper` profile, unless stated. Brackets hold 95% intervals.\n"
    for part, section in result["sections"].items():
        yield f"## {section['title']}\n"
        if section["summary"]:
            yield f"{section['summary']}\n"
        yield f"{section['method']} On {section['machine']}.\n"
        claims = [["Quantity", "Claim", "Measured"], *section["findings"]]
        for table in filter(None, (claims, section["table"])):
            rows = table[0], ["---"] * len(table[0]), *table[1:]
            yield "".join(f"| {' | '.join(row)} |\n" for row in rows)
        if part in FIGURES:
            yield f"![{section['title']}]({part}.png)\n"
    if result["not_measured"]:
        yield "## Not measured\n"
        yield "".join(f"- `{part}` {reason}\n" for part, reason in result["not_measured"].items())


VERSION = 2
PAGE = "reproduction.md"
PARTS: dict[str, Callable[[Setup], Section]] = {
    "strategies": strategies.measure,
    "adaptation": adaptation.measure,
    "speeds": speeds.measure,
    "fixations": eye_fixations.measure,
    "stability": sampling.stability,
    "rate": sampling.rate_control,
    "masks": masks.measure,
}
_NEEDS = {"fixations": ("fixations/images", "fixations/points"), "masks": ("objects", "objects_truth")}


def reproduce(
    setup: Setup, parts: Sequence[str] = (), announce: Callable[[str], None] = lambda part: None
) -> dict[str, Any]:
    """Measures the parts that the folder lacks. Returns all that it then holds, and why others are absent."""
    for part in parts:
        if part not in PARTS:
            raise unknown_name("part", part, PARTS)
        if lack := _lack(part, setup.data):
            raise InputError(f"The part '{part}' {lack}")
    if setup.data and not setup.data.is_dir():
        raise InputError(f"{setup.data}: no such folder. Check --data.")
    settings = {
        "version": VERSION,
        "fovsim": version("fovsim"),
        "runs": setup.runs,
        "whole_scan": setup.whole_scan,
    }
    sections = _held(setup.out, settings)
    with writing(setup.out):
        setup.out.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for part in parts or PARTS:
        if part not in sections and not _lack(part, setup.data):
            announce(part)
            with threadpool_limits(1):
                section = {"settings": settings, "machine": _machine(), **asdict(PARTS[part](setup))}
            with Outputs() as outputs, outputs.text(setup.out / f"{part}.json") as file:
                json.dump(section, file)
            sections |= _held(setup.out, settings)
    result = {
        **settings,
        "sections": {part: sections[part] for part in PARTS if part in sections},
        "not_measured": {p: _lack(p, setup.data) or "was not asked for." for p in PARTS if p not in sections},
    }
    with Outputs() as outputs:
        for part in sections.keys() & FIGURES.keys():
            with outputs.drafting(setup.out / f"{part}.png") as draft:
                draw(part, sections[part]["numbers"], draft)
        outputs.write(setup.out / PAGE, claims_page(result))
    return result


def _lack(part: str, data: Path | None) -> str | None:
    folders = _NEEDS.get(part, ())
    if all(data and (data / folder).is_dir() for folder in folders):
        return None
    return f"needs --data to name a folder that holds {' and '.join(folders)}."


def _held(out: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    sections = {}
    for part in PARTS:
        if (file := out / f"{part}.json").exists():
            try:
                sections[part] = json.loads(file.read_bytes())
                is_ours = sections[part]["settings"] == settings
            except (ValueError, KeyError, TypeError):
                is_ours = False
            if not is_ours:
                raise InputError(f"{file} is from another size, version or program. Choose another --out.")
    strays = [out / f"{part}.png" for part in FIGURES if not sections] + [out / PAGE] * (not sections)
    if stray := next(filter(Path.exists, strays), None):
        raise InputError(f"{stray} is from something else, and would be replaced. Choose another --out.")
    return sections


def _machine() -> str:
    facts = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else None
    name = model[1] if model else platform.processor()
    return f"{name}, {joblib.cpu_count()} cores, Python {platform.python_version()}, OpenCV {cv2.__version__}"
