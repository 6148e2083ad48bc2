"""Assembles the commands, and turns bad input into a message and an exit status."""

import sys

import typer

from fovsim.cli.match import match
from fovsim.cli.recognize import recognize
from fovsim.cli.saliency import saliency
from fovsim.cli.segment import segment
from fovsim.cli.train import train
from fovsim.inputs.errors import InputError

app = typer.Typer(
    help="Foveated active vision, in simulation and on robots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(match)
app.command()(saliency)
app.command()(segment)
app.command()(train)
app.command()(recognize)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
