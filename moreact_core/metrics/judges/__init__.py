"""Whether a reaction carries out its kind, judged by geometry alone."""

from moreact_core.metrics.judges import company, fights, gestures, touch
from moreact_core.metrics.judges.contacts import CONTACTS
from moreact_core.metrics.judges.poses import POSES
from moreact_core.metrics.judges.scene import Observation
from moreact_core.motion.motion import Motion

JUDGES = {judge.__name__: judge for group in (fights, touch, gestures, company) for judge in group.JUDGES}
JUDGES |= POSES | CONTACTS


def carried_out(kind: str, actor: Motion, reactor: Motion, cued: bool = True) -> bool | None:
    """None for a kind that has no judge, such as a studio's own."""
    return bool(JUDGES[kind](Observation(actor, reactor, cued))) if kind in JUDGES else None
