"""The `moreact` command. Command modules import what is heavy inside their functions, so that it starts quickly."""

import io
import sys
from collections.abc import Callable
from functools import partial

import typer

from moreact_core.cli import generate, prepare, table, train
from moreact_core.cli.build_addon import build_addon
from moreact_core.cli.eval import evaluate
from moreact_core.errors import OUT_OF_MEMORY, MoReactError, is_out_of_memory

# Top-level modules by the extra that installs them.
_EXTRAS = {
    "train": {"dacite", "filelock", "matplotlib", "onnx", "onnxscript", "tensorboard", "torch", "yaml"},
    "paper": {"open_clip"},
    "smplx": {"smplx"},
}

_plain_app = partial(typer.Typer, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

app = _plain_app(help="Make one character react to another, from a text prompt.", no_args_is_help=True)
app.command()(generate.generate)
app.command()(generate.demo)
app.add_typer(prepare.app, name="prepare")
app.command()(train.train)
app.command("eval")(evaluate)
app.command()(table.table)
app.command()(table.noise_figure)
app.command()(table.overfit)
app.command()(build_addon)


def _run(program: typer.Typer, name: str | None = None) -> None:
    """What a user can mend ends in one line, not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the letters of a file's name
    try:
        program(prog_name=name)
    except MoReactError as error:
        sys.exit(f"Error: {' '.join(str(error).splitlines())}")
    except OSError as error:
        sys.exit(f"Error: {error}; check the path, its permissions and the free space.")
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        extra = next((f"[{extra}]" for extra, modules in _EXTRAS.items() if module in modules), "")
        sys.exit(
            f'Error: This needs {module}, which is not installed; in the MoReact folder, run pip install ".{extra}"'
        )
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        sys.exit(f"Error: {OUT_OF_MEMORY}")


def run_script(command: Callable[..., None]) -> None:
    """One command as a program of its own."""
    program = _plain_app()
    program.command()(command)
    _run(program)


def main() -> None:
    _run(app, "moreact")


if __name__ == "__main__":
    main()
