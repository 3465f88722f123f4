"""Making the controls exact, at the actor's own rate. The networks come close, so these corrections are small."""

import math
from dataclasses import replace

import numpy as np

from moreact_core.generate.controls import Controls, Hold, Pin, Redo, Start
from moreact_core.generate.validation import hold_targets
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import blend_in
from moreact_core.motion.curves import ease, envelope, pulse, runs, smooth
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.ik import reach
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_SPREAD = 0.45  # seconds over which a correction fades
_NEAR_MISS = 0.2  # metres; a pin that is further off fades for longer, at the same acceleration
_SEAM = 0.25  # seconds over which a redone range takes over from the old take
_HELD = 0.03  # metres within which a contact counts as held
_STEP = 0.35  # seconds that a foot takes to shift its place
_SHUFFLE = 0.05  # metres of such a shift, below which it creeps unseen
_UNDER_WAY = 0.45  # m/s
_LEAN = 0.6  # radians that the back may bend to bring a hand within reach


def _start(motion: Motion, start: Start) -> Motion:
    """The take moves onto its mark, and goes back to its own path as it walks."""
    walked = np.concatenate([[0], np.cumsum(rot.length(np.diff(motion.root[:, ::2], axis=0)))])
    share = 1 - ease(np.maximum(walked / 1.0, np.arange(len(motion)) / (3 * motion.fps)))
    miss = np.array([start.x, motion.root[0, 1], start.z]) - motion.root[0]
    rotations = motion.rotations.copy()
    if start.facing is not None:
        turn = math.remainder(start.facing - float(facing(motion.joints[0])), math.tau)
        rotations[:, 0] = rot.from_yaw(turn * share) @ rotations[:, 0]
    return replace(motion, rotations=rotations, root=motion.root + share[:, None] * miss)


def meet_pins(motion: Motion, pins: list[Pin]) -> Motion:
    """Each pose exactly, by a correction that fades on both sides."""
    pins = sorted(pins, key=lambda pin: pin.frame)
    rotations, root = motion.rotations.copy(), motion.root.copy()
    frames = [-math.inf, *(pin.frame for pin in pins), math.inf]
    turns = np.zeros((len(motion), sk.JOINTS, 3), np.float32)
    for pin, before, after in zip(pins, frames, frames[2:], strict=False):
        miss = rot.length(pin.pose.joints[0] - motion[[pin.frame]].joints[0]).max() / motion.size
        spread = _SPREAD * motion.fps * np.clip((miss / _NEAR_MISS) ** 0.5, 1, 2)
        share = pulse(
            len(motion), pin.frame, pin.frame, min(spread, pin.frame - before), min(spread, after - pin.frame)
        )
        near = np.flatnonzero(share)
        turns[near] += share[near, None, None] * rot.to_rotvec(
            pin.pose.rotations[0] @ rot.inverse(rotations[pin.frame])
        )
        root[near] += share[near, None] * (pin.pose.root[0] - motion.root[pin.frame])
    return replace(motion, rotations=rot.from_rotvec(turns) @ rotations, root=root)


def _hold(motion: Motion, hold: Hold, actor: Motion, first_frame: int) -> Motion:
    side, frames = sk.LEFT if hold.hand == "left" else sk.RIGHT, len(motion)
    wrist, start, last = sk.WRISTS[side], max(hold.start, 0), min(hold.end, frames) - 1
    share = pulse(frames, start, last, _SPREAD * motion.fps, _SPREAD * motion.fps)[:, None]
    inside, targets = np.clip(np.arange(frames), start, last), hold_targets(hold, actor)
    arm = float(rot.length(motion.offsets[[sk.ELBOWS[side], wrist]]).sum())

    back, shoulder = motion.joints[:, sk.SPINE[0]], motion.joints[:, sk.SHOULDERS[side]]
    line = targets - shoulder
    lever = rot.cross(shoulder - back, rot.unit(line))
    angle = np.clip((rot.length(line) - 0.92 * arm) / rot.length(lever).clip(0.2 * arm), 0, _LEAN)
    lean = smooth((rot.unit(lever) * angle[:, None])[inside] * share, 0.08 * motion.fps)
    rotations = motion.rotations.copy()
    local = rot.rotate(rot.inverse(rotations[:, sk.PELVIS]), lean).astype(np.float32)
    rotations[:, sk.SPINE[0]] = rot.from_rotvec(local) @ rotations[:, sk.SPINE[0]]
    motion = replace(motion, rotations=rotations)

    # The arm eases into a smoothed solution first. Pulling the wrist a long way can flip the elbow.
    limb = [sk.SHOULDERS[side], sk.ELBOWS[side]]
    solved = rot.to_6d(reach(motion, {wrist: targets}).rotations[:, limb][inside])
    rotations = motion.rotations.copy()
    rotations[:, limb] = rot.slerp(rotations[:, limb], rot.from_6d(smooth(solved, 0.15 * motion.fps)), share)
    motion = replace(motion, rotations=rotations)
    own = motion.joints[:, wrist]
    motion = reach(motion, {wrist: own + share * (targets - own)[inside]})
    missed = runs(rot.length(motion.joints[:, wrist] - targets)[start : last + 1] > _HELD * motion.size)
    if not missed:
        return motion
    first, end = (start + first_frame + frame for frame in (missed[0][0], missed[-1][1] - 1))
    note = (
        f"The actor's {hold.joint} is out of the {hold.hand} hand's reach between frames {first} and {end}; "
        "move the start or the path nearer, or shorten the held contact."
    )
    return replace(motion, notes=(*motion.notes, note))


