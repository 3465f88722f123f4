"""Pinned poses pass through our skeleton and back. What that loses on another rig is put back here."""

from dataclasses import replace

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import ease
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.rig import Rig
from moreact_core.wire import Message

_FADE = 0.4  # seconds on each side of a pin


def with_pins(posed: Rig, body: Armature, pins: dict[int, Array]) -> Rig:
    """`posed` with the user's own world matrices on the pinned frames."""
    exact = replace(body, poses=np.array(list(pins.values()))).rig
    heads, rotations = posed.heads.copy(), posed.rotations.copy()
    heads[list(pins)], rotations[list(pins)] = exact.heads, exact.rotations
    return replace(posed, heads=heads, rotations=rotations)


def fade_in(channels: dict[str, Message], exact: dict[str, Message], frames: list[int], fps: float) -> None:
    """Change `channels` to equal `exact` on `frames`, and less and less with the time from them."""
    frames = sorted(frames)
    time, reach = np.arange(len(next(iter(channels.values()))["rotation"])), _FADE * fps
    nearness = np.clip(1 - np.abs(time[:, None] - frames) / reach, 0, 1)
    # Between two close pins, the weights are shared out so that each is met exactly.
    shares = np.stack([ease(np.interp(time, frames, row)) for row in np.eye(len(frames))], axis=1)
    weights = np.minimum(ease(nearness), shares)
    for bone, channel in channels.items():
        own, wanted = channel["rotation"], exact[bone]["rotation"][frames]
        wanted = wanted * np.sign((wanted * own[frames]).sum(1, keepdims=True))
        channel["rotation"] = rot.unit(own + weights @ (wanted - own[frames]))
        channel["location"] = channel["location"] + weights @ (exact[bone]["location"] - channel["location"])[frames]
