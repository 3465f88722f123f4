"""`moreact train`."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[Path, typer.Option(help="A folder made by `moreact prepare`.")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in fit.steps=1000.")
]


def train(
    config: Annotated[str, typer.Argument(help="A YAML file, or a preset such as `default` or `paper`.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="The run folder, which becomes the model folder.")],
    changes: Changes = None,
    stage: Annotated[list[str] | None, typer.Option(help="Train only this stage.")] = None,
    init: Annotated[Path | None, typer.Option(help="Start from this model folder's weights, or `default`.")] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Take no step; write the model from the checkpoints.")] = False,
) -> None:
    """Train a model or an evaluator. The same command resumes a run that was stopped."""
    from moreact_core.generate.folder import SHIPPED
    from moreact_core.training import trainer
    from moreact_core.training.config import load_config

    trainer.train(
        load_config(config, changes or ()), data, out, stage or (), SHIPPED if init == Path("default") else init, stop
    )
    typer.echo(f"Saved to {out}")
