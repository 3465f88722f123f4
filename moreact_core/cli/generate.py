"""`moreact generate` and `moreact demo`."""

from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from moreact_core.errors import MoReactError

Seed = Annotated[int, typer.Option(min=0, max=2**62, metavar="N", help="The same seed gives the same take.")]
ModelFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="A trained model, in place of the default.")]


def _control(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def generate(
    actor: Annotated[
        Path, typer.Argument(help="A .bvh, .npz, .npy or .pkl file; or a .csv list with the columns actor and text.")
    ],
    out: Annotated[
        list[Path],
        typer.Option(metavar="FILE", help="A .bvh or .npz, or a .gif or .mp4 of both people. For a list, a folder."),
    ],
    text: Annotated[str | None, typer.Option(help="What the partner does.")] = None,
    seed: Seed = 0,
    model: ModelFolder = None,
    variations: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Takes, on successive seeds.")] = 1,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="KIND", help="For a list: bvh (default), npz, gif or mp4.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
    clean_up: Annotated[bool, typer.Option(help="Plant the feet, close contacts and part the bodies.")] = True,
    start: Annotated[str | None, _control("X,Z[,DEGREES]", "Where the partner starts, and its facing.")] = None,
    path: Annotated[str | None, _control("'[FRAME=]X,Z ...'", "The places that it passes.")] = None,
    pin: Annotated[list[str] | None, _control("FRAME=FILE", "Take that file's pose on this frame.")] = None,
    redo: Annotated[str | None, _control("START:END=FILE", "Keep that take outside this range.")] = None,
    prompt: Annotated[list[str] | None, _control("START:END=TEXT", "Another prompt over this range.")] = None,
    react_at: Annotated[list[int] | None, _control("FRAME", "The reaction peaks on this frame.")] = None,
    hold: Annotated[list[str] | None, _control("START:END=HAND,JOINT", "Keep a hand on the actor's joint.")] = None,
    avoid: Annotated[list[Path] | None, _control("FILE", "Keep clear of this other reactor.")] = None,
    size: Annotated[float, typer.Option(help="The partner's height over the actor's.")] = 1.0,
    clearance: Annotated[float, typer.Option(help="Extra metres between the torsos.")] = 0.0,
) -> None:
    """Make a partner that reacts to ACTOR.

    Frames count from 0, and a range leaves out its end. Places are the two coordinates along the floor, in the actor
    file's units. --out, --format, --pin, --prompt, --react-at, --hold and --avoid can be repeated.
    """
    from moreact_core.cli.control_options import ControlOptions
    from moreact_core.cli.jobs import Job, listed_jobs, run
    from moreact_core.files import spreadsheet

    outs = tuple(file.expanduser() for file in out)
    if actor.suffix.lower() in spreadsheet.SUFFIXES:
        if len(outs) > 1 or outs[0].is_file():
            raise MoReactError("A list is written into one folder; name it with --out, and the kinds with --format.")
        jobs = listed_jobs(actor, outs[0], [f".{kind.lower().lstrip('.')}" for kind in formats or ["bvh"]], text, seed)
    elif formats:
        raise MoReactError("--format is for lists; for one actor, end --out in .bvh, .npz, .gif or .mp4.")
    else:
        jobs = [Job(actor.expanduser(), text or "", seed, outs)]
    options = ControlOptions(
        start, path, pin or (), redo, prompt or (), react_at or (), hold or (), avoid or (), size, clearance
    )
    run([take for job in jobs for take in job.variations(variations)], options, model, clean_up, overwrite)


def demo(
    actor: Annotated[str, typer.Option(metavar="NAME", help="handshake, punches or wave.")] = "handshake",
    text: Annotated[str | None, typer.Option(help="What the partner does; each actor has a prompt of its own.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder; moreact-demo by default.")] = None,
    seed: Seed = 0,
    model: ModelFolder = None,
) -> None:
    """React to an example actor. Writes actor.bvh, reaction.bvh and preview.gif."""
    import moreact_core
    from moreact_core.files.atomic import new_folder
    from moreact_core.rigs.examples import EXAMPLES

    if actor.lower() not in EXAMPLES:
        raise MoReactError(f'There is no example "{actor}"; choose from {", ".join(EXAMPLES)}.')
    perform, usual_text = EXAMPLES[actor.lower()]
    text = usual_text if text is None else text
    names = (Path("moreact-demo" if number == 1 else f"moreact-demo-{number}") for number in count(1))
    out = out or next(name for name in names if not name.exists())
    with new_folder(out) as folder:
        performance = perform()
        reaction = moreact_core.load(model).react(performance, text, seed=seed)
        performance.save(folder / "actor.bvh")
        reaction.save(folder / "reaction.bvh")
        reaction.save(folder / "preview.gif", performance)
    for note in reaction.notes:
        typer.echo(f"Note: {note}", err=True)
    typer.echo(f'The orange partner in {out / "preview.gif"} follows the prompt "{text}".')
    typer.echo("actor.bvh and reaction.bvh, beside it, overlay in any 3D program.")
