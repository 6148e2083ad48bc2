"""Assembles the commands, and turns bad input into a message and an exit status."""

import sys
from collections.abc import Callable
from io import TextIOWrapper

import typer

from fovsim.cli import ros
from fovsim.cli.animate import animate
from fovsim.cli.dataset import dataset
from fovsim.cli.match import match
from fovsim.cli.recognize import recognize
from fovsim.cli.replay import replay
from fovsim.cli.reproduce import reproduce
from fovsim.cli.saliency import saliency
from fovsim.cli.search import search
from fovsim.cli.segment import segment
from fovsim.cli.train import train
from fovsim.cli.trials import report, trials
from fovsim.cli.view import view
from fovsim.inputs.errors import HeadError, InputError
from fovsim.inputs.plugins import installed_plugins

app = typer.Typer(
    help="Foveated active vision, in simulation and on robots.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # laying help out with rich would take as long as all the rest
    pretty_exceptions_enable=False,
)
_SUMMARIES: dict[Callable[..., None], str] = {
    search: "Search one room, and write a report with pictures.",
    view: "Watch a search in the browser, and click to move the head.",
    animate: "Write a search as an animated picture.",
    trials: "Run agents through identical rooms, and compare them.",
    report: "Write a study's report and figures again, with your labels.",
    replay: "Run one row of a trials folder again, with pictures.",
    reproduce: "Measure the claims of both papers.",
    match: "Say whether a sample picture is in each image.",
    saliency: "Write a saliency map for each picture.",
    segment: "Find the outline of the object at a point.",
    dataset: "Write labelled views of a scenario's objects.",
    train: "Learn to name objects, from photographs or in simulation.",
    recognize: "Name the object in each image, or say that it is unknown.",
}
for _command, _summary in _SUMMARIES.items():
    app.command(short_help=_summary)(_command)
for _group in installed_plugins("command"):
    app.add_typer(_group.load(), name=_group.name)
app.add_typer(ros.app, name="ros")


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not be UTF-8
    try:
        app()
    except (InputError, HeadError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
