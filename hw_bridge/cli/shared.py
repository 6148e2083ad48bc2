"""What the `hw` commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from fovsim.head import Head
    from hw_bridge.emulators.devices import EmulatedDevices


HeadChoice = Annotated[str, typer.Option("--head", help="A rig file, or 'emulated'.", show_default=False)]


@contextmanager
def opened_bench(choice: str) -> Iterator[tuple["Head", "EmulatedDevices | None"]]:
    """The head and, if they are emulated, its devices, which stand in the default room."""
    from fovsim.head.rig_file import find_head
    from fovsim.head.source import HeadSource

    opener, rig_file = find_head(choice)
    with closing(opener(rig_file=rig_file, scenario="exit_signs", renderer="raster")) as opened:
        head = opened.reset(0) if isinstance(opened, HeadSource) else opened
        yield head, getattr(opened, "bench", None)


def as_yaml(values: dict[str, Any]) -> str:
    import yaml

    # A flat mapping would otherwise come in braces, which cannot be pasted into a rig file.
    style = None if any(isinstance(value, dict | list | tuple) for value in values.values()) else False
    return yaml.safe_dump(values, sort_keys=False, default_flow_style=style, width=110, allow_unicode=True)


def advice(changes: dict[str, Any]) -> str:
    """Pasted at the end of a rig file, these would repeat its sections."""
    return f"Set these keys in the rig file, within the sections that it has:\n\n{as_yaml(changes).rstrip()}"
