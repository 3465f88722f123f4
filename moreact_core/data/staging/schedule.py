"""How many scenes of each kind a prepared folder gets, made on every core."""

import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from rich.progress import track
from threadpoolctl import threadpool_limits

from moreact_core.data.library import Episode, Library, Meeting
from moreact_core.data.prepared import SPLITS, Entry, Packed, Span, pack
from moreact_core.data.staging import real
from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.contacts import ENDINGS
from moreact_core.data.staging.floor import Unusable, direction, turn
from moreact_core.data.staging.kinds import KINDS, ON_THE_WAY, SELECTIVE
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.scenes import after_a_hold, beats, story
from moreact_core.data.staging.scenes import given as must_be_given
from moreact_core.data.staging.solo import Staged, followed_by, solo_scene
from moreact_core.data.staging.styles import random_body
from moreact_core.data.staging.variations import measured, restyled
from moreact_core.features.channels import FPS
from moreact_core.motion.skeleton import Array

_CORE = 2.5  # how much more a real pair counts if its kind is also staged, and so must hold its own
# Shares of the training pairs.
_REAL_SHARE, _SOLO_SHARE = 0.14, 0.42
_HAND_KEYED = 0.18
_ASTRAY = 0.35  # of the real pairs' variations
_ONE_MORE_BEAT = 0.14  # of the staged and solo pairs, which go on into a solo take
_BRIEF = 7 * FPS  # frames: the longest episode that serves as a further beat
_TRIES = 4


@dataclass(frozen=True)
class _Order:
    library: Path
    seed: int
    split: str
    number: int
    kind: str = ""  # of a staged scene
    meeting: int = -1  # or a real pair, which number 0 leaves unvaried
    episode: int = -1  # or a solo take
    then: int = -1  # the episode that follows, if any


@cache
def _sources(path: Path) -> tuple[Library, list[Meeting], dict[str, ClipPool]]:
    threadpool_limits(1)
    library = Library.load(path)
    pools = {split: ClipPool(library, split) for split in SPLITS}
    return library, [real.repaired(meeting) for meeting in library.meetings], pools


def _direct(d: SceneBuilder, kind: str) -> str:
    """Now and then, set what a user might: which blows to answer, a path, or a start anywhere and facing any way."""
    if kind in SELECTIVE and d.chance(0.2):
        d.selective = True
        return "peaks"
    if kind in ON_THE_WAY and d.chance(0.4 if kind == "watch" else 0.15):
        d.routed = True
        return "route"
    if d.chance(0.14):
        place = d.between(0.9, 3.5) * turn(d.spread(0.7) if d.chance(0.6) else d.between(-np.pi, np.pi))
        d.start = (place, -direction(place) * turn(d.spread(0.5) if d.chance(0.6) else d.between(-np.pi, np.pi)))
        return "start"
    return ""


def _real(d: SceneBuilder, meeting: Meeting) -> tuple[Staged, str]:
    actor, reactor, spans = real.varied(d, meeting)
    if routed := d.chance(_ASTRAY):
        reactor = real.astray(d, reactor, actor)
    return after_a_hold(d, actor, reactor, spans) if d.chance(0.3) else (actor, reactor, spans), "route" * routed


def _kind(d: SceneBuilder, kind: str, training: bool) -> tuple[Staged, str, bool]:
    given = _direct(d, kind) if training else ""
    actor, reactor, spans, cued = story(d, kind, beats(d, kind) if training else 1)
    given = given or must_be_given(actor, reactor, spans)
    if training and cued and spans[0].peaks and not given and d.chance(0.12):
        actor, reactor, spans = after_a_hold(d, actor, reactor, spans)
    return restyled(d, actor, reactor, spans) if training else (actor, reactor, spans), given, cued


def _solo(d: SceneBuilder, library: Library, episode: Episode) -> tuple[Staged, str]:
    for _ in range(_TRIES):
        with suppress(Unusable):
            return solo_scene(d, library, episode)
    raise Unusable


