"""What a prompt should bring about, written in the names of `judges.deeds`.

`limp away` asks for both, `nod > run` for one and then the other, `clap & backward` for both at once, `wave:left` for
that side and not the other, and `!duck` for no duck.
"""

from moreact_core.metrics.judges.deeds import DEEDS, SIDED
from moreact_core.metrics.judges.scene import Observation
from moreact_core.motion.motion import Motion

_STEP = 0.25  # seconds between the moments at which a deed is looked for
_TOGETHER = 1.5  # seconds within which deeds count as done at once


def _does(name: str, actor: Motion, reactor: Motion) -> bool:
    if name.startswith("!"):
        return not _does(name[1:], actor, reactor)
    name, _, side = name.partition(":")
    if name in DEEDS:
        return bool(DEEDS[name](Observation(actor, reactor)))
    scenes = Observation(actor, reactor), Observation(actor.mirrored(), reactor.mirrored())
    left, right = (bool(SIDED[name](scene)) for scene in scenes)
    return {"": left or right, "left": left and not right, "right": right and not left}[side]


def _all(names: str, actor: Motion, reactor: Motion, frames: slice = slice(None)) -> bool:
    actor, reactor = actor[frames], reactor[frames]
    return all(_does(name, actor, reactor) for name in names.split())


def _done_by(names: str, actor: Motion, reactor: Motion, start: int, step: int) -> int | None:
    """The first frame by which they have been done since `start`."""
    ends = [*range(start + 2 * step, len(actor), step), len(actor)]
    return next((end for end in ends if _all(names, actor, reactor, slice(start, end))), None)


def _in_order(parts: list[str], actor: Motion, reactor: Motion, step: int) -> bool:
    """Each is done after the one before has been, and not already before it."""
    start = 0
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        end = _done_by(part, actor, reactor, start, step)
        if end is None or (following and _all(following, actor, reactor, slice(start, end - step))):
            return False
        start = end - step
    return True


def is_met(expectation: str, actor: Motion, reactor: Motion) -> bool:
    step = max(round(_STEP * actor.fps), 1)
    if ">" in expectation:
        return _in_order(expectation.split(">"), actor, reactor, step)
    if "&" in expectation:
        names, width = expectation.replace("&", " "), round(_TOGETHER * actor.fps)
        starts = range(0, max(len(actor) - width, 0) + 1, step)
        return any(_all(names, actor, reactor, slice(start, start + width)) for start in starts)
    return _all(expectation, actor, reactor)
