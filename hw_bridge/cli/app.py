"""fovsim hw."""

import typer

from hw_bridge.cli import bring_up, calibrate
from hw_bridge.cli.check import check
from hw_bridge.cli.emulate import emulate_ptu

app = typer.Typer(help="Bring up, calibrate and emulate real heads.", no_args_is_help=True)
app.command()(bring_up.rig)
app.command("list")(bring_up.list_devices)
app.command()(bring_up.reset)
app.command()(check)
app.command()(bring_up.capture)
app.add_typer(calibrate.app, name="calibrate")
app.command()(emulate_ptu)
