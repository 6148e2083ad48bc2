"""fovsim hw."""

import typer

from hw_bridge.cli import bring_up, calibrate, emulate
from hw_bridge.cli.check import check

app = typer.Typer(help="Bring up, calibrate and emulate real heads.", no_args_is_help=True)
app.command()(bring_up.rig)
app.command("list")(bring_up.list_devices)
app.command()(bring_up.reset)
app.command()(check)
app.command()(bring_up.capture)
app.add_typer(calibrate.app, name="calibrate")
app.add_typer(emulate.app, name="emulate")
app.command("emulate-ptu", hidden=True)(emulate.ptu)
