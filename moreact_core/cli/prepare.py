"""`moreact prepare`."""

import typer

app = typer.Typer(help="Turn a dataset into the folder that training reads.", no_args_is_help=True)
