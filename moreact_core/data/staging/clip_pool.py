"""One split's clips, ready to be drawn: mirrored, searched for events and indexed for motion matching."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from moreact_core.data import repair
from moreact_core.data.library import Library
from moreact_core.data.staging.events import FINDERS, Event
from moreact_core.data.staging.floor import Unusable
from moreact_core.data.staging.matching import Matcher
from moreact_core.motion.motion import Motion


class ClipPool:
    def __init__(self, library: Library, split: str) -> None:
        self.pools: dict[str, list[tuple[str, Motion]]] = defaultdict(list)
        for clip in library.clips:
            if clip.split == split:
                self._add(clip.pool, clip.take, clip.motion)
        for meeting in library.meetings:
            kinds = {span.kind for span in meeting.spans}
            if meeting.split == split and kinds in ({"salsa"}, {"talk"}, {"argue"}):
                person = meeting.reactor
                self._add(kinds.pop(), meeting.name, repair.on_rest_skeleton(person, repair.posture([person])))
        self.events: dict[str, list[tuple[Motion, list[Event]]]] = {
            pool: [(motion, found) for _, motion in self.pools[pool] if (found := finder(motion))]
            for pool, finder in FINDERS.items()
        }

    def _add(self, pool: str, take: str, motion: Motion) -> None:
        performer = take.partition("_")[0]
        self.pools[pool] += [(performer, motion), (performer, motion.mirrored())]

    @cached_property
    def walker(self) -> Matcher:
        return Matcher(self.pools["steps"])

    @cached_property
    def boxer(self) -> Matcher:
        return Matcher([(performer, clip) for performer, clip in self.pools["boxing"] if performer != "80"])

    @cached_property
    def dancer(self) -> Matcher:
        return Matcher(self.pools["salsa"])

    def clip(self, pool: str, rng: np.random.Generator, frames: int = 0) -> Motion:
        """A clip of at least so many frames. Long clips come up more often, but not in proportion."""
        clips = [clip for _, clip in self.pools[pool] if len(clip) >= frames]
        if not clips:
            raise Unusable
        odds = np.sqrt([len(clip) for clip in clips])
        return clips[rng.choice(len(clips), p=odds / odds.sum())]
