"""Scoring a model, or saved outputs, over the repeats of an evaluator's protocol."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.generate.default import DefaultModel
from moreact_core.generate.folder import read_config
from moreact_core.metrics.nearest import NearestClip
from moreact_core.metrics.physical import physical_measures
from moreact_core.models.devices import pick_device, seeded
from moreact_core.motion.motion import Motion
from moreact_core.paper.datasets.batches import Cut
from moreact_core.paper.datasets.text_tables import action_labels, text_table
from moreact_core.paper.evaluators.distribution import summary
from moreact_core.paper.evaluators.evaluators import Evaluator, Protocol, Source, check_fits, load_evaluator
from moreact_core.paper.evaluators.saved import Saved
from moreact_core.paper.folder import GENERATORS, ModelConfig
from moreact_core.paper.networks.pairs import ACTOR, REACTOR, Pairs
from moreact_core.paper.tables.score_tables import FORMAT_VERSION, REAL


def real(cut: Cut) -> Pairs:
    return cut.pairs


def check_frames(made: int, read: int, model: Path | str) -> None:
    if made < read:
        raise MoReactError(
            f"{model} makes up to {made} frames and the evaluator reads {read}; give both the same recipe.frames."
        )


def _one_by_one(react: Callable[[Motion, Cut, int], Motion], fps: float) -> Source:
    """From a method that takes one actor, and its place in the cut."""

    def source(cut: Cut) -> Pairs:
        made = []
        for index in range(len(cut.caption)):
            reactor = react(cut.motions(cut.pairs, index, fps)[ACTOR], cut, index)
            padded = reactor.at(np.arange(cut.pairs.mask.shape[1]))
            made.append(Pairs.of(padded, padded, cut.caption.device))
        joints, rotations = (torch.cat([pairs[part][:, REACTOR] for pairs in made]) for part in range(2))
        return cut.pairs.with_reactor(joints, rotations)

    return source


def _default_source(folder: Path, data: Prepared) -> Source:
    model = DefaultModel(folder, read_config(folder))

    def react(actor: Motion, cut: Cut, index: int) -> Motion:
        seed = int(torch.randint(2**31, (), device=cut.caption.device))
        return model.react(actor, data.texts[cut.caption[index]], seed)

    return _one_by_one(react, data.fps)


def nearest_source(data: Prepared) -> Source:
    """The partner of the training actor that moves most alike, among pairs of the true kind."""
    kinds, baseline = action_labels(data), cache(partial(NearestClip, data))

    def react(actor: Motion, cut: Cut, index: int) -> Motion:
        nearest = baseline(kind := kinds[cut.label[index]], data.entries[cut.entry[index]].staged)
        if not nearest.clips:
            raise MoReactError(f"{data.folder} has no training pair of the kind {kind}; leave out the row `nearest`.")
        return nearest.react(actor)

    return _one_by_one(react, data.fps)


def model_source(folder: Path, evaluator: Evaluator, sampling: dict[str, Any] | None = None) -> Source:
    """`sampling` replaces some of the model's settings."""
    if read_config(folder)["family"] == "default":
        return _default_source(folder, evaluator.data)
    card = ModelConfig.read(folder, GENERATORS, sampling)
    check_fits(card, evaluator.data, folder)
    check_frames(card.settings.frames, evaluator.windows.frames, folder)
    method, table = (
        card.method(folder, evaluator.device),
        text_table(evaluator.data, card.settings.text, evaluator.device),
    )
    return lambda cut: method.sample(cut.pairs, cut.text(table, card.settings.text))


def physical(cuts: Sequence[Cut], made: Sequence[Pairs], fps: float) -> dict[str, float]:
    return physical_measures(
        (*cut.motions(pairs, index, fps), cut.motions(cut.pairs._replace(mask=pairs.mask), index, fps)[REACTOR])
        for cut, pairs in zip(cuts, made, strict=True)
        for index in range(len(pairs.mask))
    )


def reference(evaluator: Evaluator, repeat: int) -> np.ndarray:
    """What FID is taken against: the real test pairs, cropped and ordered afresh."""
    seeded(evaluator.device, evaluator.protocol.seed, "reference", repeat)
    return evaluator.embed([cut.pairs for cut in evaluator.cuts()])


@torch.no_grad()
def score(evaluator: Evaluator, source: Source, name: str) -> dict[str, Any]:
    """Every source meets the same windows and captions in a repeat."""
    seed, repeats, measures = evaluator.protocol.seed, [], {}
    console = Console(stderr=True)
    for repeat in track(range(evaluator.protocol.repeats), "Scoring", console=console, disable=not console.is_terminal):
        random = np.random.default_rng([seed, repeat])
        seeded(evaluator.device, seed, "windows", repeat)
        cuts = evaluator.cuts()
        made = [source(cut) for cut in cuts]
        seeded(evaluator.device, seed, "order", repeat)
        embeddings = evaluator.embed(made)
        scores = evaluator.scores(cuts, embeddings, random)
        if source is not real and not isinstance(source, Saved):
            scores |= evaluator.variety(source, random)
        repeats.append({"fid": evaluator.fid(embeddings, reference(evaluator, repeat)), **scores})
        if repeat == 0:
            measures = physical(cuts, made, evaluator.data.fps)
    summaries = {key: summary([scores[key] for scores in repeats]) for key in repeats[0]}
    return {"name": name, "scores": summaries, "physical": measures}


def heading(title: str, evaluator: Evaluator, path: Path) -> dict[str, Any]:
    """What a result must state besides its rows."""
    return {
        "format_version": FORMAT_VERSION,
        "title": title,
        "evaluator": evaluator.card.family,
        "released_evaluator": path.is_file(),
        "windows": evaluator.count,
        "frames": evaluator.windows.frames,
        "protocol": asdict(evaluator.protocol),
    }


def evaluate(
    data: Path,
    evaluator: Path,
    model: Path | None,
    saved: Path | None = None,
    repeats: int = Protocol.repeats,
    seed: int = 0,
    protocol: Protocol | None = None,
) -> dict[str, Any]:
    """The real test pairs' scores, and those of `model` and `saved` where they are given."""
    if repeats < 1 or seed < 0:
        raise MoReactError("The repeats must be at least 1, and the seed must not be negative.")
    prepared = Prepared(data)
    judge = load_evaluator(evaluator, prepared, protocol or Protocol(repeats, seed), pick_device())
    sources: list[tuple[str, Source]] = [(REAL, real)]
    if model:
        sources.append((model.resolve().name, model_source(model, judge)))
    if saved:
        judge.windows.swaps = False  # the outputs were made for one order
        sources.append((saved.resolve().name, Saved(saved, prepared, judge.protocol.split)))
    rows = [score(judge, source, name) for name, source in sources]
    return {**heading("Scores", judge, evaluator), "rows": rows}
