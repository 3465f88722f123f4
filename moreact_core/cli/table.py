"""`moreact table`, `moreact noise-figure` and `moreact overfit`."""

from pathlib import Path
from typing import Annotated

import typer

from moreact_core.cli.train import Changes, Data
from moreact_core.errors import MoReactError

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


def overfit(
    config: Annotated[str, typer.Argument(help="A YAML file, or one of the presets paper, mdm and intergen.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="The folder for the chosen pairs and the run.")],
    changes: Changes = None,
) -> None:
    """Check that a research model can learn: train a small copy on 8 real pairs, and sample them back."""
    from moreact_core.paper import overfit as check

    errors = check.overfit(config, data, out, changes or ())
    typer.echo(f"{config}: " + ", ".join(f"{name} {100 * metres:.1f} cm" for name, metres in errors.items()))
    if not errors["worst sample"] <= check.TOLERANCE:
        raise MoReactError(f"A sample is over {100 * check.TOLERANCE:g} cm from its pair; the check failed.")
