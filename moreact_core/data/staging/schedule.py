"""How many scenes of each kind a prepared folder gets, made on every core."""

import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from rich.progress import track
from threadpoolctl import threadpool_limits

from moreact_core.data.library import Library, Meeting
from moreact_core.data.prepared import SPLITS, Entry, Packed, pack
from moreact_core.data.staging import real
from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.floor import Unusable, direction, turn
from moreact_core.data.staging.kinds import KINDS, ON_THE_WAY
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.scenes import after_a_hold, beats, story
from moreact_core.data.staging.styles import random_body

_CORE = 2.5  # how much more a real pair counts if its kind is also staged, and so must hold its own
_REAL_SHARE = 0.26  # of the training pairs, made by varying real ones
_HAND_KEYED = 0.18
_ASTRAY = 0.35  # of the real pairs' variations


@dataclass(frozen=True)
class _Order:
    library: Path
    seed: int
    split: str
    number: int
    kind: str = ""  # of a staged scene
    meeting: int = -1  # or a real pair, which number 0 leaves unvaried


@cache
def _sources(path: Path) -> tuple[list[Meeting], dict[str, ClipPool]]:
    threadpool_limits(1)
    library = Library.load(path)
    return [real.repaired(meeting) for meeting in library.meetings], {
        split: ClipPool(library, split) for split in SPLITS
    }


def _direct(d: SceneBuilder, kind: str) -> str:
    """Now and then, set what a user might: a path, or a start anywhere and facing any way."""
    if kind in ON_THE_WAY and d.chance(0.4 if kind == "watch" else 0.15):
        d.routed = True
        return "route"
    if d.chance(0.14):
        place = d.between(0.9, 3.5) * turn(d.spread(0.7) if d.chance(0.6) else d.between(-np.pi, np.pi))
        d.start = (place, -direction(place) * turn(d.spread(0.5) if d.chance(0.6) else d.between(-np.pi, np.pi)))
        return "start"
    return ""


def _make(order: _Order) -> tuple[Entry, Packed] | None:
    meetings, pools = _sources(order.library)
    name = f"{order.kind or meetings[order.meeting].name}-{order.split}-{order.number}"
    rng = np.random.default_rng([order.seed, zlib.crc32(name.encode())])
    body = random_body(meetings[0].actor.offsets, rng)
    d = SceneBuilder(rng, pools[order.split], pools["train"], body, keyed=rng.random() < _HAND_KEYED)
    if order.kind:
        given = _direct(d, order.kind) if order.split == "train" else ""
        try:
            actor, reactor, spans, cued = story(d, order.kind, beats(d, order.kind) if order.split == "train" else 1)
        except Unusable:
            return None
        if order.split == "train" and cued and spans[0].peaks and not given and d.chance(0.12):
            actor, reactor, spans = after_a_hold(d, actor, reactor, spans)
        return Entry(name, order.split, spans, staged=True, cued=cued, given=given), pack(actor, reactor)
    meeting = meetings[order.meeting]
    if not order.number:
        return Entry(meeting.name, order.split, meeting.spans), pack(meeting.actor, meeting.reactor)
    actor, reactor, spans = real.varied(d, meeting)
    if routed := d.chance(_ASTRAY):
        reactor = real.astray(d, reactor, actor)
    if d.chance(0.3):
        actor, reactor, spans = after_a_hold(d, actor, reactor, spans)
    return Entry(name, order.split, spans, given="route" * routed), pack(actor, reactor)


def _orders(path: Path, pairs: int, held_out: int, seed: int) -> Iterator[_Order]:
    meetings = Library.load(path).meetings
    # A long take gets more variations, and a kind with many takes fewer for each, but neither in proportion.
    takes = Counter(meeting.spans[0].kind for meeting in meetings if meeting.split == "train")
    weights = [(m.split == "train") * len(m.actor) ** 0.35 / (takes[m.spans[0].kind] or 1) ** 0.25 for m in meetings]
    weights = [weight * (_CORE if m.spans[0].kind in KINDS else 1) for m, weight in zip(meetings, weights, strict=True)]
    for index, (meeting, weight) in enumerate(zip(meetings, weights, strict=True)):
        for number in range(max(round(pairs * _REAL_SHARE * weight / sum(weights)), 1)):
            yield _Order(path, seed, meeting.split, number, meeting=index)
    total = sum(share for _, share in KINDS.values())
    for kind, (_, share) in KINDS.items():
        counts = {"train": round(pairs * (1 - _REAL_SHARE) * share / total), "val": held_out, "test": held_out}
        yield from (_Order(path, seed, split, number, kind) for split in SPLITS for number in range(counts[split]))


def stage_pairs(library: Path, pairs: int, held_out: int, seed: int, jobs: int | None) -> list[tuple[Entry, Packed]]:
    """About `pairs` training pairs, and `held_out` of each kind for validation and for testing."""
    orders = list(_orders(library, pairs, held_out, seed))
    with ProcessPoolExecutor(jobs) as pool:
        made = track(pool.map(_make, orders, chunksize=16), "Staging", total=len(orders))
        return [pair for pair in made if pair]
