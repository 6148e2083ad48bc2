"""fovsim animate."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from fovsim.cli import options
from fovsim.cli.start_up import quick_start
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import whole_file


def animate(
    scenario: options.Scenario = "exit_signs",
    out: Annotated[Path, typer.Option(help="A .webp file.")] = Path("search.webp"),
    agent: options.Agent = None,
    seed: options.Seed = 0,
    task: options.Task = None,
    target: options.Target = None,
    recognizer: options.Recognizer = None,
    steps: Annotated[int, typer.Option(min=1, max=60, help="The most steps to show.")] = 40,
    force: options.Force = False,
) -> None:
    """Search one simulated room, and write it as an animated picture."""
    with quick_start():
        from fovsim.cli.progress import progress_bar
        from fovsim.viewer.animation import film, save
        from fovsim.viewer.camera_panels import tally
        from fovsim.viewer.choices import Menu

    if out.suffix.lower() != ".webp":
        raise InputError(f"{out}: give --out a name that ends in .webp.")
    options.claim_output(out, force)
    menu = Menu.starting_with(scenario, agent, seed, task=task, target=target, recognizer=recognizer)
    session = menu.open(menu.first, progress_bar)
    with closing(session.env):
        frames = list(film(session, steps))
    with whole_file(out, force) as draft:
        save(frames, draft)
    cut = "" if session.is_over else f", cut off after {steps} steps"
    seconds = sum(milliseconds for _, milliseconds in frames) / 1000
    print(f"{tally(session)}{cut}. Wrote {out}: {seconds:.0f} s, {out.stat().st_size / 1e6:.2f} MB.")
