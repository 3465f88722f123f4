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
        typer.Option(metavar="FILE", help="A .bvh or .npz, or a .gif or .mp4 of both. For a list or a set, a folder."),
    ],
    text: Annotated[str | None, typer.Option(help="What the partner does.")] = None,
    seed: Seed = 0,
    model: ModelFolder = None,
    variations: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Takes, on successive seeds.")] = 1,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="KIND", help="For a folder: bvh (default), npz, gif, mp4.")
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
    hit: Annotated[list[str] | None, _control("FRAME=LIMB[,TARGET[,FORCE]]", "The actor lands this blow.")] = None,
    loop: Annotated[bool, typer.Option("--loop", help="The last frame is the first.")] = False,
    example: Annotated[Path | None, _control("FILE", "Perform this clip against the actor.")] = None,
    looseness: Annotated[float, typer.Option(help="From 0, the example's own poses, to 1, the model's.")] = 0.0,
    tempo: Annotated[float, typer.Option(help="Times the usual speed.")] = 1.0,
    strength: Annotated[float, typer.Option(help="Times the usual reach.")] = 1.0,
    preview: Annotated[bool, typer.Option("--preview", help="A quick look: one draw, without physics.")] = False,
    members: Annotated[
        str | None,
        typer.Option("--set", metavar="hits|FILE", help="A set for a game: eight hits, or a take for each line."),
    ] = None,
    idle: Annotated[Path | None, _control("FILE", "A set starts from this file's first pose.")] = None,
) -> None:
    """Make a partner that reacts to ACTOR.

    Frames count from 0, and a range leaves out its end. Places are the two coordinates along the floor, in the actor
    file's units. --out, --format, --pin, --prompt, --react-at, --hold, --hit and --avoid can be repeated.
    """
    from moreact_core.cli.control_options import ControlOptions
    from moreact_core.cli.jobs import Job, listed_jobs, run, run_set
    from moreact_core.files import spreadsheet

    options = ControlOptions(
        start, path, pin or (), redo, prompt or (), react_at or (), hold or (), avoid or (), size, clearance,
        hit or (), loop, example, looseness, tempo, strength,
    )  # fmt: skip
    outs, listed = tuple(file.expanduser() for file in out), actor.suffix.lower() in spreadsheet.SUFFIXES
    suffixes = [f".{kind.lower().lstrip('.')}" for kind in formats or ["bvh"]]
    if (listed or members) and (len(outs) > 1 or outs[0].is_file()):
        raise MoReactError("A list or set is written into one folder; name it with --out, and the kinds with --format.")
    if members:
        if listed or text or variations > 1 or preview:
            raise MoReactError("A set is of one actor file, and takes no --text, --variations or --preview.")
        run_set(Job(actor.expanduser(), "", seed, outs), members, idle, suffixes, options, model, clean_up, overwrite)
        return
    if idle:
        raise MoReactError("--idle is the pose that a set starts from; add --set, or use --pin.")
    if listed:
        jobs = listed_jobs(actor, outs[0], suffixes, "" if example and text is None else text, seed)
    elif formats:
        raise MoReactError("--format is for lists and sets; for one take, end --out in .bvh, .npz, .gif or .mp4.")
    else:
        jobs = [Job(actor.expanduser(), text or "", seed, outs)]
    run([take for job in jobs for take in job.variations(variations)], options, model, clean_up, overwrite, preview)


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
