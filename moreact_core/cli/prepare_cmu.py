"""`moreact prepare cmu`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer


def cmu(
    sources: Annotated[
        list[Path],
        typer.Argument(exists=True, help="Folders of CMU's, ACCAD's and HumanML3D's files, or one from --pack."),
    ],
    out: Annotated[Path, typer.Option(help="The folder to make.")],
    pairs: Annotated[int, typer.Option(min=0, help="About how many training pairs to stage.")] = 100_000,
    held_out: Annotated[int, typer.Option(min=0, help="Validation and test pairs of each kind.")] = 12,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes; one for each core by default.")] = None,
    pack: Annotated[
        bool, typer.Option(help="Only write the repaired clips, captions and text encoder, to stage elsewhere.")
    ] = False,
) -> None:
    """Repair CMU's real pairs and stage new ones from solo takes."""
    from moreact_core.data.pack import is_packed, pack_sources, stage_folder
    from moreact_core.files.atomic import new_folder

    with new_folder(out) as folder, tempfile.TemporaryDirectory() as scratch:
        source = sources[0]
        if pack or not is_packed(source):
            pack_sources(sources, source := folder if pack else Path(scratch), jobs)
        if not pack:
            stage_folder(source, folder, pairs, held_out, seed, jobs)
    typer.echo(f"Wrote {out}")
