"""Where controls put the reactor, frame by frame, and whether they can all be met."""

import math
from dataclasses import replace
from itertools import combinations, pairwise
from numbers import Integral

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.generate.controls import Controls, Hold, Route
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.ik import reach
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

SIZES, LARGEST_CLEARANCE = (0.25, 4.0), 5.0
_SPRINT = 7.0  # m/s
_SAME_PLACE = 0.25  # metres by which two controls may differ about where the reactor is
_SAME_FACING = math.radians(30)


def route_places(route: Route, frames: int) -> tuple[Array, tuple[int, int]]:
    """(T, 2), and the first and last frame that the route covers."""
    points = np.asarray(route.points, dtype=float)
    if route.frames is None:
        along = np.concatenate([[0], np.cumsum(rot.length(np.diff(points, axis=0)))])
        times = along / max(along[-1], 1e-9) * (frames - 1)
        covered = (0, frames - 1)
    else:
        times = np.asarray(route.frames, dtype=float)
        covered = (round(times[0]), round(times[-1]))
    return np.stack([np.interp(np.arange(frames), times, column) for column in points.T], axis=1), covered


def hold_targets(hold: Hold, actor: Motion) -> Array:
    """(T, 3)."""
    joint = sk.JOINT_NAMES.index(hold.joint)
    return actor.joints[:, joint] + rot.rotate(actor.world_rotations[:, joint], np.asarray(hold.offset, np.float32))


def _on_skeleton(motion: Motion, offsets: Array) -> Motion:
    """A pose from a user's own rig, on the reactor's bones, with its hands and feet where they were."""
    fitted = replace(motion, offsets=offsets)
    if np.abs(motion.offsets - offsets).max() < 1e-3:
        return fitted
    lift = (motion.joints[:, sk.ANKLES, 1] - fitted.joints[:, sk.ANKLES, 1]).mean(1)
    fitted = replace(fitted, root=fitted.root + lift[:, None] * np.array([0, 1, 0]))
    return reach(fitted, {end: motion.joints[:, end] for end in sk.WRISTS + sk.ANKLES})


def _require(condition: object, message: str) -> None:
    if not condition:
        raise MoReactError(message)


def _check_each(c: Controls, frames: int) -> None:
    take = f"the actor's frames {c.first_frame} to {c.first_frame + frames - 1}"
    _require(
        SIZES[0] <= c.size <= SIZES[1], f"The size is {c.size}; give {SIZES[0]} to {SIZES[1]} of the actor's height."
    )
    _require(0 <= c.clearance <= LARGEST_CLEARANCE, f"The clearance is {c.clearance}; give 0 to {LARGEST_CLEARANCE} m.")
    moments = [("pinned pose", pin.frame) for pin in c.pins] + [("moment to react", frame) for frame in c.react_at]
    for name, frame in moments:
        _require(0 <= frame < frames, f"The {name} on frame {frame + c.first_frame} is outside {take}; move it.")
    ranges = [("prompt", item) for item in c.prompts] + [("held contact", item) for item in c.holds]
    for name, item in [*ranges, *([("range to redo", c.redo)] if c.redo else [])]:
        where = f"The {name} from frame {item.start + c.first_frame} to {item.end - 1 + c.first_frame}"
        _require(item.start < item.end, f"{where} is empty; make it end after it starts.")
        _require(item.start < frames and item.end > 0, f"{where} is outside {take}; move it.")
    for hold in c.holds:
        _require(hold.hand in ("left", "right"), f"A held contact names the hand {hold.hand!r}; say left or right.")
        _require(
            hold.joint in sk.JOINT_NAMES, f"There is no joint {hold.joint!r}; use one of {', '.join(sk.JOINT_NAMES)}."
        )
    for name, other in [("other reactor", m) for m in c.avoid] + ([("take to redo", c.redo.take)] if c.redo else []):
        _require(len(other) == frames, f"The {name} has {len(other)} frames and the actor {frames}; make it again.")
    numbers = [*(hold.offset for hold in c.holds), *(pin.pose.joints for pin in c.pins)]
    if c.start:
        numbers.append([c.start.x, c.start.z, c.start.facing or 0])
    if c.route:
        points, times = np.asarray(c.route.points), c.route.frames
        _require(points.ndim == 2 and points.shape[1] == 2 and len(points), "A path needs points of two numbers each.")
        numbers.append(points)
        if times is not None:
            _require(len(times) == len(points) and (np.diff(times) > 0).all(), "Give each path point a later frame.")
            _require(times[0] < frames and times[-1] >= 0, f"The path is outside {take}; move it.")
    _require(all(np.isfinite(values).all() for values in numbers), "A control holds a value that is not a number.")


