"""`moreact eval`."""

from pathlib import Path
from typing import Annotated

import typer

from moreact_core.cli.progress import track
from moreact_core.cli.train import Data
from moreact_core.errors import MoReactError


def evaluate(
    data: Data,
    model: Annotated[Path | None, typer.Option(help="A model folder. Otherwise the shipped model.")] = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for results.json and results.md.")] = None,
    split: Annotated[str, typer.Option(help="test, or val while tuning.")] = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many cases of each kind or group.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Processes that share the kinds.")] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    controls: Annotated[bool, typer.Option("--controls", help="Measure the controls instead.")] = False,
    longest: Annotated[
        float, typer.Option(min=1, max=600, help="With --controls: the longest take, in seconds.")
    ] = 600,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Score held-out prompts instead. --data is then a folder from --pack.")
    ] = False,
    retrieval: Annotated[
        Path | None, typer.Option(help="Score people's captions instead, with this run's critic as the evaluator.")
    ] = None,
    baseline: Annotated[
        list[Path] | None, typer.Option(help="With --prompts or --retrieval: another model folder to score.")
    ] = None,
    release: Annotated[
        Path | None, typer.Option(help="With --prompts: a checkout of another release, to score with its own code.")
    ] = None,
    evaluator: Annotated[
        Path | None,
        typer.Option(help="Run the paper's protocol with InterGen's interclip.ckpt or a trained evaluator."),
    ] = None,
    saved: Annotated[Path | None, typer.Option(help="With --evaluator: another method's saved outputs.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="With --evaluator: how often the protocol is repeated.")] = 20,
) -> None:
    """Measure a model on the held-out pairs of a prepared folder."""
    from contextlib import nullcontext

    from moreact_core.files.atomic import new_folder, write_text
    from moreact_core.loading import load
    from moreact_core.metrics import quality, quality_tables
    from moreact_core.paper.tables import score_tables

    if evaluator and (controls or limit or split != "test"):
        raise MoReactError("--evaluator scores the whole test split; leave out --controls, --limit and --split.")
    if saved and not evaluator:
        raise MoReactError("--saved outputs are scored by the paper's protocol; name an --evaluator too.")
    if sum(map(bool, (controls, prompts, retrieval, evaluator))) > 1:
        raise MoReactError("Choose one of --controls, --prompts, --retrieval and --evaluator.")
    if (baseline and not (prompts or retrieval)) or (release and not prompts):
        raise MoReactError("--baseline goes with --prompts or --retrieval, and --release with --prompts.")
    folders = {"Model": model} | {str(other): other for other in baseline or ()}
    with new_folder(out) if out else nullcontext() as folder:
        if prompts:
            from moreact_core.cli.release import from_release
            from moreact_core.metrics.prompts import makers, scoring

            making = {name: makers.from_model(load(path), track) for name, path in folders.items()}
            making |= {f"Release {release.resolve().name}": from_release(release)} if release else {}
            result = scoring.evaluate_prompts(data, making, split, limit, seed)
            page = scoring.prompts_markdown(result)
        elif retrieval:
            from moreact_core.metrics.retrieval import evaluate_retrieval, retrieval_markdown

            models = {name: load(path) for name, path in folders.items()}
            result = evaluate_retrieval(data, retrieval, models, split, limit, seed, track)
            page = retrieval_markdown(result)
        elif evaluator:
            from moreact_core.paper.evaluators import protocol

            result = protocol.evaluate(data, evaluator, model, saved, repeats, seed)
            page = score_tables.as_markdown(result)
        elif controls:
            from moreact_core.metrics.controls import evaluate_controls

            result = evaluate_controls(data, load(model), split, limit, seed, longest, track)
            page = quality_tables.controls_markdown(result)
        else:
            result = quality.evaluate(data, load, model, split, limit, jobs, seed, track)
            page = quality_tables.quality_markdown(result)
        if folder:
            score_tables.write_json(folder / "results.json", result)
            write_text(folder / "results.md", page)
    typer.echo(page)
