"""`fovsim dataset`: labelled views from a scenario."""

from pathlib import Path
from typing import Annotated

import typer

from fovsim.cli.options import Json, Profile, Renderer, Seed, show


def dataset(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    scenario: Annotated[str, typer.Argument(help="A built-in name or a YAML file.")] = "objects",
    rooms: Annotated[int, typer.Option(help="70% are for training, 15% each for validation and test.")] = 20,
    seed: Seed = 0,
    profile: Profile = "robust",
    renderer: Renderer = "raster",
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Worker processes.", show_default="up to one for each core")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write labelled views, masks and boxes of a scenario's objects, split by room."""
    from fovsim.cli.progress import progress_bar
    from fovsim.experiments.dataset import INDEX, write_dataset
    from fovsim.sim.scenario.loading import load_scenario
    from fovsim.vision.core.arrays import check_options

    check_options(profile)
    index = write_dataset(load_scenario(scenario), out, rooms, seed, profile, renderer, progress_bar, jobs)
    counts = ", ".join(f"{count} {split}" for split, count in index["images"].items())
    show({**index, "out": str(out)}, f"Wrote {counts} views -> {out / INDEX}", as_json)