def _check_together(c: Controls, actor: Motion, size: float) -> None:
    def clash(a: str, b: str, why: str) -> MoReactError:
        return MoReactError(f"{a[0].upper()}{a[1:]} and {b} {why}; change or remove one.")

    for a, b in combinations(c.prompts, 2):
        if a.start < b.end and b.start < a.end:
            raise clash(f'the prompt "{a.text}"', f'the prompt "{b.text}"', "cover the same frames")
    for one, two in combinations(c.holds, 2):
        if one.hand == two.hand and one.start < two.end and two.start < one.end:
            raise clash(f"the held contact on {one.joint}", f"that on {two.joint}", f"need the {one.hand} hand at once")
    stops = [
        (pin.frame, pin.pose.root[0, ::2], f"the pose pinned on frame {pin.frame + c.first_frame}") for pin in c.pins
    ]
    for pin, (_, _, name) in zip(c.pins, stops, strict=True):
        for hold in c.holds:
            wrist = pin.pose.joints[0, sk.JOINT_NAMES.index(f"{hold.hand}_wrist")]
            if (
                hold.start <= pin.frame < hold.end
                and rot.length(wrist - hold_targets(hold, actor)[pin.frame]) > 0.1 * size
            ):
                raise clash(name, f"the held contact on {hold.joint}", f"put the {hold.hand} hand in different places")
        yaw = c.start.facing if c.start and not pin.frame else None
        if yaw is not None and abs(math.remainder(float(facing(pin.pose.joints[0])) - yaw, math.tau)) > _SAME_FACING:
            raise clash("the start", name, "face different ways")
    if c.start:
        stops.insert(0, (0, np.array([c.start.x, c.start.z]), "the start place"))
    if c.route:
        places, (first, last) = route_places(c.route, len(actor))
        speed = rot.length(np.diff(places, axis=0)).max(initial=0) * actor.fps
        _require(
            speed < _SPRINT * size,
            f"The path needs {speed:.1f} m/s, more than a sprint; shorten it or give it more frames.",
        )
        for frame, position, name in stops:
            if first <= frame <= last and (gap := rot.length(position - places[frame])) > _SAME_PLACE * size:
                raise clash(name, "the path", f"are {gap:.2f} m apart")
    for (early, here, name), (late, there, other) in pairwise(sorted(stops, key=lambda stop: stop[0])):
        if (gap := rot.length(there - here)) > size * (_SAME_PLACE + _SPRINT * (late - early) / actor.fps):
            raise clash(name, other, f"are {gap:.2f} m apart, too far for the time between them")
    for first_pin, second_pin in combinations(c.pins, 2):
        if first_pin.frame == second_pin.frame:
            raise clash(f"a pose pinned on frame {first_pin.frame + c.first_frame}", "another", "share that frame")


def checked(controls: Controls, actor: Motion, seed: int) -> Controls:
    """Refuse what cannot be done, and put given poses on the reactor's skeleton."""
    _require(isinstance(seed, Integral) and seed >= 0, f"The seed is {seed}; give a whole number from 0 up.")
    _check_each(controls, len(actor))
    size = actor.size * controls.size
    _check_together(controls, actor, size)
    offsets, redo = sk.REST_OFFSETS * size, controls.redo
    return replace(
        controls,
        pins=tuple(replace(pin, pose=_on_skeleton(pin.pose[:1], offsets)) for pin in controls.pins),
        redo=redo
        and replace(
            redo, take=_on_skeleton(redo.take, offsets), start=max(redo.start, 0), end=min(redo.end, len(actor))
        ),
    )
