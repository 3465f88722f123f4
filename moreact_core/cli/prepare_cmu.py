"""`moreact prepare cmu`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer


def cmu(
    source: Annotated[Path, typer.Argument(exists=True, help="CMU's Daz-friendly BVH files, or a folder from --pack.")],
    out: Annotated[Path, typer.Option(help="The folder to make.")],
    pairs: Annotated[int, typer.Option(min=0, help="About how many training pairs to stage.")] = 60_000,
    held_out: Annotated[int, typer.Option(min=0, help="Validation and test pairs of each kind.")] = 12,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes; one for each core by default.")] = None,
    pack: Annotated[
        bool, typer.Option(help="Only write the repaired clips and encoded captions, to stage elsewhere.")
    ] = False,
) -> None:
    """Repair CMU's real pairs and stage new ones from its solo takes."""
    from moreact_core.data.pack import is_packed, pack_sources, stage_folder
    from moreact_core.files.atomic import new_folder

    with new_folder(out) as folder, tempfile.TemporaryDirectory() as scratch:
        if pack or not is_packed(source):
            pack_sources(source, source := folder if pack else Path(scratch))
        if not pack:
            stage_folder(source, folder, pairs, held_out, seed, jobs)
    typer.echo(f"Wrote {out}")
