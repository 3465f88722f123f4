"""Authored movements of a fight, for either person."""

import numpy as np

from moreact_core.data.staging.floor import solid, turn
from moreact_core.data.staging.pose_layer import UP, PoseLayer, jolt, sign
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse
from moreact_core.motion.skeleton import Array


def guard(d: SceneBuilder, p: PoseLayer, weight: Array) -> None:
    p.shift((0, -d.between(0.02, 0.06), 0), weight)
    p.bend((d.between(0.05, 0.18), 0, 0), weight)
    lead = d.between(0.0, 0.07)
    for side in range(2):
        fist = (sign(side) * d.between(0.08, 0.14), d.between(-0.13, -0.02), 0.26 + sign(side) * lead)
        p.hand(side, p.near(sk.NECK, fist, sk.CHEST), weight, elbow=(0.25, -1, 0), roll=0.2)


def cover_head(d: SceneBuilder, p: PoseLayer, weight: Array) -> None:
    p.hunch(0.2, weight)
    p.hands(sk.HEAD, (d.between(0.09, 0.14), d.between(0.0, 0.13), d.between(0.13, 0.19)), weight, elbow=(0.3, -0.4, 1))


def shove(d: SceneBuilder, p: PoseLayer, frame: int, target: Array = None) -> None:
    ready = pulse(p.frames, frame - 4, frame + 3, d.between(5, 9), d.between(8, 13))
    thrust = pulse(p.frames, frame + 1, frame + d.between(2, 5), d.between(3, 6), 8)
    p.stumble(p.headings[frame] * d.between(0.12, 0.3), frame - 6, 6, d.side())
    p.bend((d.between(0.15, 0.35), 0, 0), thrust, head=(-0.2, 0, 0))
    p.shift((0, -0.04, 0.05), thrust)
    if target is None:
        target = solid(p.places[frame]) + p.outward((0, d.between(1.15, 1.4), 0.68))[frame]
    one = d.side() if d.chance(0.2) else None
    for side in range(2) if one is None else [one]:
        close = p.near(sk.SHOULDERS[side], (0, -0.12, 0.22), sk.CHEST)
        far = target + p.outward((sign(side) * 0.13, 0, 0.04))
        p.hand(side, close + (far - close) * thrust[:, None], ready, (0.8, -1, -0.3), roll=1.2, cock=0.9)


def recoil(d: SceneBuilder, p: PoseLayer, frame: int, high: bool, side: int, steps: bool = True) -> None:
    """From a blow to the head or the belly. `side` is the attacker's."""
    force, x = d.between(1.0, 1.4), sign(side)
    snap, sway = jolt(p.frames, frame - 0.6, 2.6, 0.25), jolt(p.frames, frame - 0.3, d.between(4, 6))
    if steps:
        p.stumble(-p.headings[frame] * turn(d.spread(0.3)) * d.between(0.3, 0.5) * force, frame, 5, d.side())
    # The pelvis gives alike under both blows, or a body would take a trajectory between the two for half of each.
    p.shift((0, -0.06, -0.1), sway)
    clutch = pulse(p.frames, frame + 7, frame + d.frames(0.5, 1.2), 6, 12)
    if high:
        p.bend((0, 0, 0), snap, head=np.array([-0.55, x * 0.7, -x * 0.25]) * force)
        p.bend(np.array([-0.45, x * 0.45, -x * 0.15]) * force, sway)
        for arm in range(2):  # left behind as the trunk goes back
            trailing = p.near(sk.SHOULDERS[arm], (sign(arm) * 0.16, -0.3, 0.28), sk.CHEST)
            p.hand(arm, trailing, 0.8 * jolt(p.frames, frame, 5 + arm), (1, -0.8, -0.4), roll=0.5)
        if d.chance(0.5):
            p.hand(side, p.near(sk.HEAD, (x * 0.1, -0.06, 0.13)), clutch)
    else:
        fold = np.maximum(sway, 0.7 * clutch)
        p.bend(np.array([0.75, x * 0.2, 0]) * force, fold, head=(0.15, 0, 0))
        p.hands(sk.SPINE[0], (0.08, 0, 0.16), clutch, elbow=(1, -0.5, 0))


def stagger(d: SceneBuilder, p: PoseLayer, frame: int, way: complex, distance: float | None = None) -> None:
    distance = distance or d.between(0.7, 1.5)
    end = p.stumble(way * turn(d.spread(0.15)) * distance, frame - 0.5, d.between(4.2, 5.5), d.side())
    p.bend((-d.between(0.3, 0.5), d.spread(0.25), d.spread(0.1)), jolt(p.frames, frame - 0.5, 3.5), head=(0.3, 0, 0))
    p.bend((d.between(0.15, 0.4), 0, 0), pulse(p.frames, end - 6, end - 3, 8, 12))
    time = np.arange(p.frames)
    for side in range(2):
        swing = np.sin((time - frame) * d.between(0.3, 0.5) + d.between(0, 6))[:, None] * UP * 0.12
        out = (sign(side) * d.between(0.15, 0.35), -d.between(0.1, 0.3), d.between(0.2, 0.35))
        flung = ease((time - frame - side) / 4) * ease((end + 4 - time) / 12)
        p.hand(side, p.near(sk.SHOULDERS[side], out, sk.CHEST) + swing, flung, (1, -0.6, -0.5), roll=0.6)
