"""The page of claims and measurements, as Markdown."""

from collections.abc import Iterator
from typing import Any

from fovsim.experiments.reproduction.figures import FIGURES


def claims_page(result: dict[str, Any]) -> str:
    return "\n".join(_blocks(result))


def _blocks(result: dict[str, Any]) -> Iterator[str]:
    yield "# Claims and measurements\n\nThe `paper` profile, unless stated. Brackets hold 95% intervals.\n"
    for part, section in result["sections"].items():
        yield f"## {section['title']}\n\n{section['method']} On {section['machine']}.\n"
        claims = [["Quantity", "Claim", "Measured"], *section["findings"]]
        for table in filter(None, (claims, section["table"])):
            rows = table[0], ["---"] * len(table[0]), *table[1:]
            yield "".join(f"| {' | '.join(row)} |\n" for row in rows)
        if part in FIGURES:
            yield f"![{section['title']}]({part}.png)\n"
    if result["not_measured"]:
        yield "## Not measured\n"
        yield "".join(f"- `{part}` {reason}\n" for part, reason in result["not_measured"].items())
