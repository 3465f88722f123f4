"""What every staged scene needs: dice, an actor, and a reactor brought to its mark."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.events import Event
from moreact_core.data.staging.floor import Unusable, carry, direction, flat, stance, steer, track, turn
from moreact_core.data.staging.matching import Matcher
from moreact_core.data.staging.pose_layer import PoseLayer
from moreact_core.data.staging.splice import chain, held, retimed
from moreact_core.data.staging.styles import hand_keyed, in_place
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import smooth
from moreact_core.motion.motion import Motion
from moreact_core.motion.proportions import on_body
from moreact_core.motion.skeleton import Array

ORIGIN = (0j, 1 + 0j)
_WALK_IN = 200  # frames in which any approach is over
_BYSTANDERS = {"other": 10, "talk": 3, "argue": 1, "boxing": 1, "dance": 1.5, "exercise": 1, "laugh": 0.5, "kicks": 0.4}
# Radians by which each joint's carriage differs from one take to the next.
_BEARING = dict.fromkeys(sk.SPINE + sk.HIPS, 0.04) | dict.fromkeys([sk.NECK, *sk.COLLARS], 0.07)
_BEARING |= dict.fromkeys(sk.SHOULDERS, 0.14) | dict.fromkeys(sk.ELBOWS, 0.2)


@dataclass(frozen=True)
class Scene:
    actor: Motion
    reactor: Motion
    label: str
    peaks: tuple[int, ...] = ()
    cued: bool = True
    closest: float = 0.3  # metres: the least by which the two torsos may be apart


@dataclass
class SceneBuilder:
    rng: np.random.Generator
    actors: ClipPool  # where the actor comes from
    reactors: ClipPool  # where the reactor comes from
    body: Array  # the actor's offsets
    keyed: bool = False  # whether the actor looks animated by hand
    start: tuple[complex, complex] | None = None  # where an earlier scene left the reactor, as seen by the actor
    after: str = ""  # that scene's label
    routed: bool = False  # whether a reactor that would stand and watch walks a path that a user might draw
    selective: bool = False  # whether only some of the blows are answered, as a user might ask

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def spread(self, sigma: float) -> float:
        return float(self.rng.normal(0, sigma))

    def chance(self, odds: float) -> bool:
        return bool(self.rng.random() < odds)

    def wander(self, frames: int, *shape: int) -> Array:
        """(frames, *shape) noise with a spread of 1, half of it fixed and half changing over a second or two."""
        changing = smooth(self.rng.normal(0, 1, (frames + 80, *shape)), 14.0)[40:-40]
        return (5 * changing + 0.7 * self.rng.normal(0, 1, shape)).astype(np.float32)

    def carried(self, motion: Motion, amount: float) -> Motion:
        """With another, slowly changing bearing. An `amount` of 1 is about what two takes differ by."""
        angles = amount * np.array(list(_BEARING.values()), np.float32)[:, None]
        rotations, joints = motion.rotations.copy(), list(_BEARING)
        rotations[:, joints] = rot.from_rotvec(angles * self.wander(len(motion), len(joints), 3)) @ rotations[:, joints]
        return replace(motion, rotations=rotations)

    def frames(self, low: float, high: float) -> int:
        return round(self.between(low, high) * FPS)

    def pick(self, options: Any) -> Any:
        """From a list, or from a dict's keys by the odds that are its values."""
        if not options:
            raise Unusable
        if isinstance(options, dict):
            odds = np.array(list(options.values()), dtype=float)
            return list(options)[self.rng.choice(len(odds), p=odds / odds.sum())]
        return options[self.rng.integers(len(options))]

    def side(self, right: float = 0.5) -> int:
        return sk.RIGHT if self.chance(right) else sk.LEFT

    def lead(self) -> int:
        """Frames before the actor's cue."""
        if self.start:
            return self.frames(0.7, 3.0)
        return self.frames(*self.pick({(0.45, 1.5): 4, (1.5, 4.0): 5, (4.0, 7.5): 1.5}))

    def soon(self) -> int:
        """Frames before a reaction that waits for no cue."""
        return self.frames(0.55, 1.1) if self.start or self.chance(0.5) else self.frames(1.1, 2.2)

    def excerpt(self, pool: str, frames: int, reactors: ClipPool | None = None) -> Motion:
        speed = self.between(0.85, 1.2)
        needed = int(frames * speed) + 2
        clip = (reactors or self.actors).clip(pool, self.rng, needed)
        first = self.rng.integers(len(clip) - needed + 1)
        return retimed(clip[first : first + needed], speed)[:frames]

    def lively(self, pool: str, frames: int, tries: int, reactors: ClipPool | None = None) -> Motion:
        """The excerpt, of a few, in which the hands and head do most."""
        options = [self.excerpt(pool, frames, reactors) for _ in range(tries)]
        ends = [option.joints[:, [*sk.WRISTS, sk.HEAD]] - option.root[:, None] for option in options]
        return options[int(np.argmax([np.abs(np.diff(points, axis=0)).sum() for points in ends]))]

    def still(self, frames: int, reactors: ClipPool | None = None) -> Motion:
        """Standing at the origin."""
        return (reactors or self.actors).walker.follow(np.zeros(frames, complex), np.ones(frames, complex), self.rng)

    def actor(self, motion: Motion, *keys: int) -> Motion:
        """On the actor's body and in the actor's style, with the poses at `keys` kept."""
        return on_body(hand_keyed(motion, keys, self.rng) if self.keyed else motion, self.body)

    def standing(self, frames: int) -> Motion:
        """An actor who only stands, sometimes like a statue."""
        return self.actor(held(self.still(6)[:1], 0, frames - 1) if self.chance(0.25) else self.still(frames))

    def down(self, frames: int) -> Motion:
        """An actor who falls at some point, or is lying already."""
        fall = (
            self.actors.clip("fall_back", self.rng)
            if self.chance(0.6)
            else self.actors.clip("rise_front", self.rng)[::-2]
        )
        fallen = held(chain(self.still(self.frames(0.4, 2.5)), fall), 0, 2 * frames)
        return self.actor(fallen[frames:][:frames] if self.chance(0.3) else fallen[:frames])

    def bystander(self, frames: int, calm: bool = False, peaceful: bool = False) -> Motion:
        """An actor busy with something else. A `calm` one stays upright and in one place."""
        odds = _BYSTANDERS | {"still": 5} | ({} if calm else {"roam": 3, "sit": 0.8, "down": 0.8})
        for _ in range(6):
            pool = self.pick(odds | ({"boxing": 0, "kicks": 0} if peaceful else {}))
            if pool == "still":
                break
            if pool == "down" and not self.start and self.actors.pools["fall_back"]:
                return self.down(frames)
            wait = self.frames(0.5, 2.5) if self.chance(0.15) and frames > 70 else 0
            try:
                motion = held(self.excerpt(pool, frames - wait), wait)
            except Unusable:
                continue
            if self.chance(0.4 if pool == "roam" else 0.05):
                motion = in_place(motion)
            places, headings = track(motion)
            steady = np.abs(places - places[0]).max() < 0.3 and (headings / headings[0]).real.min() > 0.6
            if not calm or (steady and motion.joints[:, sk.HEAD, 1].min() > 1.3):
                return self.actor(motion)
        return self.standing(frames)

    def arriving(self, frames: int, at: int, walks: float = 0.3) -> Motion:
        """An actor who stands, or walks up and stops at frame `at`."""
        if not self.chance(walks) or self.start:
            return self.standing(frames)
        start = (-self.between(0.8, 4) * turn(self.spread(0.3)), 1 + 0j)
        places, headings = self.walk_to(ORIGIN, start, frames, at + self.frames(-0.5, 0.3))
        return self.actor(self.actors.walker.follow(places, headings, self.rng))

    def around(self, pool: str, before: int, after: int, joint: int | None = None) -> tuple[Motion, list[Event]]:
        """A captured actor with an event at frame `before`, and every event in the excerpt, that one first."""
        clip, events = self.pick([row for row in self.actors.events[pool] if joint in (None, row[1][0].joint)])
        main, speed = self.pick(events), self.between(0.75, 1.25)
        last = max(main.end, main.frame)
        alone = self.chance(0.35) and not main.end
        first = max(main.frame - (self.frames(0.35, 0.7) if alone else int(before * speed)), 0)
        motion = retimed(clip[first : last + (self.frames(0.5, 0.9) if alone else int(after * speed))], speed)
        found = [
            Event(round((e.frame - first) / speed), e.joint, round((max(e.end, e.frame) - first) / speed))
            for e in [main, *(event for event in events if event is not main)]
        ]
        found = [event for event in found if 2 <= event.frame < len(motion) - 1 or event is found[0]]
        missing = before - found[0].frame, found[0].end + after - len(motion)
        if missing[0] > 8 and self.chance(0.5):
            motion = chain(self.still(missing[0]), motion, width=(8, 3))
        else:
            motion = held(motion, missing[0])
        if missing[1] > 8 and self.chance(0.6):
            motion = chain(motion, self.still(missing[1]), width=(3, 9))
        else:
            motion = held(motion, 0, missing[1])
        found = [event.later(missing[0]) for event in found]
        return self.actor(motion, *(event.frame for event in found)), found

    def walk_to(
        self, mark: tuple[complex, complex], start: tuple[complex, complex], frames: int, by: int, around: Array = None
    ) -> tuple[Array, Array]:
        """A path that reaches `mark` at frame `by`: by waiting first, or by being under way already."""
        goals, looks = (np.full(_WALK_IN, value, dtype=complex) for value in mark)
        places, headings = steer(goals, looks, start, self.between(0.9, 1.5), slack=0.08, around=around)
        arrival = int(np.argmax(np.abs(places - mark[0]) < 0.1))
        if self.start and arrival > by + 2:
            raise Unusable
        index = np.clip(np.arange(frames) + (min(arrival - by, 0) if self.start else arrival - by), 0, _WALK_IN - 1)
        return places[index], headings[index]

    def given_start(self, actor: Motion) -> tuple[complex, complex] | None:
        place, heading = stance(actor, 0)
        return self.start and (place + self.start[0] * heading, self.start[1] * heading)

    def on_mark(self, actor: Motion, mark: tuple[complex, complex], by: int, walks: float = 0.25) -> Motion:
        """A reactor who is on `mark` by frame `by` and stays there. The odds `walks` are that it has to get there."""
        others, start = track(actor)[0], self.given_start(actor)
        if start is None and by > 12 and self.chance(walks):
            away = -mark[1] * turn(self.spread(0.55) if self.chance(0.85) else self.between(-2.8, 2.8))
            place = mark[0] + away * self.between(0.9, 4.0)
            start = (place, direction(mark[0] - place) * turn(self.spread(0.4 if self.chance(0.8) else 2)))
        if start is None:
            places, headings = np.full(len(actor), mark[0]), np.full(len(actor), mark[1])
        else:
            arrival = by - self.frames(0.0, 0.5)
            places, headings = self.walk_to(mark, start, len(actor), arrival, around=np.full(_WALK_IN, others[by]))
        return self.reactors.walker.follow(places, headings, self.rng, by, slide=not self.start)

    def keeping_to(
        self,
        actor: Motion,
        goals: Array,
        looks: Array,
        matcher: Matcher | None = None,
        mark: int | None = None,
        **how: Any,
    ) -> Motion:
        """A reactor who keeps to moving goals, from the first of them unless told a `start`."""
        start = how.pop("start", None)
        start = self.given_start(actor) or start or (complex(goals[0]), complex(looks[0]))
        places, headings = steer(goals, looks, start, **{"speed": 1.5, "around": track(actor)[0]} | how)
        if mark is not None and not self.start:
            places = places + goals[mark] - places[mark]
        return (matcher or self.reactors.walker).follow(places, headings, self.rng, mark, slide=not self.start)

    def viewpoint(self, actor: Motion, near: float = 1.1, far: float = 2.4) -> tuple[complex, complex]:
        """Somewhere to stand, mostly in front of the actor and out of their way, facing them."""
        if start := self.given_start(actor):
            return start
        places, headings = track(actor)
        ahead = direction(headings[: 3 * FPS].mean())
        for attempt in range(12):
            angle = self.spread(0.3 + 0.1 * attempt) if self.chance(0.93) else self.between(-np.pi, np.pi)
            place = places[: 3 * FPS].mean() + ahead * turn(angle) * self.between(near, far + 0.1 * attempt)
            if np.abs(flat(actor.joints[::2]) - place).min() > 0.5 and np.abs(places - place).min() > 0.8 * near:
                return complex(place), complex(direction(places[0] - place) * turn(self.spread(0.15)))
        raise Unusable

    def watching(self, actor: Motion, near: float = 1.1, far: float = 2.4) -> PoseLayer:
        """A reactor who stays in one place and turns to the actor."""
        start = self.viewpoint(actor, near, far)
        if self.routed:
            return self.attentive(self.strolling(start[0], len(actor)), actor)
        looks = direction(track(actor)[0] - start[0])
        return self.attentive(self.keeping_to(actor, np.full(len(actor), start[0]), looks, start=start), actor)

    def strolling(self, through: complex, frames: int) -> Motion:
        """Along a winding path at an even pace, from a dawdle to a jog."""
        bends = np.cumsum(smooth(self.rng.normal(0, self.between(0, 0.15), frames + 80), 10.0)[40:-40])
        headings = turn(self.between(-np.pi, np.pi) + bends)
        places = np.cumsum(headings) * self.between(*self.pick({(0.2, 0.6): 3, (0.6, 1.6): 6, (1.6, 3.2): 1})) / FPS
        return self.reactors.walker.follow(places - places[self.rng.integers(frames)] + through, headings, self.rng)

    def attentive(self, reactor: Motion, actor: Motion) -> PoseLayer:
        layer = PoseLayer(reactor)
        layer.look(actor.joints[:, sk.HEAD], np.full(len(actor), self.between(0.6, 0.95)))
        return layer

    def then_watching(self, reactor: Motion, actor: Motion, width: tuple[int, int] = (4, 8)) -> Motion:
        """Carried on to the actor's last frame, standing and turning to the actor."""
        if len(reactor) > len(actor) - 6:
            return held(reactor, 0, 6)[: len(actor)]
        start, others = stance(reactor, -1), track(actor)[0][len(reactor) :]
        places, headings = steer(np.full(len(others), start[0]), direction(others - start[0]), start, 1.0)
        return chain(reactor, self.reactors.walker.follow(places, headings, self.rng), width=width)

    def placed(self, clip: Motion, actor: Motion, near: float, far: float) -> Motion:
        """A captured reactor, moved to a viewpoint and facing the actor on the whole."""
        if start := self.given_start(actor):
            return carry(clip, stance(clip, 0), start)
        places, headings = track(clip)
        return carry(clip, (places.mean(), direction(headings.mean())), self.viewpoint(actor, near, far))

    def swapped(self) -> "SceneBuilder":
        """For building the actor with the means meant for a reactor."""
        return replace(self, reactors=self.actors, start=None)
