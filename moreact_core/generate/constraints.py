"""Making the controls exact, at the actor's own rate. The networks come close, so these corrections are small."""

import math
from dataclasses import replace

import numpy as np

from moreact_core.generate.controls import Controls, Hold, Pin, Redo, Start
from moreact_core.generate.validation import hold_targets
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse, runs, smooth
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.ik import reach
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion

_SPREAD = 0.45  # seconds over which a correction fades
_SEAM = 0.25  # seconds over which a redone range takes over from the old take
_HELD = 0.03  # metres within which a contact counts as held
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


def _pins(motion: Motion, pins: list[Pin]) -> Motion:
    rotations, root, spread = motion.rotations.copy(), motion.root.copy(), _SPREAD * motion.fps
    frames = [-math.inf, *(pin.frame for pin in pins), math.inf]
    turns = np.zeros((len(motion), sk.JOINTS, 3), np.float32)
    for pin, before, after in zip(pins, frames, frames[2:], strict=False):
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
    inside, old = slice(redo.start, redo.end), redo.take
    share = pulse(frames, first, last, seam, seam)[inside, None]
    rotations, root = old.rotations.copy(), old.root.copy()
    rotations[inside] = rot.slerp(old.rotations[inside], motion.rotations[inside], share)
    root[inside] += share * (motion.root[inside] - root[inside])
    return replace(motion, rotations=rotations, root=root)


def apply_constraints(motion: Motion, actor: Motion, controls: Controls) -> Motion:
    redo, fixed = controls.redo, np.zeros(len(motion))
    start, end = (redo.start, redo.end) if redo else (0, len(motion))
    pins = sorted((pin for pin in controls.pins if start <= pin.frame < end), key=lambda pin: pin.frame)
    down = contacts(motion) if controls.start or pins else None
    if controls.start and not start:
        motion = _start(motion, controls.start)
    if redo:
        motion = _spliced(motion, redo)
    if pins:
        motion = _pins(motion, pins)
        fixed[[pin.frame for pin in pins]] = 1
    if down is not None:
        motion = plant(motion, smooth(down.astype(np.float32), 0.04 * motion.fps), fixed=fixed)
    for hold in controls.holds:
        motion = _hold(motion, hold, actor, controls.first_frame)
    if redo and (down is not None or controls.holds):
        motion = _spliced(motion, redo)
    if pins:
        motion = _pins(motion, pins)
    ignored = [
        f"The pose pinned on frame {pin.frame + controls.first_frame} is outside the range to redo, "
        "so the take stays as it was there."
        for pin in controls.pins
        if pin not in pins and rot.length(pin.pose.joints[0] - motion.joints[pin.frame]).max() > _HELD * motion.size
    ]
    return replace(motion, notes=(*motion.notes, *ignored))
