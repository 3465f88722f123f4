"""The controls as they are typed: frames as the actor's file counts them, and places in its units and axes."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.files.reading import read_motion
from moreact_core.generate.controls import Controls, Example, Hit, Hold, Pin, Prompt, Redo, Route, Start
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import JOINT_NAMES, Array


@contextmanager
def _reading(option: str, typed: str, example: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise MoReactError(f'Cannot read {option} "{typed}"; write it like {option} {example}') from error
    except MoReactError as error:
        raise MoReactError(f"{option}: {error}") from error


def _numbers(typed: Sequence[str]) -> list[float]:
    numbers = [float(number) for number in typed]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(typed)
    return numbers


def _joint(typed: str) -> str:
    if typed not in JOINT_NAMES:
        raise MoReactError(f'There is no joint "{typed}"; choose from {", ".join(JOINT_NAMES)}.')
    return typed


def read_clip(option: str, file: Path) -> Motion:
    """A file that stands on a floor of its own."""
    with _reading(option, str(file), "clip.bvh"):
        return read_motion(file)


@dataclass(frozen=True)
class _Parser:
    actor: Motion

    @property
    def frames(self) -> int:
        """In the actor's file."""
        return len(self.actor) + self.actor.space.skipped_frames

    def frame(self, typed: str | int, is_end: bool = False) -> int:
        if not 0 <= int(typed) < self.frames + is_end:
            raise MoReactError(f"The actor has no frame {typed}; its frames are 0 to {self.frames - 1}.")
        return max(int(typed) - self.actor.space.skipped_frames, 0)

    def range(self, typed: str) -> tuple[int, int, str]:
        """From START:END=REST. A missing start or end is the take's."""
        frames, rest = typed.split("=", 1)
        first, last = (frame.strip() for frame in frames.split(":"))
        start, end = self.frame(first or 0), self.frame(last or self.frames, is_end=True)
        if start >= end:
            raise MoReactError(f"The range {frames} is empty; its end must come after its start.")
        return start, end, rest.strip()

    def place(self, typed: str) -> Array:
        """The core's x and z, from the file's two coordinates along the floor."""
        first, second = _numbers(typed.split(","))
        space = self.actor.space
        return space.to_core(np.insert([first, second], int(np.abs(space.axes[1]).argmax()), 0))[::2]

    def companion(self, typed: str | Path, or_one_pose: bool = False) -> Motion:
        """A file that overlays the actor's."""
        motion = read_motion(typed, self.actor.space)
        if len(motion) == self.frames:
            motion = motion[self.actor.space.skipped_frames :]
        if or_one_pose and len(motion) == 1:
            return motion
        if len(motion) != len(self.actor) or not math.isclose(motion.fps, self.actor.fps, rel_tol=1e-3):
            raise MoReactError(
                f"{typed} has {len(motion)} frames at {motion.fps:g} a second and the actor {len(self.actor)} at "
                f"{self.actor.fps:g}; use a take of this actor."
            )
        return motion

    def start(self, typed: str) -> Start:
        with _reading("--start", typed, "0,150 or 0,150,180"):
            first, second, *degrees = typed.split(",", 2)
            x, z = self.place(f"{first},{second}")
            return Start(float(x), float(z), math.radians(_numbers(degrees)[0]) if degrees else None)

    def route(self, typed: str) -> Route:
        with _reading("--path", typed, '"0,150 80,90" or "0=0,150 60=80,90"'):
            stops = [stop.rpartition("=") for stop in re.sub(r"\s*([,=])\s*", r"\1", typed).replace(";", " ").split()]
            if len(stops) < 2:
                raise ValueError(typed)
            frames = np.array([self.frame(frame) for frame, _, _ in stops]) if "=" in typed else None
            return Route(np.array([self.place(place) for _, _, place in stops]), frames)

    def pin(self, typed: str) -> Pin:
        with _reading("--pin", typed, "40=pose.bvh"):
            when, file = typed.split("=", 1)
            frame, poses = self.frame(when), self.companion(file, or_one_pose=True)
            return Pin(frame, poses if len(poses) == 1 else poses[frame : frame + 1])

    def redo(self, typed: str) -> Redo:
        with _reading("--redo", typed, "30:90=take.bvh"):
            start, end, file = self.range(typed)
            return Redo(self.companion(file), start, end)

    def prompt(self, typed: str) -> Prompt:
        with _reading("--prompt", typed, '"30:90=falls down"'):
            return Prompt(*self.range(typed))

    def hold(self, typed: str) -> Hold:
        with _reading("--hold", typed, "30:90=right,left_shoulder or 30:90=right,left_shoulder,0,0.08,0"):
            start, end, rest = self.range(typed)
            hand, joint, *offset = (word.strip().lower() for word in rest.split(","))
            x, y, z = _numbers(offset) or (0.0, 0.0, 0.0)
            if hand not in ("left", "right"):
                raise ValueError(typed)
            return Hold("left" if hand == "left" else "right", _joint(joint), start, end, (x, y, z))

    def hit(self, typed: str) -> Hit:
        with _reading("--hit", typed, "48=right_wrist or 48=right_wrist,head,1.5 or 48=right_wrist,head,1,0,0,0.8"):
            when, rest = typed.split("=", 1)
            words = [word.strip().lower() for word in rest.split(",")]
            force, *offset = _numbers(words[2:]) or [1.0]
            x, y, z = offset or (0.0, 0.0, 0.0)
            return Hit(self.frame(when), _joint(words[0]), _joint((*words, "head")[1]), force, (x, y, z))


@dataclass(frozen=True)
class ControlOptions:
    start: str | None = None
    path: str | None = None
    pins: Sequence[str] = ()
    redo: str | None = None
    prompts: Sequence[str] = ()
    react_at: Sequence[int] = ()
    holds: Sequence[str] = ()
    avoid: Sequence[Path] = ()
    size: float = 1.0
    clearance: float = 0.0
    hits: Sequence[str] = ()
    loop: bool = False
    example: Path | None = None
    looseness: float = 0.0
    tempo: float = 1.0
    strength: float = 1.0

    def for_actor(self, actor: Motion) -> Controls | None:
        if self == ControlOptions():
            return None
        if self.looseness and not self.example:
            raise MoReactError("--looseness loosens an example; give one with --example, or leave it out.")
        parser = _Parser(actor)
        return Controls(
            start=None if self.start is None else parser.start(self.start),
            route=None if self.path is None else parser.route(self.path),
            pins=tuple(map(parser.pin, self.pins)),
            redo=None if self.redo is None else parser.redo(self.redo),
            prompts=tuple(map(parser.prompt, self.prompts)),
            react_at=tuple(map(parser.frame, self.react_at)),
            holds=tuple(map(parser.hold, self.holds)),
            avoid=tuple(map(parser.companion, self.avoid)),
            size=self.size,
            clearance=self.clearance,
            first_frame=actor.space.skipped_frames,
            hits=tuple(map(parser.hit, self.hits)),
            loop=self.loop,
            example=Example(read_clip("--example", self.example), self.looseness) if self.example else None,
            tempo=self.tempo,
            strength=self.strength,
        )
