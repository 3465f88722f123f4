"""`moreact prepare` for the research datasets."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Person(StrEnum):
    first = "first"
    second = "second"


Source = Annotated[Path, typer.Argument(help="The dataset's top folder, as it was unpacked.")]
Out = Annotated[Path, typer.Option(help="The prepared folder to make.")]
BodyModels = Annotated[Path, typer.Option(help="A folder that holds your SMPLX_*.npz files.")]
Roles = Annotated[Path | None, typer.Option(help="A .json or .pkl that maps clips to 0 or 1. Otherwise either acts.")]
ZeroActs = Annotated[Person, typer.Option(help="Who acts in a clip whose role is 0.")]
Mirror = Annotated[bool, typer.Option(help="Add a mirror image of each training pair.")]
Clip = Annotated[bool, typer.Option(help="Also encode the captions with CLIP ViT-L/14, for the `paper` preset.")]


def interhuman(
    source: Source,
    out: Out,
    roles: Roles = None,
    zero_acts: ZeroActs = Person.first,
    mirror: Mirror = True,
    clip: Clip = True,
) -> None:
    """InterHuman, with its official splits."""
    from moreact_core.paper.datasets import interhuman, writing

    dataset = interhuman.interhuman(source, roles, zero_acts is Person.second)
    typer.echo(writing.write_dataset(dataset, out, mirror, clip))


def chi3d(
    source: Source,
    out: Out,
    body_models: BodyModels,
    roles: Roles = None,
    zero_acts: ZeroActs = Person.first,
    test_pair: Annotated[str, typer.Option(help="The pair of people to hold out.")] = "s02",
    mirror: Mirror = True,
) -> None:
    """CHI3D, with action labels."""
    from moreact_core.paper.datasets import chi3d, writing

    dataset = chi3d.chi3d(source, body_models, roles, zero_acts is Person.second, test_pair)
    typer.echo(writing.write_dataset(dataset, out, mirror, clip_text=False))


def interx(
    source: Source,
    out: Out,
    body_models: BodyModels,
    zero_acts: ZeroActs = Person.second,
    mirror: Mirror = True,
    clip: Clip = True,
) -> None:
    """Inter-X, with its official splits and roles."""
    from moreact_core.paper.datasets import interx, writing

    typer.echo(writing.write_dataset(interx.interx(source, body_models, zero_acts is Person.second), out, mirror, clip))


def clip(folder: Annotated[Path, typer.Argument(help="A prepared folder.")]) -> None:
    """Add CLIP ViT-L/14's features of the captions to a prepared folder."""
    from moreact_core.data.prepared import Prepared
    from moreact_core.paper.datasets.text_tables import write_clip_features
    from moreact_core.paper.networks.clip_text import ClipText

    texts = Prepared(folder).texts
    write_clip_features(folder, texts, ClipText())
    typer.echo(f"Encoded {len(texts)} captions.")


COMMANDS = (interhuman, chi3d, interx, clip)
