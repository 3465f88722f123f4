"""The user's controls as values that the networks are given: at their rate, for a reactor of size 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.controls import Controls
from moreact_core.generate.validation import hold_targets, route_places
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import smooth
from moreact_core.motion.manner import Manner
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_SHORTEST = 12  # frames; a shorter take is lengthened by holding its last pose
_KEPT_AROUND_REDO = 24  # frames of the old take that the networks see on each side


@dataclass(frozen=True)
class Action:
    """One thing for the networks to do."""

    text: str
    manner: Manner = field(default_factory=Manner)
    gesture: "Action | None" = None  # what the arms and head do meanwhile


@dataclass(frozen=True)
class Encoded:
    """An action as the networks read it."""

    action: Action
    words: Array = field(compare=False)  # (tokens, 384)
    vector: Array = field(compare=False)  # (384,)


@dataclass(frozen=True)
class Clock:
    """Between the actor's frames and the networks', which cover only the part that is being made."""

    rate: float  # the actor's frames for each of ours
    first: int
    frames: int

    @staticmethod
    def of(actor: Motion, controls: Controls) -> "Clock":
        rate = actor.fps / ft.FPS
        first, end = 0, int(np.ceil((len(actor) - 1) / rate - 1e-3)) + 1
        if redo := controls.redo:
            first = max(int(redo.start / rate) - _KEPT_AROUND_REDO, 0)
            end = min(int(redo.end / rate) + _KEPT_AROUND_REDO, end)
        return Clock(rate, first, max(end - first, _SHORTEST))

    @property
    def theirs(self) -> Array:
        """The actor's fractional frame for each of ours."""
        return (self.first + np.arange(self.frames)) * self.rate

    def ours(self, frames: Array) -> Array:
        return frames / self.rate - self.first

    def within(self, start: int, end: int, length: int) -> Array:
        return (self.theirs > start - 0.5) & ((self.theirs <= end - 0.5) | (end >= length))

    def convert(self, motion: Motion, size: float) -> Motion:
        # Our last frame may fall just after theirs. Movement carries on to it, since a sudden stop reads as a cue.
        last = len(motion) - 1
        over = np.clip(self.theirs - last, 0, self.rate)
        made, late = motion.at(self.theirs), over > 0
        if late.any():
            tail = motion[-round(self.rate + 4) :]
            earlier = tail.at(len(tail) - 1 - over[late])
            made.rotations[late] = rot.slerp(earlier.rotations, made.rotations[late], np.full((late.sum(), 1), 2.0))
            made.root[late] = 2 * made.root[late] - earlier.root
        return replace(made, fps=ft.FPS).scaled(1 / size)

    def sample(self, values: Array) -> Array:
        """Values for each of the actor's frames -> for each of ours."""
        columns = values.reshape(len(values), -1).T
        sampled = [np.interp(self.theirs, np.arange(len(values)), column) for column in columns]
        return np.stack(sampled, axis=1).reshape(self.frames, *values.shape[1:]).astype(np.float32)


@dataclass(frozen=True)
class Conditioning:
    """Values count only where their group is true."""

    texts: Sequence[Encoded]
    prompt: Array  # (T,) rows of `texts`
    trajectory: ft.Trajectory
    timing: Array  # (T, 2)
    wrists: Array  # (T, 2, 3)
    poses: Motion | None
    trajectory_groups: Array  # (T, 8)
    body_groups: Array  # (T, 3)


def conditioning_for(
    actor: Motion, controls: Controls, texts: Sequence[Encoded], clock: Clock, size: float
) -> Conditioning:
    """`texts` encodes the main prompt and then each of the controls' own. Their poses are on the reactor's skeleton."""
    frames, length = clock.frames, len(actor)
    groups, posed = np.zeros((frames, ft.KNOWN_GROUPS["trajectory"]), bool), np.zeros(frames, bool)
    trajectory = ft.Trajectory(*(np.zeros((frames, width), np.float32) for width in (2, 2, 2, 2, 1, 2)))
    timing, prompt, poses = np.zeros((frames, 2), np.float32), np.zeros(frames, int), None

    for number, ranged in enumerate(controls.prompts, 1):
        prompt[clock.within(ranged.start, ranged.end, length)] = number
    if controls.react_at:
        # An action that is given no moment chooses its own.
        peaks = clock.ours(np.array(controls.react_at))
        timed = [texts[number] for number in set(prompt[peaks.round().astype(int).clip(0, frames - 1)])]
        timing[:, :1], groups[:, ft.KNOWN_PEAK] = (
            ft.peak_curve(frames, peaks),
            np.array([t in timed for t in texts])[prompt],
        )
    if controls.route:
        places, (first, last) = route_places(controls.route, length)
        trajectory = ft.Trajectory.through(
            smooth(clock.sample(places) / size, 1.0), trajectory.heading, trajectory.height
        )
        groups[clock.within(first, last + 1, length), ft.KNOWN_POSITION : ft.KNOWN_VELOCITY + 1] = True
    if (start := controls.start) and not clock.first:
        trajectory.position[0], groups[0, ft.KNOWN_POSITION] = (start.x / size, start.z / size), True
        if start.facing is not None:
            trajectory.heading[0], groups[0, ft.KNOWN_HEADING] = (np.sin(start.facing), np.cos(start.facing)), True
    if controls.pins:
        poses = controls.pins[0].pose.scaled(1 / size)[np.zeros(frames, int)]
    if redo := controls.redo:
        poses, posed = clock.convert(redo.take, size), ~clock.within(redo.start, redo.end, length)
        old = ft.Trajectory.of(poses.joints)
        for name, values in vars(trajectory).items():
            values[posed] = getattr(old, name)[posed]
        # The kept frames hold no peak and the reaction is still awaited, so that it comes inside the range.
        groups[posed, : ft.KNOWN_PEAK + 1] = True
        before = clock.theirs < redo.start - 0.5
        timing[before, 1], groups[before, ft.KNOWN_AWAITED] = 1, True
    for pin in controls.pins:
        frame, pose = round(clock.ours(pin.frame)), pin.pose.scaled(1 / size)
        if poses is not None and 0 <= frame < frames and not posed[frame]:
            poses = replace(poses, rotations=poses.rotations.copy(), root=poses.root.copy())
            poses.rotations[frame], poses.root[frame], posed[frame] = pose.rotations[0], pose.root[0], True
            own = ft.Trajectory.of(pose.joints)
            trajectory.position[frame], trajectory.heading[frame], trajectory.height[frame] = (
                own.position[0],
                own.heading[0],
                own.height[0],
            )
            trajectory.tilt[frame] = own.tilt[0]
            groups[frame, [ft.KNOWN_POSITION, ft.KNOWN_HEADING, ft.KNOWN_HEIGHT]] = True

    wrists = np.zeros((frames, 2, 3), np.float32)
    for hold in controls.holds:
        side, held = (sk.LEFT if hold.hand == "left" else sk.RIGHT), clock.within(hold.start, hold.end, length)
        wrists[held, side] = clock.sample(hold_targets(hold, actor))[held] / size
        groups[held, ft.KNOWN_HANDS.start + side] = True
    body_groups = np.concatenate([posed[:, None], posed[:, None] | groups[:, ft.KNOWN_HANDS]], axis=1)
    return Conditioning(texts, prompt, trajectory, timing, wrists, poses, groups, body_groups)
