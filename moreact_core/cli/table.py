"""`moreact table` and `moreact noise-figure`."""

from pathlib import Path
from typing import Annotated

import typer

from moreact_core.cli.train import Changes, Data

Source = Annotated[Path, typer.Argument(help="One of the YAML files in eval/.")]
Out = Annotated[Path, typer.Option(help="The folder for runs and results. Tables that share it share their runs.")]
Evaluator = Annotated[
    Path | None, typer.Option(help="InterGen's interclip.ckpt, or a trained evaluator. Otherwise one is trained.")
]


def table(source: Source, data: Data, out: Out, evaluator: Evaluator = None, changes: Changes = None) -> None:
    """Train and score every row of one of the paper's tables. Finished rows are skipped."""
    from moreact_core.paper.tables.experiments import Experiment

    typer.echo(Experiment(source, data, out, evaluator, changes or ()).run_table())


def noise_figure(source: Source, data: Data, out: Out, evaluator: Evaluator = None) -> None:
    """Draw the paper's figure C.1: FID under noise on the trajectory or on the local motion."""
    from moreact_core.paper.tables.experiments import Experiment

    typer.echo(f"Saved {Experiment(source, data, out, evaluator).run_figure()}")
