"""The results of `quality.evaluate` and `controls.evaluate_controls` as Markdown."""

from typing import Any

import numpy as np

from moreact_core.metrics.markdown import markdown_table
from moreact_core.metrics.quality import MODEL, NEAREST, RAW, REAL

_METHODS = {REAL: "Recorded partner", NEAREST: "Nearest clip", RAW: "Without clean-up", MODEL: "Model"}
# Each measure's title, format and target.
_MEASURES = {
    "cases": ("Cases", "d", ""),
    "plain": ("Plain prompts carried out", ".0%", "90%"),
    "reworded": ("Reworded prompts carried out", ".0%", "75%"),
    "contact_f1": ("Contact F1", ".2f", "0.75"),
    "spacing_error": ("Spacing error (m)", ".3f", "below the nearest clip"),
    "timed_cases": ("Cases with a delayed actor", "d", ""),
    "timing_error": ("Timing error (s)", ".2f", "0.2"),
    "on_time": ("Within 0.2 s", ".0%", ""),
    "never": ("No touch or duck at all", ".0%", ""),
    "foot_slide": ("Planted ankles' speed (m/s)", ".3f", "at most the recorded"),
    "acceleration_ratio": ("Acceleration, over the recorded", ".2f", "at most 1.25"),
    "bone_change": ("Change of bone length (m)", ".4f", "0"),
    "limb_speed_ratio": ("Limb speed, over the recorded", ".2f", "0.75 to 1.25"),
    "torso_overlap": ("Frames with torsos within 0.2 m", ".1%", "1%"),
    "seed_distance": ("Distance between two seeds (m)", ".2f", ""),
    "seeds_differ": ("Seeds more than 5 cm apart", ".0%", ""),
}
_KIND_COLUMNS = {
    "Cases": (MODEL, "cases"),
    "Recorded passes": (REAL, "plain"),
    "Plain": (MODEL, "plain"),
    "Reworded": (MODEL, "reworded"),
    "Contact F1": (MODEL, "contact_f1"),
    "Spacing (m)": (MODEL, "spacing_error"),
    "Nearest clip's (m)": (NEAREST, "spacing_error"),
    "Timing (s)": (MODEL, "timing_error"),
    "Ankles (m/s)": (MODEL, "foot_slide"),
    "Limb speed": (MODEL, "limb_speed_ratio"),
}
_JUDGE_COLUMNS = {"own": "Its own kind", "other": "Other kinds", "frozen": "The first pose, held"}
_CONTROL_COLUMNS = {"count": "d", "mean": ".3g", "worst": ".3g", "limit": "g", "holds": ".1%"}


def _shown(values: dict[str, Any], key: str, style: str) -> str:
    return format(values[key], style) if key in values else "–"


def _measure(methods: dict[str, Any], method: str, key: str) -> str:
    return _shown(methods.get(method, {}), key, _MEASURES[key][1])


def quality_markdown(result: dict[str, Any]) -> str:
    parts = [f"# Reactions on the {result['split']} split"]
    for name, scores in result["sets"].items():
        rows = [
            [title, *(_measure(scores["all"], method, key) for method in _METHODS), target]
            for key, (title, _, target) in _MEASURES.items()
        ]
        parts += [f"## {name.capitalize()} pairs", markdown_table(["Measure", *_METHODS.values(), "Target"], rows)]
    for name, scores in result["sets"].items():
        rows = [
            [kind, *(_measure(methods, *column) for column in _KIND_COLUMNS.values())]
            for kind, methods in scores["kinds"].items()
        ]
        parts += [f"## {name.capitalize()} pairs by kind", markdown_table(["Kind", *_KIND_COLUMNS], rows)]
    if judges := result["judges"]:
        rates = {key: [each[key] for each in judges.values() if key in each] for key in _JUDGE_COLUMNS}
        judges = {"mean of the judges": {key: np.mean(listed) for key, listed in rates.items() if listed}, **judges}
        rows = [[kind, *(_shown(each, key, ".0%") for key in _JUDGE_COLUMNS)] for kind, each in judges.items()]
        parts += [
            "## Recorded partners that each judge accepts",
            markdown_table(["Judge", *_JUDGE_COLUMNS.values()], rows),
        ]
    return "\n\n".join(parts) + "\n"


def controls_markdown(result: dict[str, Any]) -> str:
    rows = [
        [row["control"], row["measure"], *(_shown(row, *column) for column in _CONTROL_COLUMNS.items())]
        for row in result["controls"]
    ]
    table = markdown_table(["Control", "Measure", *map(str.capitalize, _CONTROL_COLUMNS)], rows)
    return f"# Controls on the {result['split']} split\n\n{table}\n"
