"""The model folder: a versioned config, one copy of the weights, and graphs without weights."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moreact_core.errors import MoReactError

FORMAT_VERSION = 3
CONFIG = "config.json"
PROMPT_INDEX = "prompts.safetensors"
SHIPPED = Path(__file__).parent.parent / "weights" / "default"


@dataclass(frozen=True)
class Sampling:
    """A folder may lack the settings that came after it, so their defaults are what version 1 sampled with."""

    trajectory_steps: int = 8
    trajectory_guidance: float = 3.0
    trajectory_temperature: float = 0.6  # of the starting noise; at 1, some seeds put the reactor out of reach
    trajectory_eta: float = 0.0  # fresh noise at each step, which makes a sidestep or a lunge decisive
    trajectory_candidates: int = 1  # draws of which the most typical is kept, which drops the odd ones
    height_guidance: float | None = None  # where it differs from the trajectory's, which makes a duck too deep
    body_steps: int = 8
    body_guidance: float = 2.5
    guided_steps: int = 5  # guidance doubles a step's cost, and the first steps settle what is done
    free_steps: int | None = None  # the most for a take with no place, pose or other window to meet, which needs fewer
    distilled: bool = False  # the networks have learned to guide themselves in four steps; the step counts are unused
    draws: int = 1  # the most takes that are drawn while the critic is not content
    content: float = 0.46  # the critic's score at which no more are drawn
    doubt: float = 0.46  # its match below which the user gets a note

    def __post_init__(self) -> None:
        if min(self.trajectory_steps, self.trajectory_candidates, self.body_steps, self.draws) < 1:
            raise ValueError("each stage needs at least one step, and the trajectory one candidate and one draw")


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        newer, _ = config["format_version"] > FORMAT_VERSION, config["family"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise MoReactError(
            f"{folder} is not a model folder (no readable {CONFIG}); name one that `moreact train` wrote."
        ) from error
    if newer:
        raise MoReactError(f"The model in {folder} is from a newer MoReact; upgrade to use it.")
    return dict(config)