def _spliced(motion: Motion, redo: Redo) -> Motion:
    """The old take outside the range, bit for bit."""
    frames, seam = len(motion), min(_SEAM * motion.fps, (redo.end - redo.start) / 2)
    first = redo.start - 1 + seam if redo.start else 0
    last = redo.end - seam if redo.end < frames else frames
    inside = slice(redo.start, redo.end)
    mixed = blend_in(redo.take, motion[inside], redo.start, pulse(frames, first, last, seam, seam)[inside])
    return replace(motion, rotations=mixed.rotations, root=mixed.root)


def _kept(motion: Motion, redo: Redo, pins: list[Pin]) -> Motion:
    """The old take outside the range again. What was changed at the range's edges fades away inside it."""
    old, edges = redo.take, [frame for frame in (redo.start - 1, redo.end) if 0 <= frame < len(motion)]
    inside, motion = slice(redo.start, redo.end), meet_pins(motion, [*pins, *(Pin(at, old[[at]]) for at in edges)])
    rotations, root = old.rotations.copy(), old.root.copy()
    rotations[inside], root[inside] = motion.rotations[inside], motion.root[inside]
    return replace(motion, rotations=rotations, root=root)


def replant(motion: Motion, down: Array, fixed: Array) -> Motion:
    """Hold the feet still where `down` (T, 4) says so, and as they are on the `fixed` frames (T,).

    A foot that is down between two fixed frames, in a different place on each, takes a step.
    """
    down, frames, feet = down.astype(np.float32), round(_STEP * motion.fps), motion.joints[:, sk.ANKLES, ::2]
    for start, end in runs(fixed == 0):
        if not start or end == len(motion) or end - start < frames:
            continue
        shifts = rot.length(feet[end] - feet[start - 1])
        for side in np.argsort(-shifts):
            if shifts[side] > _SHUFFLE * motion.size and down[start:end, side::2].max(1).all():
                # It steps when it slides most, and while the other foot stands.
                slide = rot.length(np.diff(feet[start - 1 : end, side], axis=0)) + down[start:end, 1 - side :: 2].max(1)
                first = start + int(np.convolve(slide, np.ones(frames), "valid").argmax())
                down[first : first + frames, side::2] = 0
    return plant(motion, smooth(down, 0.04 * motion.fps), fixed=fixed)


def _strides(motion: Motion) -> Array:
    """(T,): 1 where the body is under way. There a seam's slip does not show, and holding a foot snaps the knee."""
    speed = rot.length(np.gradient(motion.root[:, ::2], axis=0)) * motion.fps / motion.size
    return envelope(ease(speed / _UNDER_WAY - 1), 0.1 * motion.fps).clip(0, 1)


def apply_constraints(motion: Motion, actor: Motion, controls: Controls) -> Motion:
    redo, fixed = controls.redo, np.zeros(len(motion))
    start, end = (redo.start, redo.end) if redo else (0, len(motion))
    pins = [pin for pin in controls.pins if start <= pin.frame < end]
    down = contacts(motion) if controls.start or pins or redo else None
    if controls.start and not start:
        motion = _start(motion, controls.start)
    if redo and down is not None:
        motion = _spliced(motion, redo)
        fixed[:start] = fixed[end:] = 1
        down = contacts(motion) | (down & contacts(redo.take))
    if pins:
        motion = meet_pins(motion, pins)
        fixed[[pin.frame for pin in pins]] = 1
    if down is not None:
        planted = replant(motion, down, fixed)
        motion = blend_in(planted, motion, 0, _strides(motion)) if redo else planted
    for hold in controls.holds:
        motion = _hold(motion, hold, actor, controls.first_frame)
    if redo:
        motion = _kept(motion, redo, pins)
    elif pins:
        motion = meet_pins(motion, pins)
    ignored = [
        f"The pose pinned on frame {pin.frame + controls.first_frame} is outside the range to redo, "
        "so the take stays as it was there."
        for pin in controls.pins
        if pin not in pins and rot.length(pin.pose.joints[0] - motion.joints[pin.frame]).max() > _HELD * motion.size
    ]
    return replace(motion, notes=(*motion.notes, *ignored))
