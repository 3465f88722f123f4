"""Authored movement layered over a capture. Directions are the body's own: X left, Y up, Z forward."""

from dataclasses import replace

import numpy as np

from moreact_core.data.staging.floor import Unusable, solid, track
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, smooth
from moreact_core.motion.feet import stand_on
from moreact_core.motion.ik import knees_out
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

UP = np.array([0, 1, 0], dtype=np.float32)
ARMS = [[sk.COLLARS[side], sk.SHOULDERS[side], sk.ELBOWS[side], sk.WRISTS[side]] for side in range(2)]
UPPER_BODY = [*sk.SPINE, sk.NECK, sk.HEAD, *ARMS[0], *ARMS[1]]
_FLIP = 1.3  # radians in a frame: an upper arm turns so fast only where the elbow has swung through its pole
_WRIST_BEND = 1.0  # radians, either way
_SQUAT = 0.3  # radians by which each knee turns out


def sign(side: int) -> int:
    """The X direction of a side."""
    return 1 if side == sk.LEFT else -1


def jolt(frames: int, start: float, peak: float, ring: float = 0.0) -> Array:
    """The response to a blow at `start`: up to 1 in `peak` frames, then dying away, overshooting by `ring`."""
    age = np.maximum(np.arange(frames) - start, 0) / peak
    return age**1.5 * np.exp(1.5 * (1 - age)) * np.cos(ring * np.maximum(age - 1, 0))


def _later(weight: Array, frames: float) -> Array:
    time = np.arange(len(weight))
    return np.interp(time - frames, time, weight)


def _axes(along: Array, hinge: Array) -> Array:
    along = rot.unit(along)
    hinge = rot.unit(hinge - along * (hinge * along).sum(-1, keepdims=True))
    return np.stack([along, hinge, rot.cross(along, hinge)], axis=-1)


def _legs(motion: Motion) -> Array:
    """(T, 2) from hip to ankle."""
    return rot.length(motion.joints[:, sk.HIPS] - motion.joints[:, sk.ANKLES]) / motion.size


