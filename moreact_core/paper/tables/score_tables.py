"""The evaluators' results as Markdown and JSON."""

import json
from pathlib import Path
from typing import Any

from moreact_core.files.atomic import write_text
from moreact_core.metrics.markdown import literal, markdown_table

FORMAT_VERSION = 1
REAL = "Real"
_COLUMNS = {
    "top1": "Top-1 ↑",
    "top2": "Top-2 ↑",
    "top3": "Top-3 ↑",
    "accuracy": "Accuracy ↑",
    "fid": "FID ↓",
    "mm_dist": "MM Dist ↓",
    "diversity": "Diversity →",
    "multimodality": "MultiModality",
}


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['mean']:.3f} ± {value['interval']:.3f}"
    return "–" if value is None else f"{value:.3g}"


def _table(rows: list[dict[str, Any]], columns: list[tuple[str, str, str]]) -> str:
    """Each column is a part of the row, a key in it, and a heading."""
    columns = [(part, key, title) for part, key, title in columns if any(key in row.get(part, {}) for row in rows)]
    cells = [[row["name"], *(_cell(row.get(part, {}).get(key)) for part, key, _ in columns)] for row in rows]
    return markdown_table(["Method", *(title for *_, title in columns)], cells)


def as_markdown(result: dict[str, Any]) -> str:
    rows = result["rows"]
    judge = {"interclip": "InterCLIP", "stgcn": "ST-GCN"}[result["evaluator"]]
    origin = "the released" if result["released_evaluator"] else "a locally trained"
    scores = [
        column
        for key, title in _COLUMNS.items()
        for column in (("scores", key, title), ("published", key, f"{title[:-2]} (paper)"))
    ]
    measures = dict.fromkeys(key for row in rows for key in row["physical"])
    parts = [
        f"# {literal(result['title'])}",
        f"{result['windows']} {result['protocol']['split']} windows of up to {result['frames']} frames, "
        f"{result['protocol']['repeats']} repeats, ± 95% intervals. Scored by {origin} {judge}.",
    ]
    if any(row.get("published") for row in rows):
        parts.append("Columns marked (paper) are as published; they compare only on the paper's data and evaluator.")
    parts.append(_table(rows, scores))
    parts += ["Physical measures, on the first repeat:", _table(rows, [("physical", key, key) for key in measures])]
    return "\n\n".join(parts) + "\n"


def write_json(path: Path, result: dict[str, Any]) -> None:
    write_text(path, json.dumps(result, indent=1, ensure_ascii=False) + "\n")