def _make(order: _Order) -> tuple[Entry, Packed] | None:
    library, meetings, pools = _sources(order.library)
    source = order.kind or (meetings[order.meeting].name if order.meeting >= 0 else f"solo{order.episode}")
    name = f"{source}-{order.split}-{order.number}"
    rng = np.random.default_rng([order.seed, zlib.crc32(name.encode())])
    body = random_body(meetings[0].actor.offsets, rng)
    d = SceneBuilder(rng, pools[order.split], pools["train"], body, keyed=rng.random() < _HAND_KEYED)
    try:
        if order.kind:
            scene, given, cued = _kind(d, order.kind, order.split == "train")
        elif order.episode >= 0:
            (scene, given), cued = _solo(d, library, library.episodes[order.episode]), False
        elif order.number:
            (scene, given), cued = _real(d, meetings[order.meeting]), True
        else:
            meeting = meetings[order.meeting]
            name, scene, given, cued = meeting.name, (meeting.actor, meeting.reactor, meeting.spans), "", True
    except Unusable:
        return None
    if order.then >= 0 and len(scene[2]) < 3 and given != "route" and scene[2][-1].kind not in ENDINGS:
        with suppress(Unusable):
            scene = followed_by(replace(d, start=None), scene, library, library.episodes[order.then])
    actor, reactor, spans = scene
    listed: tuple[Span, ...] = tuple(measured(span, actor, reactor) for span in spans)
    return Entry(name, order.split, listed, order.meeting < 0, cued, given), pack(actor, reactor)


def _orders(path: Path, rarity: Array, pairs: int, held_out: int, seed: int) -> Iterator[_Order]:
    library, rng = _sources(path)[0], np.random.default_rng(seed)
    meetings, splits = library.meetings, [library.split(episode.take) for episode in library.episodes]
    lengths = np.array([episode.end - episode.start for episode in library.episodes])
    odds = rarity * lengths**0.3 * [split == "train" for split in splits]
    brief, solo_share = np.cumsum(odds * (lengths <= _BRIEF)), _SOLO_SHARE * odds.any()

    def then(split: str) -> int:
        follows = split == "train" and brief.any() and rng.random() < _ONE_MORE_BEAT
        return int(brief.searchsorted(rng.random() * brief[-1])) if follows else -1

    # A long take gets more variations, and a kind with many takes fewer for each, but neither in proportion.
    takes = Counter(meeting.spans[0].kind for meeting in meetings if meeting.split == "train")
    weights = [(m.split == "train") * len(m.actor) ** 0.35 / (takes[m.spans[0].kind] or 1) ** 0.25 for m in meetings]
    weights = [weight * (_CORE if m.spans[0].kind in KINDS else 1) for m, weight in zip(meetings, weights, strict=True)]
    for index, (meeting, weight) in enumerate(zip(meetings, weights, strict=True)):
        for number in range(max(round(pairs * _REAL_SHARE * weight / sum(weights)), 1)):
            yield _Order(path, seed, meeting.split, number, meeting=index)
    total = sum(share for _, share in KINDS.values())
    for kind, (_, share) in KINDS.items():
        counts = dict.fromkeys(SPLITS, held_out) | {
            "train": round(pairs * (1 - _REAL_SHARE - solo_share) * share / total)
        }
        for split in SPLITS:
            yield from (_Order(path, seed, split, n, kind, then=then(split)) for n in range(counts[split]))
    for index, (episode, split) in enumerate(zip(library.episodes, splits, strict=True)):
        count = int(pairs * solo_share * odds[index] / odds.sum() + rng.random())
        count = count if split == "train" else int(held_out > 0 and bool(episode.captions))
        yield from (_Order(path, seed, split, number, episode=index, then=then(split)) for number in range(count))


def stage_pairs(
    library: Path, rarity: Array, pairs: int, held_out: int, seed: int, jobs: int | None
) -> list[tuple[Entry, Packed]]:
    """About `pairs` training pairs, and `held_out` of each kind for validation and for testing.

    Each of the library's episodes is staged in proportion to its `rarity`, or once if it is held out.
    """
    with threadpool_limits():
        orders = list(_orders(library, rarity, pairs, held_out, seed))
        with ProcessPoolExecutor(jobs) as pool:
            made = track(pool.map(_make, orders, chunksize=32), "Staging", total=len(orders))
            staged = [pair for pair in made if pair]
    _sources.cache_clear()
    return staged
