"""When the actor does the things that a prompt may wait for. They are found by geometry."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moreact_core.generate.controls import Hit
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import runs
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import floor_track
from moreact_core.physics.blows import find_blows
from moreact_core.text.cues import BLOW_EVENTS, Event

# For a body of size 1.
_TRAVELLING, _STIRRING = 0.35, 0.25  # m/s: of the pelvis, and of the hands and feet on average
_TURNING, _A_TURN = 0.6, 0.9  # rad/s, and the radians that make it a turn
_LOW = 0.87  # the head's share of its standing height
_AIRBORNE_ANKLE = 0.2  # metres above the floor
_HELD_OUT = 0.33  # metres from the pelvis to a wrist above it, over the floor
_SHORTEST, _LONGEST_GAP = 0.3, 0.35  # seconds that a state must last, and that a break in it may
_SETTLING = 0.6  # seconds from passing a height to coming to rest
_SAME_BLOW = 0.2  # seconds between a hit that the user set and the blow that is found for it


class Moment(NamedTuple):
    """Frames of the actor. A blow starts and ends on the frame where it lands."""

    start: int
    end: int


class ActorCues:
    """Nothing is measured until a prompt asks for it."""

    def __init__(self, actor: Motion, hits: Sequence[Hit] = ()) -> None:
        self._actor, self.fps = actor, actor.fps
        self.hits = sorted(Moment(hit.frame, hit.frame) for hit in hits)
        self._set = {hit.frame: sk.JOINT_NAMES.index(hit.limb) for hit in hits}
        self._found: dict[Event, list[Moment]] = {}

    def __getitem__(self, event: Event) -> list[Moment]:
        if event not in self._found:
            self._found[event] = self._find(event) if len(self._actor) > 1 else []
        return self._found[event]

    def occur(self, event: Event) -> bool:
        return bool(self[event])

    @cached_property
    def _joints(self) -> Array:
        return self._actor.joints / self._actor.size

    @cached_property
    def _track(self) -> tuple[Array, Array]:
        return floor_track(self._joints, self.fps)

    @cached_property
    def _limbs(self) -> dict[int, int]:
        """The striking joint on each frame where a blow lands."""
        near = _SAME_BLOW * self.fps
        found = (blow for blow in find_blows(self._actor) if all(abs(blow.frame - hit) > near for hit in self._set))
        return {blow.frame: blow.limb for blow in found} | self._set

    def _rate(self, values: Array) -> Array:
        return np.gradient(values, axis=0) * self.fps

    def _spells(self, state: Array, shortest: float = _SHORTEST) -> list[Moment]:
        spells: list[Moment] = []
        for start, end in runs(state):
            resumed = spells and start - spells[-1].end < _LONGEST_GAP * self.fps
            spells.append(Moment(spells.pop().start if resumed else start, end))
        return [spell for spell in spells if spell.end - spell.start >= shortest * self.fps]

    def _after(self, frames: Sequence[int], seconds: float = 0.0) -> list[Moment]:
        """Changes of state, which the take's own ends are not."""
        return [Moment(frame, frame + round(seconds * self.fps)) for frame in frames if 0 < frame < len(self._actor)]

    def _find(self, event: Event) -> list[Moment]:
        if event in BLOW_EVENTS:
            kicks = {frame: limb in sk.KNEES + sk.ANKLES + sk.TOES for frame, limb in sorted(self._limbs.items())}
            return [Moment(at, at) for at, kick in kicks.items() if event == "blow" or kick == (event == "kick")]
        joints = self._joints
        low = joints[:, sk.HEAD, 1] < _LOW * sk.REST_JOINTS[sk.HEAD, 1]
        match event:
            case "turn":
                yaw = np.unwrap(yaw_of(self._track[1]))
                turning = sorted(spell for way in (1, -1) for spell in self._spells(way * self._rate(yaw) > _TURNING))
                return [spell for spell in turning if np.ptp(yaw[spell.start : spell.end]) > _A_TURN]
            case "move":
                return self._spells(rot.length(self._rate(self._track[0])) > _TRAVELLING, 2 * _SHORTEST)
            case "stop":
                stirring = rot.length(self._rate(joints[:, sk.WRISTS + sk.ANKLES])).mean(1) > _STIRRING
                return self._after([spell.end for spell in self["move"] or self._spells(stirring)[-1:]])
            case "stoop":
                return self._spells(low)
            case "lower":
                return self._after([spell.start for spell in self._spells(low)], _SETTLING)
            case "rise":
                return self._after([spell.end for spell in self._spells(low)], _SETTLING)
            case "jump":
                above = joints[:, sk.PELVIS, 1] > sk.REST_JOINTS[sk.PELVIS, 1]
                return self._spells(above & (joints[:, sk.ANKLES, 1].min(1) > _AIRBORNE_ANKLE), 0.0)
            case _:
                wrists = joints[:, sk.WRISTS] - joints[:, [sk.PELVIS]]
                raised = joints[:, sk.WRISTS, 1] > joints[:, [sk.CHEST], 1]
                out = (rot.length(wrists[..., ::2]) > _HELD_OUT) & (wrists[..., 1] > 0)
                return self._spells((out | raised).any(1))
