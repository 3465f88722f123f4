"""What a user can ask of a reaction besides the prompt.

Frames count from 0 at the actor's rate, and ranges exclude their end. Places are in the core's space.
"""

from dataclasses import dataclass
from typing import Literal

from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

IDLE = "stands and watches"  # the prompt wherever nothing is asked for
FORCES = (0.1, 5.0)  # the range of a hit's force


@dataclass(frozen=True)
class Start:
    """Where the pelvis is on the first frame, and the yaw in radians (0 faces +Z, a quarter turn +X)."""

    x: float
    z: float
    facing: float | None = None


@dataclass(frozen=True, eq=False)
class Route:
    """A path over the floor, as (N, 2) points (x, z) passed at `frames`, or at an even pace over the take."""

    points: Array
    frames: Array | None = None


@dataclass(frozen=True, eq=False)
class Pin:
    """The reactor takes this one-frame `pose`, in its place, on `frame`."""

    frame: int
    pose: Motion


@dataclass(frozen=True, eq=False)
class Redo:
    """Keep `take` as it is outside this range."""

    take: Motion
    start: int
    end: int


@dataclass(frozen=True)
class Prompt:
    """`text` replaces the main prompt over this range."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Hold:
    """The reactor's wrist stays at `offset` (metres, in the joint's own frame) from one of the actor's joints."""

    hand: Literal["left", "right"]
    joint: str
    start: int
    end: int
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Hit:
    """On `frame`, the actor's `limb` lands on the reactor's `target`. Both are joint names."""

    frame: int
    limb: str
    target: str = "head"
    force: float = 1.0  # times the blow's own
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)  # metres from the limb to a weapon's tip, in the limb's frame


@dataclass(frozen=True, eq=False)
class Example:
    """A clip for the reactor to perform."""

    motion: Motion
    looseness: float = 0.0  # from 0, the clip's own poses, to 1


@dataclass(frozen=True, eq=False)
class Controls:
    start: Start | None = None
    route: Route | None = None
    pins: tuple[Pin, ...] = ()
    redo: Redo | None = None
    prompts: tuple[Prompt, ...] = ()
    react_at: tuple[int, ...] = ()  # the frames on which the reaction peaks
    holds: tuple[Hold, ...] = ()
    avoid: tuple[Motion, ...] = ()  # other reactors, frame for frame with the actor
    size: float = 1.0  # the reactor's height over the actor's
    clearance: float = 0.0  # extra metres between torsos, for bulky characters
    first_frame: int = 0  # what messages call the actor's first frame
    hits: tuple[Hit, ...] = ()
    loop: bool = False  # the last frame is the first
    example: Example | None = None
    tempo: float = 1.0  # times the usual speed
    strength: float = 1.0  # times the usual reach
    thickness: Array | None = None  # the reactor's, as in Motion.thickness
