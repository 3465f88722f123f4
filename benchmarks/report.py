"""The rows as a Markdown table, with each ratio held against its target."""

import os
import platform
from importlib.metadata import version

import cpuinfo

from benchmarks.bench import Row


def hardware() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "onnxruntime", "torch"))
    return (
        f"{cpuinfo.get_cpu_info().get('brand_raw', platform.machine())}, {os.cpu_count()} cores, "
        f"load {os.getloadavg()[0]:.1f}; {platform.system()}, Python {platform.python_version()}, {libraries}"
    )


def _cells(row: Row, rows: list[Row]) -> list[str]:
    other = next((other for other in rows if other.key == row.against), None)
    ratio, targets, met = "", [], []
    if other is not None and other.seconds and row.seconds:
        slowness, number = row.seconds / row.scale / other.seconds, rows.index(other) + 1
        ratio = f"{1 / slowness:.3g}× as fast as {number}" if row.faster else f"{slowness:.2f}× the time of {number}"
        if row.faster or row.slower:
            met.append(slowness <= (row.slower or 1 / (row.faster or 1)))
    if row.faster or row.slower:
        targets.append(f"≥ {row.faster:g}×" if row.faster else f"≤ {row.slower:g}×")
    if row.most_megabytes:
        targets.append(f"≤ {row.most_megabytes:.0f} MB")
        if row.megabytes:
            met.append(row.megabytes <= row.most_megabytes)
    verdict = "**missed**" if not all(met) else "met" if met and len(met) == len(targets) else ""
    return [
        row.work,
        "not measured" if row.seconds is None else f"{row.seconds:.3f}",
        f"{row.megabytes:.0f}" if row.megabytes else "",
        ratio,
        ", ".join(targets),
        verdict,
        row.note,
    ]


def markdown(rows: list[Row]) -> str:
    lines = [["", "Work", "Seconds", "MB", "Ratio", "Target", "", "Note"], ["---"] * 8]
    lines += [[str(number), *_cells(row, rows)] for number, row in enumerate(rows, 1)]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
