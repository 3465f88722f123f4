"""`moreact build-addon`: the Blender extension as one zip, with its wheels, the model and the text encoder."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def build_addon(
    out: Annotated[Path, typer.Option(help="Folder for the zips.")] = Path("dist"),
    platform: Annotated[
        list[str] | None,
        typer.Option(help="windows-x64, macos-arm64, macos-x64, linux-x64 or all. Repeatable. Default: this machine."),
    ] = None,
    python: Annotated[
        list[str] | None,
        typer.Option(
            help="Blender's Python: 3.11 (Blender 4.2 to 5.0), 3.13 (5.1 and later), 3.14 (some Linux packages) "
            "or all. Repeatable. Default: this one, or both 3.11 and 3.13 if it is none of them."
        ),
    ] = None,
) -> None:
    """Build the Blender add-on: one zip for each platform and Python."""
    from moreact_core.cli import build_addon_zip as zips

    for target in zips.targets(platform or [], python or []):
        print(f"Building for {target.platform}, {target.audience}…", file=sys.stderr)
        print(zips.build(target, out))
