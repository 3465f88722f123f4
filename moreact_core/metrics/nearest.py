"""The baseline that is told the true kind, and copies the partner of the training actor that moves most alike."""

import numpy as np

from moreact_core.data.prepared import Prepared
from moreact_core.metrics.judges.scene import on_floor
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion

_LONGEST_CLIPS, _OTHER_CLIPS = 20, 200  # searched of a kind
_COMPARED_FRAMES, _STRIDE = 24, 2


class NearestClip:
    def __init__(self, data: Prepared, kind: str, staged: bool) -> None:
        """Searches clips that are `staged` or real as the query is, where there are any."""
        undirected = [i for i in data.split("train") if not data.entries[i].given]
        spans = [(i, span) for i in undirected for span in data.entries[i].spans if span.kind == kind]
        spans = [(i, span) for i, span in spans if data.entries[i].staged == staged] or spans
        spans.sort(key=lambda found: found[1].start - found[1].end)
        others = spans[_LONGEST_CLIPS :: len(spans) // _OTHER_CLIPS + 1]
        self.clips = [
            [person[span.start : span.end] for person in data.pair(i)] for i, span in spans[:_LONGEST_CLIPS] + others
        ]

    def react(self, actor: Motion) -> Motion:
        """Every window of every clip is turned and shifted onto the actor. A short clip holds its end poses."""
        compared = np.linspace(0, len(actor) - 1, _COMPARED_FRAMES).astype(int)
        target = actor.joints[compared][:, sk.LIMB_JOINTS].reshape(-1, 3)
        centre, found = on_floor(target).mean(), []
        for source, partner in self.clips:
            spare = len(source) - len(actor)
            starts = np.arange(min(spare, 0), max(spare, 0) + 1, _STRIDE)
            frames = np.clip(starts[:, None] + compared, 0, len(source) - 1)
            points = source.joints[:, sk.LIMB_JOINTS][frames].reshape(len(starts), -1, 3)
            places = on_floor(points)
            centres = places.mean(1, keepdims=True)
            yaws = np.angle(((on_floor(target) - centre) * (places - centres).conj()).sum(1, keepdims=True))
            misses = (places - centres) * np.exp(1j * yaws) + centre - on_floor(target)
            costs = (np.abs(misses) ** 2 + (points[..., 1] - target[:, 1]) ** 2).mean(1)
            best = costs.argmin()
            found.append((costs[best], partner, starts[best], yaws[best, 0], centres[best, 0]))
        _, partner, start, yaw, middle = min(found, key=lambda match: match[0])
        shift = centre - middle * np.exp(1j * yaw)
        window = partner[np.clip(start + np.arange(len(actor)), 0, len(partner) - 1)]
        return window.moved(yaw, (shift.imag, 0, shift.real))
