"""`moreact prepare`."""

import typer

from moreact_core.cli import prepare_datasets
from moreact_core.cli.prepare_cmu import cmu
from moreact_core.cli.prepare_folder import folder

app = typer.Typer(help="Turn a dataset into the folder that training reads.", no_args_is_help=True)
app.command()(cmu)
app.command()(folder)
for command in prepare_datasets.COMMANDS:
    app.command()(command)
