"""What someone does once struck, for the simulated body to strive for: steps that catch it, and nursing the hurt."""

from functools import cache

import numpy as np

from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.floor import direction, flat, track, turn
from moreact_core.data.staging.matching import Matcher
from moreact_core.data.staging.pose_layer import UP, PoseLayer, sign
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.splice import chain, held
from moreact_core.features.channels import FPS
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import blend_in
from moreact_core.motion.curves import ease, pulse
from moreact_core.motion.motion import Motion
from moreact_core.physics.targets import BELLY, BRAKING, HEAD, LEGS

_ONE_STEP = 0.6  # metres; captures have no single step that is as sudden as a blow makes it
_STILL = 0.25  # m/s


@cache
def _catcher(pool: ClipPool) -> Matcher:
    return Matcher(pool.pools["catching_steps"] or pool.pools["steps"])


def caught(d: SceneBuilder, base: Motion, actor: Motion, frame: int, travel: complex) -> Motion:
    """`base` until `frame`, then driven by `travel` over the floor, and at last turning to the actor."""
    places, headings = (values[-1] for values in track(base[: frame + 1]))
    pace = complex(flat(base.root[frame] - base.root[max(frame - 4, 0)])) / 4 * FPS
    if abs(travel) < _ONE_STEP and abs(pace) < _STILL:
        standing = held(base[: frame + 1], 0, 30)
        layer, ankles = PoseLayer(standing), flat(standing.joints[frame, sk.ANKLES])
        layer.stumble(travel, frame, d.between(4.5, 5.5), int((ankles / travel).real.argmax()), stride=_ONE_STEP)
        stepped = layer.done()
    else:
        velocity = pace + direction(travel) * (2 * BRAKING * abs(travel)) ** 0.5
        stop = max(abs(velocity) / BRAKING, 0.5)
        time = np.minimum(np.arange(1, round((stop + 0.5) * FPS)) / FPS, stop)
        path = places + velocity * (time - time**2 / (2 * stop))
        steps = _catcher(d.reactors).follow(path, headings * turn(d.spread(0.25) * time), d.rng)
        stepped = chain(base[: frame + 1], steps, width=(1, 5), align=False)
    whole = d.then_watching(stepped, actor)
    return blend_in(base, whole[frame:], frame, ease(np.arange(len(whole) - frame) / 2.5))


def nurse(d: SceneBuilder, p: PoseLayer, frame: int, target: int, force: float) -> None:
    """Put a hand to the face, double over, or favour the leg."""
    until, side = frame + d.frames(0.5, 0.9) * force, d.side()
    sag, clutch = pulse(p.frames, frame + 4, until, 4, 14), pulse(p.frames, frame + 8, until + 3, 7, 12)
    p.shift((0, -0.05 * force, 0), sag)
    if target in HEAD:
        if d.chance(0.55):
            p.bend((0.2, 0, 0), clutch, head=(0.25, sign(side) * 0.3, 0))
            p.hand(side, p.near(sk.HEAD, (sign(side) * 0.09, -0.06, 0.13)), clutch)
    elif target == BELLY:
        p.bend((min(0.75 * force, 1.0), d.spread(0.15), 0), sag, head=(0.1, 0, 0))
        p.hands(BELLY, (0.08, 0, 0.17), clutch, elbow=(1, -0.5, 0))
    elif target in LEGS:
        side = LEGS.index(target) % 2
        p.shift((-sign(side) * 0.05, -0.08 * force, 0), sag)
        p.bend((0.55, 0, -sign(side) * 0.2), sag, hips=0.5)
        p.hand(side, p.near(sk.HIPS[side], (sign(side) * 0.09, -0.2, 0.06)), clutch, elbow=(1, 0, -0.5))
    elif d.chance(0.4):
        p.hand(side, p.near(sk.CHEST, (0, 0.03, 0.17)), clutch, elbow=(1, -0.8, 0))


def balance(d: SceneBuilder, p: PoseLayer, frame: int, frames: int) -> None:
    """Sink into the knees with the arms thrown out, for so many frames."""
    time = np.arange(p.frames)
    p.shift((0, -d.between(0.03, 0.07), 0), pulse(p.frames, frame + 5, frame + frames, 5, 12))
    p.bend((d.between(0.15, 0.4), 0, 0), pulse(p.frames, frame + 12, frame + frames, 8, 12), head=(-0.15, 0, 0))
    for side in range(2):
        swing = np.sin((time - frame) * d.between(0.3, 0.5) + d.between(0, 6))[:, None] * UP * 0.1
        out = (sign(side) * d.between(0.2, 0.38), -d.between(0.12, 0.32), d.between(0.12, 0.3))
        flung = pulse(p.frames, frame + 5, frame + frames - 3, 5, 12)
        p.hand(side, p.near(sk.SHOULDERS[side], out, sk.CHEST) + swing, flung, (1, -0.6, -0.5), roll=0.6)
