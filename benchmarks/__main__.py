"""Time everything in one run, and report ratios with the hardware."""

import importlib
import json
import tempfile
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.bench import Bench, Row
from benchmarks.report import hardware, markdown
from moreact_core.files.atomic import atomic

# Modules here, each with `measure(bench)`.
GROUPS = ("release", "features", "blender", "default", "files", "training", "paper")


def main(
    quick: Annotated[bool, typer.Option("--quick", help="Fewer repeats, and fewer long inputs.")] = False,
    only: Annotated[list[str] | None, typer.Option(help=f"Only these of {', '.join(GROUPS)}.")] = None,
    actor: Annotated[Path | None, typer.Option(help="A capture to use in place of the example actor.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the rows to this JSON file.")] = None,
) -> None:
    if set(only or ()) - set(GROUPS):
        raise typer.BadParameter(f"--only takes {', '.join(GROUPS)}")
    machine, failed = hardware(), False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), quick, actor)
        for group in only or GROUPS:
            try:
                importlib.import_module(f"benchmarks.{group}").measure(bench)
            except Exception as error:  # the other groups' minutes are worth keeping
                traceback.print_exc()
                bench.add(Row(group, f"The rest of `{group}`", None, note=f"failed with {type(error).__name__}"))
                failed = True
    print(f"{machine}\n\n{markdown(bench.rows)}")
    if out:
        with atomic(out) as file:
            rows = [asdict(row) for row in bench.rows]
            file.write_text(
                json.dumps({"format_version": 1, "hardware": machine, "quick": quick, "rows": rows}, indent=1)
            )
    raise typer.Exit(int(failed))


typer.run(main)
