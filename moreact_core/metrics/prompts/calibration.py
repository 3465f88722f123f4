"""How the judges of deeds fare on real capture, by what people wrote of it."""

import re
from itertools import islice

import numpy as np

from moreact_core.data.library import Episode, Library
from moreact_core.features.channels import FPS
from moreact_core.metrics.prompts.expectation import is_met
from moreact_core.metrics.prompts.trials import read_table
from moreact_core.motion.motion import Motion

_SECONDS = (2, 12)  # of an episode that is used
_OWN, _OTHERS = 40, 120  # the most episodes of each sort for one judge
_APART = 2.0  # metres to a stand-in for the actor


def _share(pattern: str, episode: Episode) -> float:
    return float(np.mean([bool(re.search(pattern, caption.lower())) for caption in episode.captions]))


def check_judges(library: Library) -> dict[str, dict[str, float]]:
    """How often each accepts episodes that most of their captions call its deed, and those that none does."""
    usable = [e for e in library.episodes if e.captions and _SECONDS[0] <= (e.end - e.start) / FPS <= _SECONDS[1]]
    shuffled = [usable[index] for index in np.random.default_rng(0).permutation(len(usable))]
    motions: dict[Episode, Motion] = {}

    def accepts(deed: str, episode: Episode) -> bool:
        if episode not in motions:
            motions[episode] = library.motion(episode.take, slice(episode.start, episode.end))
        return is_met(deed, motions[episode].moved(shift=(_APART, 0, 0)), motions[episode])

    result = {}
    for deed, pattern in read_table("captions").items():
        own = [accepts(deed, e) for e in islice((e for e in shuffled if _share(pattern, e) >= 0.5), _OWN)]
        other = [accepts(deed, e) for e in islice((e for e in shuffled if not _share(pattern, e)), _OTHERS)]
        if own and other:
            result[deed] = {"episodes": len(own), "own": float(np.mean(own)), "other": float(np.mean(other))}
    return result
