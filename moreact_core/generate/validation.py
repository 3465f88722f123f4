"""Where controls put the reactor, frame by frame, and whether they can all be met."""

import math
from dataclasses import replace
from itertools import combinations, pairwise, product
from numbers import Integral

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.generate.controls import FORCES, Controls, Example, Hold, Route
from moreact_core.generate.cycles import CLOSED, travel_of
from moreact_core.generate.joins import concatenate
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.ik import reach
from moreact_core.motion.kinematics import facing
from moreact_core.motion.manner import SIZES as STRENGTHS
from moreact_core.motion.manner import TEMPOS
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

SIZES, LARGEST_CLEARANCE = (0.25, 4.0), 5.0
_LONGEST_WEAPON = 5.0  # metres
_SHORTEST_LOOP = 4  # frames from one turn of a loop to the next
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


def on_skeleton(motion: Motion, offsets: Array) -> Motion:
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
    for name, frame in [*moments, *(("hit", hit.frame) for hit in c.hits)]:
        _require(isinstance(frame, Integral), f"The {name} is on frame {frame!r}; give a whole number.")
        _require(0 <= frame < frames, f"The {name} on frame {frame + c.first_frame} is outside {take}; move it.")
    ranges = [("prompt", item) for item in c.prompts] + [("held contact", item) for item in c.holds]
    for name, item in [*ranges, *([("range to redo", c.redo)] if c.redo else [])]:
        where = f"The {name} from frame {item.start + c.first_frame} to {item.end - 1 + c.first_frame}"
        _require(item.start < item.end, f"{where} is empty; make it end after it starts.")
        _require(item.start < frames and item.end > 0, f"{where} is outside {take}; move it.")
    for hold in c.holds:
        _require(hold.hand in ("left", "right"), f"A held contact names the hand {hold.hand!r}; say left or right.")
    for joint in [*(hold.joint for hold in c.holds), *(name for hit in c.hits for name in (hit.limb, hit.target))]:
        _require(joint in sk.JOINT_NAMES, f"There is no joint {joint!r}; use one of {', '.join(sk.JOINT_NAMES)}.")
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
    for pin, hit in product(c.pins, c.hits):
        if pin.frame == hit.frame:
            raise clash(f"the pose pinned on frame {pin.frame + c.first_frame}", "a hit", "share that frame")
    for first_pin, second_pin in combinations(c.pins, 2):
        if first_pin.frame == second_pin.frame:
            raise clash(f"a pose pinned on frame {first_pin.frame + c.first_frame}", "another", "share that frame")


def _check_manner_and_hits(c: Controls) -> None:
    for name, value, (least, most) in (("tempo", c.tempo, TEMPOS), ("strength", c.strength, STRENGTHS)):
        _require(least <= value <= most, f"The {name} is {value}; give {least} to {most} times the usual.")
    for hit in c.hits:
        name = f"The hit on frame {hit.frame + c.first_frame}"
        _require(
            FORCES[0] <= hit.force <= FORCES[1], f"{name} has the force {hit.force}; give {FORCES[0]} to {FORCES[1]}."
        )
        _require(
            np.shape(hit.offset) == (3,) and rot.length(np.asarray(hit.offset)) <= _LONGEST_WEAPON,
            f"{name} needs an offset of three numbers, at most {_LONGEST_WEAPON:g} m long.",
        )
        _require(sum(other.frame == hit.frame for other in c.hits) == 1, f"{name} is given twice; remove one.")
        _require(
            not c.redo or c.redo.start <= hit.frame < c.redo.end,
            f"{name} is outside the range to redo; widen the range or remove the hit.",
        )


def _check_loop(c: Controls, actor: Motion, size: float) -> None:
    last, travel = len(actor) - 1, travel_of(actor)
    _require(last >= _SHORTEST_LOOP, f"A loop needs at least {_SHORTEST_LOOP + 1} frames; give the actor more.")
    firsts = [("the start", np.array([c.start.x, c.start.z]))] if c.start else []
    firsts += [("the first frame's pinned pose", pin.pose.root[0, ::2]) for pin in c.pins if pin.frame == 0]
    lasts = [("The last frame's pinned pose", pin.pose.root[0, ::2]) for pin in c.pins if pin.frame == last]
    if c.route:
        places, covered = route_places(c.route, len(actor))
        firsts += [("the path's start", places[0])] * (covered[0] <= 0)
        lasts += [("The path's end", places[-1])] * (covered[1] >= last)
    for (name, here), (other, there) in product(firsts, lasts):
        gap = rot.length(travel.place(here) - there)
        _require(gap <= _SAME_PLACE * size, f"{other} is {gap:.2f} m from {name}, so the take cannot loop; join them.")
    poses = {pin.frame: pin.pose[:1] for pin in c.pins}
    if 0 in poses and last in poses:
        _require(
            travel.gap(concatenate(poses[0], poses[last])) <= CLOSED * size,
            "The poses pinned on the first and last frame differ, so the take cannot loop; remove one.",
        )
    if c.redo and (c.redo.end <= last or c.example):
        _require(
            travel.gap(c.redo.take) <= CLOSED * size,
            "The take does not loop, and this redo keeps its end; redo up to its last frame, or switch the loop off.",
        )


def _checked_example(c: Controls, example: Example, actor: Motion, size: float) -> Example:
    """At the actor's rate and the reactor's size."""
    clip = example.motion
    _require(isinstance(clip, Motion), "The example is no Motion; read it with read_motion.")
    _require(len(clip) > 1, "The example has no movement in it; give a clip of two frames or more, or pin the pose.")
    _require(np.isfinite(clip.joints).all(), "The example holds a value that is not a number; export it again.")
    _require(0 <= example.looseness <= 1, f"The example's looseness is {example.looseness}; give 0 to 1.")
    clip = clip.resampled(actor.fps).scaled(size / clip.size)
    room, where = (c.redo.end - c.redo.start, "range to redo") if c.redo else (len(actor), "take")
    _require(
        len(clip) <= room,
        f"The example lasts {clip.seconds:.2f} s and the {where} {room / actor.fps:.2f} s; "
        f"shorten the example or lengthen the {where}.",
    )
    _require(
        len(c.react_at) + len(c.hits) <= 1,
        "An example is performed once, so it takes one moment to react or one hit; remove the others.",
    )
    _require(
        not c.redo or all(c.redo.start <= frame < c.redo.end for frame in c.react_at),
        "The example's moment to react is outside the range to redo; move one.",
    )
    _require(
        c.tempo == c.strength == 1,
        "An example is performed as it is keyed; set tempo and strength back to 1, or remove the example.",
    )
    return replace(example, motion=clip)


def checked(controls: Controls, actor: Motion, seed: int) -> Controls:
    """Refuse what cannot be done, and put given poses on the reactor's skeleton."""
    _require(isinstance(seed, Integral) and seed >= 0, f"The seed is {seed}; give a whole number from 0 up.")
    _check_each(controls, len(actor))
    size = actor.size * controls.size
    _check_together(controls, actor, size)
    _check_manner_and_hits(controls)
    if controls.loop:
        _check_loop(controls, actor, size)
    offsets, redo = sk.REST_OFFSETS * size, controls.redo
    controls = replace(
        controls,
        pins=tuple(replace(pin, pose=on_skeleton(pin.pose[:1], offsets)) for pin in controls.pins),
        redo=redo
        and replace(
            redo, take=on_skeleton(redo.take, offsets), start=max(redo.start, 0), end=min(redo.end, len(actor))
        ),
    )
    return replace(controls, example=controls.example and _checked_example(controls, controls.example, actor, size))
