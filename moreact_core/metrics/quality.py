"""Score a model on held-out pairs, beside the real partner and the nearest training clip."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.data.prepared import Prepared
from moreact_core.generate.model import Model
from moreact_core.metrics import physical, timing
from moreact_core.metrics.cases import Case, held_out
from moreact_core.metrics.judges import JUDGES, Observation, carried_out
from moreact_core.metrics.nearest import NearestClip
from moreact_core.motion.motion import Motion

FORMAT_VERSION = 1
METHODS = REAL, NEAREST, RAW, MODEL = ("real", "nearest_clip", "no_clean_up", "model")
VISIBLE = 0.05  # metres of mean joint distance at which two takes differ visibly
Loader = Callable[[Path | None], Model]  # each process opens the model for itself
Tracker = Callable[[Sequence[Any]], Iterable[Any]]


@dataclass
class Outcome:
    """One method on one case. What was not tried is None."""

    tally: physical.Tally
    plain: bool | None
    reworded: bool | None = None
    timing: float | None = None
    seeds: float | None = None


@dataclass
class Scored:
    case: Case
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    passes_as: list[str] = field(default_factory=list)  # the kinds whose judges accept the real partner
    frozen: bool | None = None  # whether its own judge accepts the real partner's first pose, held


def score_case(case: Case, data: Prepared, model: Model, nearest: NearestClip, seed: int) -> Scored:
    kind, (actor, real) = case.span.kind, case.people(data)
    judge = partial(carried_out, kind, actor, cued=case.cued)
    late, due = timing.delayed(actor), timing.moments(kind, actor, real, case.span.peaks) if case.cued else []
    makers: dict[str, Callable[[Motion], Motion]] = {REAL: lambda a: real if a is actor else timing.delayed(real)}
    if nearest.clips:
        makers[NEAREST] = nearest.react
    scored, cleans = Scored(case), {RAW: False, MODEL: True}
    makers |= {name: partial(model.react, text=case.plain, seed=seed, clean_up=on) for name, on in cleans.items()}
    for name, make in makers.items():
        reactor = make(actor)
        outcome = scored.outcomes[name] = Outcome(physical.tally(actor, reactor, real, kind == "hug"), judge(reactor))
        if due:
            outcome.timing = timing.timing_error(kind, late, make(late), due)
        if name in cleans and case.reworded:
            outcome.reworded = judge(model.react(actor, case.reworded, seed, clean_up=cleans[name]))
        if name == MODEL:
            outcome.seeds = physical.difference(reactor, model.react(actor, case.plain, seed + 1))
    scene = Observation(actor, real, case.cued)
    scored.passes_as = [name for name, accepts in JUDGES.items() if accepts(scene)]
    scored.frozen = judge(real[np.zeros(len(real), dtype=int)])
    return scored


@cache
def _opened(data: Path, load: Loader, model: Path | None) -> tuple[Prepared, Model]:
    return Prepared(data), load(model)


def _score_group(data: Path, load: Loader, model: Path | None, seed: int, cases: list[Case]) -> list[Scored]:
    prepared, loaded = _opened(data, load, model)
    nearest = NearestClip(prepared, cases[0].span.kind, cases[0].staged)
    return [score_case(case, prepared, loaded, nearest, seed + 2 * case.pair) for case in cases]


def _means(**series: Iterable[float | None]) -> dict[str, float]:
    known = {name: [value for value in values if value is not None] for name, values in series.items()}
    return {name: float(np.mean(values)) for name, values in known.items() if values}


def _summary(outcomes: list[Outcome]) -> dict[str, float]:
    errors = [outcome.timing for outcome in outcomes if outcome.timing is not None]
    seeds = [outcome.seeds for outcome in outcomes if outcome.seeds is not None]
    return {
        "cases": len(outcomes),
        **_means(plain=(o.plain for o in outcomes), reworded=(o.reworded for o in outcomes)),
        **physical.summarise([outcome.tally for outcome in outcomes]),
        **({"timed_cases": len(errors)} if errors else {}),
        **_means(
            timing_error=(error for error in errors if np.isfinite(error)),
            on_time=(error <= timing.ON_TIME for error in errors),
            never=(np.isinf(error) for error in errors),
            seed_distance=seeds,
            seeds_differ=(distance > VISIBLE for distance in seeds),
        ),
    }


def _by_method(scored: list[Scored]) -> dict[str, dict[str, float]]:
    outcomes = {name: [each.outcomes[name] for each in scored if name in each.outcomes] for name in METHODS}
    return {name: _summary(listed) for name, listed in outcomes.items() if listed}


def _judges(scored: list[Scored]) -> dict[str, dict[str, float]]:
    """How often each judge accepts the partners of its own kind, of other kinds, and one who holds a pose."""
    return {
        kind: _means(
            own=(kind in each.passes_as for each in scored if each.case.span.kind == kind),
            other=(kind in each.passes_as for each in scored if each.case.span.kind != kind),
            frozen=(each.frozen for each in scored if each.case.span.kind == kind),
        )
        for kind in sorted({each.case.span.kind for each in scored} & set(JUDGES))
    }


def _failures(scored: list[Scored], data: Prepared) -> list[dict[str, str | None]]:
    return [
        {"pair": data.entries[each.case.pair].name, "kind": each.case.span.kind, "prompt": getattr(each.case, style)}
        for each in scored
        for style in ("plain", "reworded")
        if getattr(each.outcomes[MODEL], style) is False
    ]


def evaluate(
    data: Path,
    load: Loader,
    model: Path | None = None,
    split: str = "test",
    limit: int | None = None,
    jobs: int = 1,
    seed: int = 0,
    track: Tracker = iter,
) -> dict[str, Any]:
    _opened.cache_clear()  # the folders may have changed since an earlier call
    prepared = _opened(data, load, model)[0]
    cases = held_out(prepared, split, limit)
    groups = [list(group) for _, group in groupby(cases, lambda case: (case.span.kind, case.staged))]
    work = partial(_score_group, data, load, model, seed)
    if jobs == 1:
        done = [work(group) for group in track(groups)]
    else:
        with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
            done = [future.result() for future in track([pool.submit(work, group) for group in groups])]
    sets: dict[str, dict[str, list[Scored]]] = defaultdict(dict)
    for group in done:
        sets["staged" if group[0].case.staged else "real"][group[0].case.span.kind] = group
    scored = [each for group in done for each in group]
    return {
        "format_version": FORMAT_VERSION,
        "split": split,
        "seed": seed,
        "sets": {
            name: {
                "all": _by_method([each for group in kinds.values() for each in group]),
                "kinds": {kind: _by_method(group) for kind, group in kinds.items()},
            }
            for name, kinds in sorted(sets.items())
        },
        "judges": _judges(scored),
        "failures": _failures(scored, prepared),
    }
