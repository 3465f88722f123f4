"""A fighter on guard, cut together from captures of one move each.

The captures face an unseen opponent along +Z, with the body turned half away. A bout is built in that frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.events import Event
from moreact_core.data.staging.floor import Unusable, carry, direction, flat, solid, stance
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.splice import chain
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion

FOE = 1 + 0j  # the direction of the opponent
WIND_UP = 11  # frames before its key in which a move is under way
_FOLLOW_THROUGH = 20  # and after
_SWAY = 5  # frames at each end of a capture through which a waiting fighter goes to and fro
_SQUARING_UP, _STANDING_DOWN = slice(8, 32), slice(26, 62)  # the frames of those captures in which it happens


@dataclass(frozen=True)
class Move:
    clip: Motion
    event: Event  # the blow, the block, or the furthest of a duck or dodge

    def offset(self, joint: int) -> sk.Array:
        """(3,) where a joint is at the event, from the place where the move began."""
        return self.clip.joints[self.event.frame, joint] - self.clip.root[0] * (1, 0, 1)

    @property
    def travel(self) -> float:
        """Metres to the left, from beginning to end."""
        return float(self.clip.root[-1, 0] - self.clip.root[0, 0])


def _leading(clip: Motion) -> int:
    """The side whose foot is nearer the opponent."""
    return int(clip.joints[0, sk.ANKLES, 2].argmax())


def moves(clips: ClipPool, pool: str, leading: int) -> list[Move]:
    """Those of a pool that are made with one side leading."""
    return [Move(clip, events[0]) for clip, events in clips.events[pool] if _leading(clip) == leading]


def aimed(move: Move) -> Move:
    """A blow, turned to go straight at the opponent."""
    return Move(move.clip.moved(-float(np.angle(flat(move.offset(move.event.joint))))), move.event)


def _played(move: Move, before: int, after: int, speed: float) -> Motion:
    """So many frames before the event and from it on. Beyond the capture's ends the fighter sways on guard."""
    times, last = move.event.frame + np.arange(-before, after) * speed, len(move.clip) - 1
    beyond = times - np.clip(times, 0, last)
    return move.clip.at(times - beyond - np.sign(beyond) * _SWAY * np.sin(beyond / (2 * _SWAY)) ** 2)


def _joined(parts: Sequence[Motion], anchor: int) -> Motion:
    """Each from where the feet were left, and none turned. Part number `anchor` stays where it is."""
    feet = [flat(part.joints[[0, -1]][:, sk.ANKLES].mean(1)) for part in parts]
    shifts = np.cumsum([0, *(last[1] - following[0] for last, following in pairwise(feet))])
    placed = [part.moved(0, solid(shift - shifts[anchor])) for part, shift in zip(parts, shifts, strict=True)]
    return chain(*placed, width=(3, 3), align=False)


def _between(d: SceneBuilder, clips: ClipPool, pool: str, leading: int, frames: slice) -> Motion:
    """Captured footage that is not a move, on the same guard."""
    parts = [clip[frames] for _, clip in clips.pools[pool]]
    return d.pick([part for part in parts if part.joints[:, sk.ANKLES, 2].mean(0).argmax() == leading])


def bout(
    d: SceneBuilder, clips: ClipPool, timed: Sequence[tuple[Move, int]], frames: int, speed: float = 0.95
) -> Motion:
    """Each move on its frame, the first beginning at the origin, and on guard or at ease before and after."""
    keys, leading = [frame for _, frame in timed], _leading(timed[0][0].clip)
    if keys[0] < 2 or keys[-1] > frames - 2:
        raise Unusable
    before, after = [], []
    if (spare := keys[0] - WIND_UP) > 30 and d.chance(0.5):
        before = [_between(d, clips, "squaring_up", leading, _SQUARING_UP)]
        before.insert(0, d.still(max(spare - len(before[0]) - d.frames(0, 0.8), 6), clips))
    elif 15 < spare < 140 and d.chance(0.3):
        before = [_between(d, clips, "bouncing", leading, slice(140 - spare, 140))]
    if (spare := frames - keys[-1] - _FOLLOW_THROUGH) > 20 and d.chance(0.4):
        after = [_between(d, clips, "standing_down", leading, _STANDING_DOWN), d.still(spare, clips)]
    first, last = sum(map(len, before)), keys[-1] + _FOLLOW_THROUGH if after else frames
    edges = [first, *(round(0.45 * early + 0.55 * late) for early, late in pairwise(keys)), last]
    parts = [
        _played(move, key - start, end - key, speed * d.between(0.85, 1.15)).moved(0, -move.clip.root[0] * (1, 0, 1))
        for (move, key), (start, end) in zip(timed, pairwise(edges), strict=True)
    ]
    return _joined([*before, *parts, *after], len(before))[:frames]


def entered(d: SceneBuilder, actor: Motion, fight: Motion, key: int, walks: float = 0.0) -> Motion:
    """A placed bout whose first move is on frame `key`: as it is, or joined from where the reactor was."""
    cut = key - WIND_UP + 2
    if not d.start and (cut < 20 or not d.chance(walks)):
        return fight
    if cut < 4:
        raise Unusable
    place, heading = stance(fight, cut)
    heading = direction(heading + 2 * direction(flat(actor.root[cut]) - place))
    return chain(d.on_mark(actor, (place, heading), cut - 3, walks=1)[:cut], fight[cut:], width=(8, 3), align=False)


def facing(fight: Motion, place: complex, opponent: complex) -> Motion:
    """A bout, begun at `place` against an opponent in that direction."""
    return carry(fight, (0j, FOE), (place, opponent))