class PoseLayer:
    """Feet stay where the capture put them, whatever the pelvis does, until they are told to step."""

    def __init__(self, base: Motion) -> None:
        self.motion, self.frames, self.size = base, len(base), base.size
        self.ankles = base.joints[:, sk.ANKLES].copy()
        self.legs = _legs(base)
        self.soles = base.world_rotations[:, sk.ANKLES].copy()
        self.places, self.headings = track(base)
        self.turns = rot.from_yaw(np.angle(self.headings)).astype(np.float32)

    def joint(self, joint: int) -> Array:
        return self.motion.joints[:, joint]

    def outward(self, vector: Array) -> Array:
        """A vector by the body's heading, in the world, scaled to the body."""
        return rot.rotate(self.turns, np.asarray(vector, dtype=np.float32)) * self.size

    def near(self, joint: int, offset: Array, frame: int | None = None) -> Array:
        """The point at `offset` from a joint, along the axes of joint `frame` (its own by default)."""
        axes = self.motion.world_rotations[:, joint if frame is None else frame]
        return self.joint(joint) + rot.rotate(axes, np.asarray(offset, dtype=np.float32)) * self.size

    def _turn(self, turns: dict[int, Array]) -> None:
        rotations = self.motion.rotations.copy()
        joints = list(turns)
        vectors = np.stack(list(turns.values()), axis=1).astype(np.float32)
        rotations[:, joints] = rot.from_rotvec(vectors) @ rotations[:, joints]
        self.motion = replace(self.motion, rotations=rotations)

    def twist(self, joint: int, angles: Array, weight: Array) -> None:
        self._turn({joint: weight[:, None] * np.asarray(angles)})

    def bend(self, angles: Array, weight: Array, head: Array = (0, 0, 0), hips: float = 0.3) -> None:
        """Bow (+X), turn left (+Y) or lean right (+Z), by a share `hips` at the pelvis and the rest up the spine.

        Each joint follows the one below a little late, and arms hang on, as loose arms do.
        """
        angles, head = np.asarray(angles, dtype=float), np.asarray(head, dtype=float)
        turns = {joint: _later(weight, 0.3 * n)[:, None] * angles * (1 - hips) / 3 for n, joint in enumerate(sk.SPINE)}
        turns |= {joint: _later(weight, 0.7)[:, None] * head / 2 for joint in (sk.NECK, sk.HEAD)}
        turns |= {joint: _later(weight, 1.5)[:, None] * angles * (-0.5, 0, -0.2) for joint in sk.SHOULDERS}
        turns |= {joint: -weight[:, None] * angles * hips for joint in sk.HIPS}
        turns[sk.PELVIS] = rot.rotate(self.turns, weight[:, None] * angles * hips)
        self._turn(turns)

    def shift(self, offset: Array, weight: Array) -> None:
        self.motion = replace(self.motion, root=self.motion.root + self.outward(offset) * weight[:, None])

    def hunch(self, angle: float, weight: Array) -> None:
        self._turn({sk.COLLARS[side]: weight[:, None] * (0, 0, sign(side) * angle) for side in range(2)})

    def look(self, target: Array, weight: Array) -> None:
        """Turn the head towards a world point, as far as a neck comfortably goes."""
        gaze = rot.rotate(rot.inverse(self.motion.world_rotations[:, sk.HEAD]), target - self.joint(sk.HEAD))
        yaw = np.arctan2(gaze[:, 0], gaze[:, 2])
        pitch = -np.arctan2(gaze[:, 1], np.hypot(gaze[:, 0], gaze[:, 2]) + 0.3)
        wanted = np.stack([np.clip(pitch, -0.5, 0.6), np.clip(yaw, -0.9, 0.9), 0 * yaw], axis=1)
        turn = smooth(wanted * (weight * ease((2.2 - np.abs(yaw)) / 0.8))[:, None], 2.5) / 2
        self._turn({sk.NECK: turn, sk.HEAD: turn})

    def blend(self, joints: list[int], rotations: Array, weight: Array) -> None:
        """Towards (T, n, 3, 3) rotations of these joints; `weight` is (T,) or (T, n)."""
        mixed = self.motion.rotations.copy()
        mixed[:, joints] = rot.slerp(mixed[:, joints], rotations, weight.reshape(self.frames, -1).astype(np.float32))
        self.motion = replace(self.motion, rotations=mixed)

    def overlay(self, clip: Motion, start: int, weight: Array) -> None:
        """The upper body of `clip`, from frame `start`. What its pelvis does goes into the lower back."""
        clip = clip[np.clip(np.arange(self.frames) - start, 0, len(clip) - 1)]
        upper = clip.rotations[:, UPPER_BODY].copy()
        unturn = rot.from_yaw(-np.angle(track(clip)[1])).astype(np.float32)
        upper[:, 0] = (
            rot.inverse(self.motion.rotations[:, 0]) @ self.turns @ unturn @ clip.world_rotations[:, sk.SPINE[0]]
        )
        self.blend(UPPER_BODY, upper, weight)

    def hand(
        self,
        side: int,
        target: Array,
        weight: Array,
        elbow: Array = (0.5, -1, -0.2),
        roll: float = 0,
        cock: float = 0,
        palm: Array = None,
    ) -> None:
        """Bring a wrist to a world `target`, with the elbow towards `elbow` (outward, up, forward, by the chest).

        At `roll` 0 the thumb leads as the elbow folds, as in a handshake; positive turns the palm down or away.
        `cock` bends the hand back. Or give `palm`, the world direction that it should face as nearly as a wrist can.
        """
        x, (collar, shoulder, middle, wrist) = sign(side), ARMS[side]
        chest = self.motion.world_rotations[:, sk.CHEST]
        line = rot.rotate(rot.inverse(chest), target - self.joint(shoulder)) / self.size
        raised, ahead = np.clip(line[:, 1] + 0.1, 0, 0.6), np.clip(line[:, 2] - 0.25, 0, 0.35)
        self._turn({collar: np.stack([0 * raised, -x * 0.8 * ahead, x * 0.55 * raised], axis=1) * weight[:, None]})

        offsets = self.motion.offsets
        a, b = float(rot.length(offsets[middle])), float(rot.length(offsets[wrist]))
        line = target - self.joint(shoulder)
        span = np.clip(rot.length(line), 0.3 * (a + b), None)[:, None] / (a + b)
        span = (a + b) * (np.minimum(span, 0.92) + 0.07 * np.tanh(np.maximum(span - 0.92, 0) / 0.07))
        line = rot.unit(line)
        pole = rot.rotate(chest, np.multiply(elbow, (x, 1, 1)))
        hinge = rot.unit(rot.cross(pole, line))
        along = (span**2 + a * a - b * b) / (2 * span)
        upper = line * along + rot.cross(line, hinge) * np.sqrt(np.maximum(a * a - along**2, 0))
        rest_hinge = np.array([0, -x, 0], dtype=np.float32)
        top = _axes(upper, hinge) @ _axes(offsets[middle], rest_hinge).T
        fore = _axes(line * span - upper, hinge) @ _axes(offsets[wrist], rest_hinge).T
        if palm is not None:
            facing = rot.rotate(rot.inverse(fore), rot.unit(palm))
            cock = np.clip(np.arcsin(np.clip(x * facing[:, :1], -1, 1)), -_WRIST_BEND, _WRIST_BEND)
            # The angle is damped where the palm would face along the forearm, or the forearm turn right round.
            roll = smooth(np.arctan2(-facing[:, 2:], np.maximum(-facing[:, 1:2], -0.1) + 0.2), 1.0)
        held = rot.from_rotvec(roll * np.array([1.0, 0, 0])) @ rot.from_rotvec(cock * np.array([0.0, 0, x]))
        pose = [rot.inverse(self.motion.world_rotations[:, collar]) @ top, rot.inverse(top) @ fore, held + 0 * top]
        # The elbow folds before the shoulder lifts, which keeps the hand close to the body on its way.
        weight = np.clip(weight, 0, 1)
        shares = np.stack([weight**1.4, 1 - (1 - weight) ** 1.6, weight], axis=1)
        self.blend([shoulder, middle, wrist], np.stack(pose, axis=1).astype(np.float32), shares)
        arm = self.motion.rotations[:, shoulder]
        if (arm[1:] * arm[:-1]).sum((1, 2)).min(initial=3) < 1 + 2 * np.cos(_FLIP):
            raise Unusable

    def hands(self, joint: int, offset: Array, weight: Array, **style: Array) -> None:
        """Both wrists to mirrored offsets (outward, up, forward) from a joint, along the chest's axes."""
        for side in range(2):
            target = self.near(joint, np.multiply(offset, (sign(side), 1, 1)), sk.CHEST)
            self.hand(side, target, _later(weight, 0.6 * side), **style)

    def step(self, side: int, travel: Array, start: float, frames: float) -> Array:
        """Move a foot by a world vector, for good. Returns its progress over time."""
        phase = np.clip((np.arange(self.frames) - start) / frames, 0, 1)
        height = min(0.04 + 0.08 * float(rot.length(travel)), 0.1) * np.sin(np.pi * phase) ** 1.0
        progress = ease(phase * 1.2 - 0.1)
        self.ankles[:, side] += progress[:, None] * travel + height[:, None] * UP
        return progress

    def stumble(self, travel: complex, start: float, pace: float, first: int, stride: float = 0.42) -> float:
        """Cover `travel` on the floor in steps of `pace` frames, the pelvis leading. Returns when it ends."""
        steps = max(1, round(abs(travel) / stride))
        goals = [1 - (1 - n / steps) ** 1.25 for n in range(1, steps + 1)] + [1.0]
        reached, progress, time = [0.0, 0.0], np.zeros(self.frames), start + 1
        for number, goal in enumerate(goals):
            side, frames = (first + number) % 2, pace * (1 + 0.12 * number)
            share = goal - reached[side]
            progress += share / 2 * self.step(side, solid(travel * share), time, frames)
            reached[side], time = goal, time + frames * 0.95
        progress = smooth(_later(progress, -1.0), 1.6)
        crouch = smooth(np.minimum(np.gradient(progress) * abs(travel), 0.07), 2.0)
        root = self.motion.root + solid(travel * progress) - 0.8 * crouch[:, None] * UP
        self.motion, self.places = replace(self.motion, root=root), self.places + travel * progress
        return time

    def done(self) -> Motion:
        motion = stand_on(self.motion, self.ankles)
        folded = ease((self.legs - _legs(motion)) / 0.25)  # knees part as they bend
        motion = knees_out(motion, _SQUAT * folded.min(1, keepdims=True))
        rotations = motion.rotations.copy()
        rotations[:, sk.ANKLES] = rot.inverse(motion.world_rotations[:, sk.KNEES]) @ self.soles
        return replace(motion, rotations=rotations)
