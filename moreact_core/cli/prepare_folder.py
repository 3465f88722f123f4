"""`moreact prepare folder`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer


def folder(
    source: Annotated[Path, typer.Argument(help="A folder of motion files with captions.csv, or that list itself.")],
    out: Annotated[Path, typer.Option(help="The prepared folder to make.")],
    fps: Annotated[float, typer.Option(help="The model's rate: 20 for `default`, 30 for `paper`.")] = 20.0,
) -> None:
    """Your own pairs. The list has the columns actor, reactor and caption, and may have start, end and split."""
    from moreact_core.cli.progress import track
    from moreact_core.data.own_pairs import prepare_folder

    splits = Counter(entry.split for entry in prepare_folder(source, out, fps, track))
    typer.echo(f"Prepared {', '.join(f'{count} {split}' for split, count in sorted(splits.items()))} pairs in {out}")
    if not splits["val"]:
        typer.echo("Note: No take is left for validation; add another take.", err=True)
