"""The held-out prompts, each with an actor and what it should bring about."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from typing import Any

from moreact_core.data.captions import HELD_OUT
from moreact_core.data.library import Library
from moreact_core.data.staging.splice import held
from moreact_core.errors import MoReactError
from moreact_core.features.channels import FPS
from moreact_core.motion.motion import Motion

SECONDS = 8  # of every take; a shorter actor holds its last pose


@dataclass(frozen=True)
class Trial:
    group: str
    texts: tuple[str, ...]  # one prompt, or a weaker and a stronger
    expectation: str  # of the last text
    measure: str  # that the stronger should make more of
    take: str
    actor: Motion


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((files("moreact_core.metrics.prompts") / f"{name}.toml").read_text(encoding="utf-8"))


def _actor(library: Library, take: str, second: float) -> Motion:
    paired = {meeting.name: meeting.reactor for meeting in library.meetings}
    if take not in library.takes and take not in paired:
        raise MoReactError(f"The packed folder lacks take {take}, which is one of the actors; pack all of CMU's takes.")
    motion = (paired.get(take) or library.motion(take))[round(second * FPS) :][: SECONDS * FPS]
    return held(motion, 0, SECONDS * FPS - len(motion))


def trials(library: Library, split: str) -> list[Trial]:
    """Prompts take the actors of their sort in turn."""
    if split not in HELD_OUT:
        raise MoReactError(f"There is no held-out split {split!r}; use {' or '.join(HELD_OUT)}.")
    table, listed = read_table(split), []
    actors = {
        sort: cycle([(take, _actor(library, take, at)) for take, at in rows])
        for sort, rows in table.pop("actors").items()
    }
    for group, sorts in table.items():
        for sort, rows in sorts.items():
            for texts, wanted in rows.items():
                expectation, _, measure = wanted.partition(" by ")
                listed.append(Trial(group, tuple(texts.split(" / ")), expectation, measure, *next(actors[sort])))
    return listed
