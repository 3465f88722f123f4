"""The held-out pairs of a prepared folder, each with the prompts to try on it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from moreact_core.data import solo_captions
from moreact_core.data.captions import HELD_OUT, reworded
from moreact_core.data.prepared import Prepared, Span
from moreact_core.errors import MoReactError
from moreact_core.motion.motion import Motion

LONGEST, SHORTEST = 12.0, 1.0  # seconds: a longer span is cut into equal parts, and a shorter one is left out


@dataclass(frozen=True)
class Case:
    pair: int
    span: Span  # its peaks count from its own start
    staged: bool
    cued: bool
    plain: str
    reworded: str | None

    def people(self, data: Prepared) -> tuple[Motion, Motion]:
        actor, reactor = data.pair(self.pair)
        return actor[self.span.start : self.span.end], reactor[self.span.start : self.span.end]


def _parts(span: Span, fps: float) -> list[Span]:
    edges = np.linspace(span.start, span.end, int(np.ceil((span.end - span.start) / fps / LONGEST)) + 1).astype(int)
    return [
        Span(start, end, span.label, tuple(peak - start for peak in span.peaks if start <= peak < end))
        for start, end in zip(edges.tolist(), edges[1:].tolist(), strict=False)
        if end - start >= SHORTEST * fps
    ]


def held_out(data: Prepared, split: str, limit: int | None = None) -> list[Case]:
    """At most `limit` real and `limit` staged cases of each kind. A kind's cases take its wordings in turn."""
    if split not in HELD_OUT:
        raise MoReactError(f"There is no held-out split {split!r}; use {' or '.join(HELD_OUT)}.")
    table, free, cases = data.captions.get(split, {}), reworded(), []
    counts: Counter[tuple[str, bool]] = Counter()
    for index in data.split(split):
        entry = data.entries[index]
        if (entry.staged and len(entry.spans) > 1) or entry.spans[0].kind == solo_captions.KIND:
            continue
        for span in (part for whole in entry.spans for part in _parts(whole, data.fps)):
            number, wordings = counts[span.kind, entry.staged], table.get(span.label, [])
            wordings = [text for text in wordings if text not in table.get(span.kind, ())] or wordings
            plain, other = ([text for text in wordings if (text in free) == style] for style in (False, True))
            if plain and (limit is None or number < limit):
                counts[span.kind, entry.staged] += 1
                prompts = plain[number % len(plain)], other[number % len(other)] if other else None
                cases.append(Case(index, span, entry.staged, entry.cued, *prompts))
    if not cases:
        raise MoReactError(
            f"{data.folder} has no captioned {split} pair; choose another --split, or prepare more takes."
        )
    return sorted(cases, key=lambda case: (case.span.kind, case.staged))
