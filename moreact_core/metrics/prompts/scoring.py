"""Score models on the held-out prompts, and set the results out as Markdown."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.data.library import Library
from moreact_core.data.pack import CLIPS, is_packed
from moreact_core.errors import MoReactError
from moreact_core.metrics.judges.deeds import MEASURES
from moreact_core.metrics.judges.scene import Observation
from moreact_core.metrics.markdown import literal, markdown_table
from moreact_core.metrics.prompts.calibration import check_judges
from moreact_core.metrics.prompts.expectation import is_met
from moreact_core.metrics.prompts.makers import Maker, Request
from moreact_core.metrics.prompts.trials import Trial, trials
from moreact_core.motion.motion import Motion

FORMAT_VERSION = 1
STRONGER = 1.3  # times the weaker wording's measure

_LEAST = 1e-3  # of a measure, so that a ratio is finite
# Each rate's title and target.
_ROWS = {
    "everyday": ("Everyday actions outside the staged kinds", "80%"),
    "sides": ("Side and direction", "90%"),
    "manner": (f"Manner: the stronger wording measures {STRONGER} times the weaker", "80%"),
    "beats": ("Several beats, in order or at once", "80%"),
    "refusals": ("Refusals", "80%"),
    "wrong_unnoted": ("Wrong, with no note", "at most 5%"),
    "good_noted": ("Good takes with a note", "at most 10%"),
}


def _outcome(trial: Trial, takes: Sequence[Motion | None]) -> dict[str, Any]:
    row: dict[str, Any] = {
        "group": trial.group,
        "prompt": " / ".join(trial.texts),
        "actor": trial.take,
        "wanted": trial.expectation,
    }
    made = [take for take in takes if take is not None]
    if len(made) < len(takes):
        return row | {"good": False, "notes": ["Refused."]}
    notes = [note for take in made for note in take.notes]
    row |= {"good": is_met(trial.expectation, trial.actor, made[-1]), "notes": notes}
    if trial.measure:
        weak, strong = (max(float(MEASURES[trial.measure](Observation(trial.actor, take))), _LEAST) for take in made)
        row |= {"ratio": round(strong / weak, 2), "good": row["good"] and strong >= STRONGER * weak}
    return row


def _rates(outcomes: list[dict[str, Any]]) -> dict[str, tuple[int, int]]:
    """How many, of how many."""
    marks = {group: [row["good"] for row in outcomes if row["group"] == group] for group in _ROWS}
    marks["wrong_unnoted"] = [not row["good"] and not row["notes"] for row in outcomes]
    marks["good_noted"] = [bool(row["notes"]) for row in outcomes if row["good"]]
    return {name: (sum(listed), len(listed)) for name, listed in marks.items()}


def score(listed: list[Trial], make: Maker, seed: int) -> dict[str, Any]:
    """The two wordings of a manner share their actor and seed."""
    takes = iter(make([Request(t.actor, text, seed + number) for number, t in enumerate(listed) for text in t.texts]))
    outcomes = [_outcome(trial, [next(takes) for _ in trial.texts]) for trial in listed]
    return {"rates": _rates(outcomes), "outcomes": outcomes}


def evaluate_prompts(pack: Path, makers: dict[str, Maker], split: str, limit: int | None, seed: int) -> dict[str, Any]:
    """On at most `limit` prompts of each group. The judges are checked only in a full run."""
    if not is_packed(pack):
        raise MoReactError(f"{pack} holds no captures for the actors; make it with `moreact prepare cmu --pack`.")
    library = Library.load(pack / CLIPS)
    listed = trials(library, split)
    listed = [trial for group in _ROWS for trial in [each for each in listed if each.group == group][:limit]]
    return {
        "format_version": FORMAT_VERSION,
        "split": split,
        "seed": seed,
        "models": {name: score(listed, make, seed) for name, make in makers.items()},
        "judges": {} if limit else check_judges(library),
    }


def _share(count: int, total: int) -> str:
    return f"{count / total:.0%} ({count} of {total})" if total else "–"


def prompts_markdown(result: dict[str, Any]) -> str:
    models, judges = result["models"], result["judges"]
    rows = [
        [title, *(_share(*m["rates"][key]) for m in models.values()), target] for key, (title, target) in _ROWS.items()
    ]
    parts = [
        f"# Prompts of the {result['split']} split",
        markdown_table(["Group", *map(literal, models), "Target"], rows),
    ]
    name, first = next(iter(models.items()))
    rows = [
        [row["prompt"], row["wanted"], str(row.get("ratio", "")), "yes" if row["notes"] else "no"]
        for row in first["outcomes"]
        if not row["good"]
    ]
    parts += [f"## Not carried out by {literal(name)}", markdown_table(["Prompt", "Wanted", "Ratio", "Noted"], rows)]
    if judges:
        mean = {key: np.mean([each[key] for each in judges.values()]) for key in ("episodes", "own", "other")}
        rows = [
            [deed, f"{each['episodes']:.0f}", f"{each['own']:.0%}", f"{each['other']:.0%}"]
            for deed, each in {"mean of the judges": mean, **judges}.items()
        ]
        headings = ["Judge", "Episodes", "Captioned as its deed", "Others"]
        parts += ["## Real capture that each judge accepts", markdown_table(headings, rows)]
    return "\n\n".join(parts) + "\n"
