"""Assembles the commands, and turns bad input into a message and an exit status."""

import sys
from importlib.metadata import entry_points
from io import TextIOWrapper

import typer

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
from fovsim.cli.trials import trials
from fovsim.cli.view import view
from fovsim.inputs.errors import HeadError, InputError

app = typer.Typer(
    help="Foveated active vision, in simulation and on robots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(search)
app.command()(view)
app.command()(animate)
app.command()(trials)
app.command()(replay)
app.command()(reproduce)
app.command()(match)
app.command()(saliency)
app.command()(segment)
app.command()(dataset)
app.command()(train)
app.command()(recognize)
for _group in entry_points(group="fovsim.commands"):
    app.add_typer(_group.load(), name=_group.name)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not be UTF-8
    try:
        app()
    except (InputError, HeadError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
