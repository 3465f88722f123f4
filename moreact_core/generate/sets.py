"""Sets of takes for a game. Each starts from one idle pose and, unless the body falls, returns to it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import count, product

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.generate.constraints import meet_pins
from moreact_core.generate.controls import FORCES, IDLE, Controls, Hit, Pin, Redo, Start
from moreact_core.generate.impact_plan import blow_of
from moreact_core.generate.joins import coast, concatenate, on_floor, place, window
from moreact_core.generate.model import Model, Progress
from moreact_core.generate.validation import checked, on_skeleton
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing, yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics.blows import Blow, find_blows
from moreact_core.physics.targets import part_at

# The side that the blow comes from, and the turn away from the attacker that brings it there.
SIDES = {"front": 0.0, "back": math.pi, "left": -math.pi / 2, "right": math.pi / 2}
# The prompt, the force, and the seconds from the blow until the way back to the idle pose begins.
WEIGHTS = {"light": (IDLE, 0.5, 0.6), "heavy": ("is hit and staggers", 1.3, 1.2)}
_SHARED = ("size", "clearance", "first_frame", "tempo", "strength", "thickness")  # controls that suit any set

# Seconds.
_IDLE_LOOP = 3.0
_WIND_UP = (1.0, 0.7, 0.4, 0.1)  # before the blow, the idle pose is pinned; the take starts at the last
_AFTERMATH = 3.0  # after a blow, in which a fall comes to rest
_BETWEEN_BLOWS = 0.5  # the attacker is stopped this long before its next blow
_RETURN = 0.8
_COAST = 0.15
# Metres, for a body of size 1.
_FLESH = 0.1  # from the joint that is struck to the skin
_SAME_SPOT = 0.3  # a body that ends nearer than this to its mark goes back to it
_ONLOOKER = 2.0  # from an idle body to whoever it watches
_TURNED = math.radians(75)  # a body that has turned less goes back to its first facing
_NAME_LENGTH = 48


@dataclass(frozen=True, eq=False)
class SetTake:
    name: str
    text: str
    motion: Motion
    first: int = 0  # the actor's frame on which it starts; it may outlast the actor
    loop: bool = False

    def overlay(self, actor: Motion) -> Motion:
        """The actor, frame for frame with this take."""
        return actor[np.zeros(len(self.motion), int)] if self.loop else window(actor, self.first, self.end)

    @property
    def end(self) -> int:
        return self.first + len(self.motion)


@dataclass(frozen=True, eq=False)
class ReactionSet:
    """`idle` is a clip whose first frame is the shared pose. Without it, the model chooses one."""

    model: Model
    actor: Motion
    seed: int = 0
    controls: Controls = Controls()  # noqa: RUF009 (it is frozen)
    idle: Motion | None = None
    clean_up: bool = True
    progress: Progress | None = None

    def hits(self) -> list[SetTake]:
        """An idle loop, and a light and a heavy hit from each side, by the first hit given or blow thrown."""
        self._check("hits")
        blows = find_blows(self.actor)
        if len(self.controls.hits) > 1:
            raise MoReactError("A set of hits answers one blow; keep one hit and remove the others.")
        if not (self.controls.hits or blows):
            raise MoReactError("The actor throws no punch or kick that can be found; set the blow by hand, as a hit.")
        blow = blow_of(self.actor, self.controls.hits[0]) if self.controls.hits else blows[0]
        target = sk.JOINT_NAMES[part_at(blow.point[1] / self._size)]
        hit = next(iter(self.controls.hits), Hit(blow.frame, sk.JOINT_NAMES[blow.limb], target))

        gap, lead = self._frames(_BETWEEN_BLOWS), self._frames(_WIND_UP[0])
        first = max([0, *(other.frame + gap for other in blows if other.frame < blow.frame - gap)])
        end = min([len(self.actor), *(other.frame - gap for other in blows if other.frame > blow.frame + gap)])
        at = blow.frame - first
        attack = coast(self.actor[first:end], at - lead, at + self._frames(_AFTERMATH), _COAST)
        takes = [self._idle_take(self._marked(blow, hit.target, 0.0))]
        for side, weight in product(SIDES, WEIGHTS):
            takes.append(self._hit_take(attack, replace(hit, frame=lead), blow, side, weight))
            self._report(len(takes) / (1 + len(SIDES) * len(WEIGHTS)))
        return takes

    def prompts(self, texts: Sequence[str]) -> list[SetTake]:
        """An idle loop, and a take for each line that is not blank."""
        self._check("start", "react_at", "hits")
        texts = [text.strip() for text in ([texts] if isinstance(texts, str) else texts) if text.strip()]
        if not texts:
            raise MoReactError("The list of prompts is empty; write one prompt on each line.")
        cues = [*self.controls.react_at, *(hit.frame for hit in self.controls.hits)]
        cues += [blow.frame for blow in find_blows(self.actor)]
        frames = max([len(self.actor), *(cue + self._frames(_AFTERMATH - _RETURN) for cue in cues)])
        actor, takes = coast(self.actor, 0, frames, _COAST), list[SetTake]()
        for text in texts:
            glimpse = self.model.react(actor, text, self.seed, self.controls, self.clean_up, None, True)
            mark = place(self._pose, glimpse.root[0, ::2], float(facing(glimpse.joints[0])))
            takes = takes or [self._idle_take(mark)]
            made = self._react(actor, text, replace(self.controls, start=None, pins=(Pin(0, mark),)))
            takes.append(SetTake(_name(text, [take.name for take in takes]), text, self._return(made, mark, frames)))
            self._report(len(takes) / (1 + len(texts)))
        return takes

    def _check(self, *allowed: str) -> None:
        names = [field.name for field in fields(Controls) if field.name not in (*_SHARED, *allowed, "avoid")]
        if asked := [name for name in names if getattr(self.controls, name)]:
            raise MoReactError(f"A set directs its own takes, and cannot follow {', '.join(asked)}; leave that out.")
        if self.controls.avoid:
            raise MoReactError("A set is made for one reactor alone; leave out the others to avoid.")
        if self.idle is not None and not (len(self.idle) and np.isfinite(self.idle[:1].joints).all()):
            raise MoReactError("The idle clip has no pose in it; give a clip of one frame or more.")
        checked(self.controls, self.actor, self.seed)

    def _frames(self, seconds: float) -> int:
        return max(round(seconds * self.actor.fps), 1)

    def _report(self, share: float) -> None:
        if self.progress:
            self.progress(share)

    def _react(self, actor: Motion, text: str, controls: Controls) -> Motion:
        return self.model.react(actor, text, self.seed, controls, self.clean_up)

    @cached_property
    def _size(self) -> float:
        return self.actor.size * self.controls.size

    def _watch(self, pose: Motion, frames: int, controls: Controls) -> Motion:
        """Idling before an actor that stands still, straight ahead of `pose`, so that nothing turns it round."""
        yaw = float(facing(pose.joints[0]))
        ahead = pose.root[0, ::2] + _ONLOOKER * self._size * np.array([math.sin(yaw), math.cos(yaw)])
        still = place(self.actor[:1], ahead, yaw + math.pi)[np.zeros(frames, int)]
        return self._react(still, IDLE, replace(controls, size=self.controls.size, thickness=self.controls.thickness))

    @cached_property
    def _loop(self) -> Motion:
        """At the origin, facing +Z."""
        frames = self._frames(_IDLE_LOOP) + 1
        if self.idle is None:
            origin = place(self.actor[:1], np.zeros(2), 0.0)
            return self._watch(origin, frames, Controls(start=Start(0, 0, 0), loop=True))
        pose = place(self.idle[:1].scaled(self._size / self.idle.size), np.zeros(2), 0.0)
        made = self._watch(pose, frames, Controls(pins=(Pin(0, pose),), loop=True))
        return meet_pins(on_skeleton(made, pose.offsets), [Pin(0, pose), Pin(frames - 1, pose)])

    @property
    def _pose(self) -> Motion:
        return self._loop[:1]

    def _idle_take(self, mark: Motion) -> SetTake:
        loop = place(self._loop, mark.root[0, ::2], float(facing(mark.joints[0])))
        return SetTake("idle_loop", IDLE, replace(loop, beats=()), loop=True)

    def _marked(self, blow: Blow, target: str, turn: float) -> Motion:
        """The idle pose, standing so that the blow lands on `target`."""
        pose = place(self._pose, np.zeros(2), float(yaw_of(-blow.heading[::2])) + turn)
        skin = pose.joints[0, sk.JOINT_NAMES.index(target)] - blow.heading * _FLESH * self._size
        return pose.moved(shift=(blow.point - skin) * (1, 0, 1))

    def _hit_take(self, attack: Motion, hit: Hit, blow: Blow, side: str, weight: str) -> SetTake:
        (text, force, seconds), mark = WEIGHTS[weight], self._marked(blow, hit.target, SIDES[side])
        pins = tuple(Pin(frame, mark) for frame in sorted({hit.frame - self._frames(lead) for lead in _WIND_UP}))
        hit = replace(hit, force=float(np.clip(hit.force * force, *FORCES)))
        x, z = mark.root[0, ::2].tolist()
        start = Start(x, z, float(facing(mark.joints[0])))  # a facing that is set is kept
        home = (Pin(hit.frame + self._frames(seconds + _RETURN), mark),) if text == IDLE else ()
        made = self._react(attack, text, replace(self.controls, start=start, pins=pins + home, hits=(hit,)))
        lead = hit.frame - pins[-1].frame
        made = replace(made[pins[-1].frame :], impacts=(lead,), beats=())
        motion = self._return(made, mark, lead + self._frames(seconds), turned=math.pi)
        return SetTake(f"hit_{side}_{weight}", text, motion, blow.frame - lead)

    def _return(self, take: Motion, mark: Motion, start: int, turned: float = _TURNED) -> Motion:
        """`take`, led back from frame `start` into its first pose, `mark`. A turn of less than `turned` is undone."""
        pins = [Pin(0, mark)]
        if not on_floor(take, -1):
            end, position, yaw = start + self._frames(_RETURN), *_resting(take, mark, start, turned)
            idle = place(self._loop, position, yaw)
            old = concatenate(
                coast(take[: start + 1], 0, (start + end) // 2, _COAST), window(idle, (start - end) // 2, end - start)
            )
            back = self._watch(idle, len(old), Controls(redo=Redo(old, start, end)))
            take = replace(take, rotations=back.rotations[: end + 1], root=back.root[: end + 1])
            pins.append(Pin(end, idle[:1]))
        return meet_pins(on_skeleton(take, mark.offsets), pins)


def _resting(take: Motion, mark: Motion, frame: int, turned: float) -> tuple[Array, float]:
    """The (x, z) place and the facing in which a take that is still reacting on `frame` comes to rest."""
    later = coast(take[: frame + 1], frame, frame + round(_RETURN * take.fps / 2), _COAST)[-1:]
    position, yaw, own = later.root[0, ::2], float(facing(later.joints[0])), float(facing(mark.joints[0]))
    near = rot.length(position - mark.root[0, ::2]) < _SAME_SPOT * take.size
    return mark.root[0, ::2] if near else position, own if math.cos(yaw - own) >= math.cos(turned) else yaw


def _name(text: str, taken: list[str]) -> str:
    stem = "_".join(re.findall(r"[^\W_]+", text.lower()))[:_NAME_LENGTH].rstrip("_") or "take"
    return next(name for name in (stem if n == 1 else f"{stem}_{n}" for n in count(1)) if name not in taken)
