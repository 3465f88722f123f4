"""Making a drawn reaction meet its blows: put where each lands, knocked about by it, and let fall.

Lengths are metres for a reactor of size 1, and frames are the actor's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from moreact_core.generate.controls import Controls
from moreact_core.generate.impact_plan import Impact, Stretch
from moreact_core.generate.validation import route_places
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import blend_in
from moreact_core.motion.curves import ease, pulse, smooth
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.kinematics import forward_direction, yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import SMOOTHING
from moreact_core.physics.blows import LEVEL
from moreact_core.physics.fall import LONGEST, fall, lies_well
from moreact_core.physics.impact import Impulse, on_feet_of, recoil, upright
from moreact_core.physics.targets import BELLY, HEAD, LEGS, impulses, place_for, stoop

_UPPER_BODY = list(range(sk.NECK, sk.JOINTS)) + sk.SPINE + [sk.PELVIS]
_PLAIN_NAMES = {BELLY: "stomach", sk.SPINE[1]: "ribs", sk.CHEST: "chest"}
_LEAN, _STEP = 0.18, 0.5  # the most that a reactor moves to meet a blow: from a place that the user set, and otherwise
_DEEPEST_STOOP, _CHIN = 0.5, 0.06  # and how far below a joint a blow may land without one
_FOLD = 0.15  # by which a usual blow in the belly lowers the head
_MISS = 0.25  # from the blow to its target, beyond which the user is told
# Seconds.
_MEETING, _PARTING = 0.9, 0.8  # in which the reactor moves to meet a blow, and goes back to its own path
_OPENING = 3.0  # a take whose blow comes sooner begins in the stance for it
_SEAM, _FOOTFALL = 0.3, 0.04  # in which a changed part takes over, and a foot comes down
_UNAWARE = (0.2, 0.15, 0.65)  # the upper body waits from so long before a blow until so long after, and then catches up
_WINDED = (0.15, 0.55, 0.7)  # in which a body doubles over, stays so, and straightens
_DROP = 0.8  # from losing one's footing until the head is down
_TIPPING = 0.25  # for which a body that no blow fells is pushed
_KNOCKED_DOWN = 2.5  # after a blow, within which a fall is its doing
_REELING, _CRUMPLING = 0.5, 0.9  # from a blow to the fall of one who staggers first, and of one who falls towards it
_LYING, _STIRRING, _RISING = 1.7, 1.0, 5.0  # from the fall; before the head lifts; for all of getting up

_DOWN = 0.55  # the height of the head of someone who lies
_SINKING = 0.05  # by which the head has dropped once a fall is under way
_KEELING, _PITCHING = 32.0, 52.0  # N·s that tip over a body which no blow does, and that pitch it on its face
_TRIES = 4
_FLAT = 0.85  # how far up or down the front of a pelvis points when it lies flat
_ASTRAY = 0.7  # the cosine between a push and where the body comes to lie, below which it is tried again


def _turned(motion: Motion, facing: float, weight: Array) -> Motion:
    headings = forward_direction(motion.joints) @ rot.from_yaw(np.array(facing))[::2, ::2]
    rotations, error = motion.rotations.copy(), smooth(np.unwrap(yaw_of(headings)), SMOOTHING * motion.fps)
    error -= math.tau * round(float(error[weight.argmax()]) / math.tau)
    rotations[:, sk.PELVIS] = rot.from_yaw(-error * weight) @ rotations[:, sk.PELVIS]
    return replace(motion, rotations=rotations)


def meet(motion: Motion, impact: Impact, earliest: int) -> Motion:
    """With the target on the blow, as far as a stoop and a small step go. Frames before `earliest` stay as they are."""
    frame, fps, target = impact.blow.frame, motion.fps, impact.target
    opens = not earliest and frame < _OPENING * fps
    first = 0 if opens else max(frame - round(_MEETING * fps), earliest)
    part = drawn = motion[first : frame + round(2 * _PARTING * fps)]
    at = frame - first
    easing = pulse(len(part), at, at, max(at, 1), _PARTING * fps)
    stance = pulse(len(part), 0, at, 1, _PARTING * fps) if opens else easing
    if impact.facing is not None:
        part = _turned(part, impact.facing, stance)
    goal = place_for(impact.blow, target)
    if target not in (sk.PELVIS, *LEGS):
        above = part.joints[at, target, 1] - goal[1] - _CHIN
        part = stoop(part, np.clip(above, 0, _DEEPEST_STOOP if target in HEAD else _LEAN) * stance * upright(part))
    miss = (goal - part.joints[at, target]) * LEVEL
    miss *= min(1, (_LEAN if impact.bound else _STEP) / rot.length(miss))
    part = replace(part, root=part.root + miss * (easing if impact.bound else stance)[:, None])
    if len(part) > 1:
        part = plant(part, smooth(contacts(drawn).astype(np.float32), _FOOTFALL * fps), fixed=1.0 * (stance == 0))
    rise = 0 if opens else min(_SEAM * fps, at)
    return blend_in(motion, part, first, pulse(len(part), rise, at + _PARTING * fps, max(rise, 1), _PARTING * fps))


def _doubled_over(motion: Motion, impact: Impact) -> Motion:
    """The reflex to a blow in the belly, as far as the networks have not drawn it."""
    start, (rise, hold, release) = impact.blow.frame, (seconds * motion.fps for seconds in _WINDED)
    part = motion[start : start + round(rise + hold + release) + 1]
    folding, head = pulse(len(part), rise, rise + hold, rise, release), part.joints[:, sk.HEAD, 1]
    wanted = min(_FOLD * impact.force * impact.blow.force, _DEEPEST_STOOP) - (head[0] - head).clip(0)
    return blend_in(motion, stoop(part, wanted.clip(0) * folding * upright(part)), start)


def miss_note(motion: Motion, impact: Impact, size: float, first_frame: int) -> str | None:
    frame = impact.blow.frame
    miss = place_for(impact.blow, impact.target) - motion[frame : frame + 1].joints[0, impact.target]
    if rot.length(miss) < _MISS:
        return None
    cure = "move the partner's start, path or pin nearer to it"
    if abs(miss[1]) > rot.length(miss[::2]):
        cure = f"aim it {'lower' if miss[1] > 0 else 'higher'}, or name another part"
    name = _PLAIN_NAMES.get(impact.target, sk.JOINT_NAMES[impact.target].replace("_", " "))
    metres = rot.length(miss) * size
    return f"The blow on frame {frame + first_frame} misses the partner's {name} by {metres:.2f} m; {cure}."


def _unaware(motion: Motion, frame: int) -> Motion:
    """With the upper body taken by surprise, so that the simulation and not the network says how it first gives way."""
    before, after, catching_up = (seconds * motion.fps for seconds in _UNAWARE)
    first = max(frame - round(2 * before), 0)
    part = motion[first : frame + round(after + catching_up) + 1]
    time, at = np.arange(len(part)), frame - first
    slowed = np.minimum(time, at) - np.minimum(time, at) ** 2 / max(2 * at, 1)
    rotations = part.rotations.copy()
    rotations[:, _UPPER_BODY] = part.at(slowed).rotations[:, _UPPER_BODY]
    waiting = blend_in(
        part, replace(part, rotations=rotations), 0, upright(part) * ease((at + after - time) / catching_up + 1)
    )
    return blend_in(motion, on_feet_of(waiting, part), first)


def _simulated_fall(
    motion: Motion, frame: int, pushes: list[Impulse], way: Array, rises: bool, prone: bool, rng: np.random.Generator
) -> Motion | None:
    """From `frame` until it lies well along `way`. One who `rises` lies flat if it can, as captured rises begin."""
    lead, usable = min(frame, 1), None
    stops = prone and (motion.root[frame] - motion.root[frame - lead]) @ way < 0  # or it would sit down backwards
    start = motion[np.clip(np.arange(frame - lead, frame + round(LONGEST * motion.fps)), frame * stops, frame)]
    for _ in range(_TRIES):
        fallen = fall(start, lead, [replace(push, frame=lead) for push in pushes], rng, square=rises or prone)[lead:]
        end = fallen[-1:]
        if lies_well(end) and rot.unit((end.joints[0, sk.CHEST] - fallen.root[0]) * LEVEL) @ way > _ASTRAY:
            front = end.rotations[0, sk.PELVIS, 1, 2]
            if -front > _FLAT if prone else not rises or abs(front) > _FLAT:
                return fallen
            usable = usable or fallen
    return usable


def _ahead(motion: Motion, frame: int) -> Array:
    return np.insert(rot.unit(forward_direction(motion[frame : frame + 1].joints[0])), 1, 0)


def _first(mask: Array, start: int = 0) -> int | None:
    return start + int(mask[start:].argmax()) if mask[start:].any() else None


def _directed_frames(controls: Controls, frames: int) -> Array:
    """(T,) where the user says what the reactor does, so that no fall may be simulated over it."""
    directed = np.zeros(frames, bool)
    directed[[pin.frame for pin in controls.pins]] = True
    for hold in controls.holds:
        directed[max(hold.start, 0) : hold.end] = True
    if controls.route:
        first, last = route_places(controls.route, frames)[1]
        directed[first : last + 1] = True
    if controls.redo:
        directed[controls.redo.end :] = True
    return directed


@dataclass
class Response:
    """A take as the simulation works through it."""

    motion: Motion
    controls: Controls
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.landed: list[Impact] = []
        self.gaps: list[tuple[int, int]] = []  # where the networks must draw again, from a body that lies elsewhere
        self._drawn, self._fps = self.motion, self.motion.fps
        self._down = self.motion.joints[:, sk.HEAD, 1] < _DOWN
        self._directed = _directed_frames(self.controls, len(self.motion))
        self._up_from = 0

    def run(self, stretches: Sequence[Stretch], impacts: Sequence[Impact]) -> None:
        for stretch in stretches:
            own = [impact for impact in impacts if impact.stretch is stretch]
            for impact in own:
                following = next((i.blow.frame for i in impacts if i.blow.frame > impact.blow.frame), None)
                if impact.blow.frame >= self._up_from and not self._down[impact.blow.frame]:
                    self._take(impact, impact is own[-1] and stretch.words.falls, following)
            if stretch.words.falls and not own and stretch.start >= self._up_from:
                self._keel_over(stretch, next((i.blow.frame for i in impacts if i.blow.frame >= stretch.end), None))

    def _take(self, impact: Impact, said_to_fall: bool, following: int | None) -> None:
        blow, frame, fps = impact.blow, impact.blow.frame, self._fps
        earliest = max(
            impact.stretch.start if self.controls.redo else 0, self.landed[-1].blow.frame if self.landed else 0
        )
        self.motion = meet(_unaware(self.motion, frame), impact, earliest)
        if impact.target in (BELLY, sk.PELVIS):
            self.motion = _doubled_over(self.motion, impact)
        self.landed.append(impact)
        down = _first(self._down[: min(frame + round(_KNOCKED_DOWN * fps), following or len(self._down))], frame)
        unmoved, words = self.motion, impact.stretch.words
        ahead = _ahead(unmoved, frame)
        crumples = said_to_fall and words.forward and ahead @ blow.heading < 0
        if crumples:
            way, delay = ahead, self._last_upright(frame, frame + round(_CRUMPLING * fps)) - frame
        elif said_to_fall or down is None:
            way, delay = blow.heading, round(_REELING * fps) * words.reels
        else:  # a later beat has it fall
            way, delay = blow.heading, down - frame - round(_DROP * fps)
        falls = said_to_fall or down is not None
        if not falls or crumples or delay >= round(_REELING * fps):
            self.motion = recoil(unmoved, impulses(blow, impact.target, unmoved, impact.force))
            if not falls or self._tip(frame + delay, way, impact.stretch, following):
                return
        self.motion = unmoved
        pushes = impulses(blow, impact.target, unmoved, impact.force, topples=True)
        if not self._fall(frame, pushes, blow.heading, impact.stretch, following):
            self.motion = recoil(unmoved, impulses(blow, impact.target, unmoved, impact.force))

    def _keel_over(self, stretch: Stretch, following: int | None) -> None:
        """A fall that no blow causes goes forward if it is said to, and otherwise as the networks drew it."""
        down = _first(self._down[: stretch.end], stretch.start)
        if down is not None and down > stretch.start + _DROP * self._fps:
            onset, last = down - round(_DROP * self._fps), min(down + round(self._fps / 2), len(self._down) - 1)
            way = rot.unit((self._drawn.joints[last, sk.HEAD] - self._drawn.root[last]) * LEVEL)
            if stretch.words.forward:
                onset = self._last_upright(stretch.start, onset)
                way = _ahead(self.motion, onset)
            self._tip(onset, way, stretch, following)

    def _last_upright(self, start: int, end: int) -> int:
        """The frame from `start` to `end` after which the drawn body is on its way down."""
        head = self._drawn[start : end + 1].joints[:, sk.HEAD, 1]
        return start + int(np.flatnonzero(head > head.max() - _SINKING)[-1])

    def _tip(self, frame: int, way: Array, stretch: Stretch, following: int | None) -> bool:
        push = Impulse(frame, sk.CHEST, way * (_PITCHING if stretch.words.forward else _KEELING), seconds=_TIPPING)
        return self._fall(frame, [push], way, stretch, following)

    def _fall(self, frame: int, pushes: list[Impulse], way: Array, stretch: Stretch, following: int | None) -> bool:
        """Whether a fall was made. The networks' own stays where the user directs it, or where none ends well."""
        frames, fps = len(self.motion), self._fps
        down, directed = _first(self._down[: frame + round(_KNOCKED_DOWN * fps)], frame), _first(self._directed, frame)
        up = _first(~self._down, down) if down else stretch.end
        stays_down = (
            up is None or up >= frames or (stretch.end >= frames and directed is None and not stretch.words.rises)
        )
        resume = frames if stays_down or not up else max(up - round(_STIRRING * fps), frame + round(_LYING * fps))
        if frame >= frames - 1 or (directed is not None and directed < resume + _RISING * fps / 2):
            return False
        rises, prone = resume < frames, stretch.words.forward
        if not (fallen := _simulated_fall(self.motion, frame, pushes, way, rises, prone, self.rng)):
            return False
        # It lies a little way into the gap, where the new drawing takes over from it.
        count = min(resume + round(2 * _SEAM * fps), frames) - frame
        self.motion = blend_in(self.motion, fallen[np.minimum(np.arange(count), len(fallen) - 1)], frame)
        self._up_from = resume
        if rises:
            end, risen = self.controls.redo.end if self.controls.redo else frames, resume + round(_RISING * fps)
            end = risen if risen + _MEETING * fps < end else end
            if following:
                end = min(end, max(following - round(_MEETING * fps), (resume + risen) // 2))
            self._up_from = end
            self.gaps.append((resume, end))
        return True
