"""Measure how well each control holds, on held-out actors."""

import math
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.features.channels import CHANNELS, FPS
from moreact_core.generate.conditioning import Clock
from moreact_core.generate.controls import Controls, Hold, Pin, Prompt, Redo, Route, Start
from moreact_core.generate.model import Model
from moreact_core.generate.windows import windows
from moreact_core.metrics import physical, timing
from moreact_core.metrics.cases import Case, held_out
from moreact_core.metrics.judges import carried_out
from moreact_core.metrics.quality import FORMAT_VERSION, Tracker
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion

LONGEST_TAKE = 600.0  # seconds
_JOIN = 0.25  # seconds on each side of a join that count as the join
_STORIES = {
    "spar": ("block", "fall", "get_up"),
    "watch": ("wave", "bow", "walk_away"),
    "talk": ("laugh", "sit", "stand_up"),
}
_BEAT = 4.0  # seconds for each prompt of a story
_SHOULDER_TOP = (0.0, 0.07, 0.0)
_REACTORS = 3
SEAM = "worst acceleration at a join, over the recorded worst"


class Reading(NamedTuple):
    measure: str
    value: float
    limit: float | None = None  # the largest value that holds


def _looped(motion: Motion, seconds: float) -> Motion:
    """Played forward and backward in turn."""
    last = len(motion) - 1
    return motion[last - np.abs(np.arange(round(seconds * motion.fps)) % (2 * last) - last)]


class Trials:
    """Each public method tries one control on one case."""

    def __init__(self, data: Prepared, model: Model, cases: list[Case], seed: int, longest: float) -> None:
        self.data, self.model, self.seed, self.longest = data, model, seed, longest
        self.wordings = {case.span.kind: case.plain for case in reversed(cases)}
        self.roughest: dict[str, float] = defaultdict(float)
        for case in cases:
            worst = float(physical.accelerations(case.people(data)[1]).max())
            self.roughest[case.span.kind] = max(self.roughest[case.span.kind], worst)

    def _react(self, case: Case, actor: Motion, other_seed: int = 0, **controls: Any) -> Motion:
        return self.model.react(actor, case.plain, self.seed + case.pair + other_seed, Controls(**controls))

    def _seam(self, motion: Motion, frame: int, *kinds: str) -> Reading:
        width = round(_JOIN * motion.fps)
        worst = physical.accelerations(motion[max(frame - width, 0) : frame + width + 1]).max()
        return Reading(SEAM, worst / max(self.roughest[kind] for kind in kinds), 1)

    def start(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        random = np.random.default_rng([self.seed, case.pair])
        bearing, yaw = random.uniform(-np.pi, np.pi, 2)
        place = actor.root[0, ::2] + random.uniform(1.2, 3) * np.array([np.sin(bearing), np.cos(bearing)])
        made = self._react(case, actor, start=Start(place[0], place[1], yaw))
        yield Reading("place (m)", math.dist(made.root[0, ::2], place), 0.02)
        yield Reading("facing (°)", abs(math.degrees(math.remainder(facing(made.joints[0]) - yaw, math.tau))), 3)
        yield self._seam(made, 0, case.span.kind)

    def path(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        """The recorded partner's path, bent sideways by up to half a metre as a user would bend it."""
        frames, chord = np.arange(len(actor)), rot.unit(real.root[-1, ::2] - real.root[0, ::2])
        aside = chord[::-1] * (1, -1)
        aside *= np.sign((real.root - actor.root)[:, ::2].mean(0) @ aside)
        points = real.root[:, ::2] + 0.5 * np.sin(np.pi * frames / frames[-1])[:, None] ** 2 * aside
        made = self._react(case, actor, route=Route(points, frames))
        yield Reading("mean distance (m)", rot.length(made.root[:, ::2] - points).mean(), 0.05)
        yield Reading("planted ankles' speed (m/s)", physical.planted_speeds(made).mean())
        yield Reading("the recorded partner's (m/s)", physical.planted_speeds(real).mean())

    def pin(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        frame = case.span.peaks[0] if case.span.peaks else len(actor) // 2
        pose = replace(real[frame : frame + 1], offsets=sk.REST_OFFSETS * real.size)
        made = self._react(case, actor, pins=(Pin(frame, pose),), size=real.size / actor.size)
        yield Reading("worst joint (m)", np.linalg.norm(made.joints[frame] - pose.joints[0], axis=-1).max(), 0.02)
        yield self._seam(made, frame, case.span.kind)

    def redo(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        take, start, end = self._react(case, actor), len(actor) // 3, 2 * len(actor) // 3
        made = self._react(case, actor, 1, redo=Redo(take, start, end))
        outside = np.r_[:start, end : len(actor)]
        changes = (np.abs(getattr(made, part) - getattr(take, part))[outside].max() for part in ("rotations", "root"))
        yield Reading("largest change of a key outside", max(changes), 0)
        yield Reading("mean change inside (m)", physical.difference(made[start:end], take[start:end]))
        yield from (self._seam(made, frame, case.span.kind) for frame in (start, end))

    def prompts(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        story = _STORIES[case.span.kind]
        if not set(story) <= set(self.wordings):
            return
        actor, beat = _looped(actor, _BEAT * len(story)), round(_BEAT * actor.fps)
        ranges = tuple(Prompt(n * beat, (n + 1) * beat, self.wordings[kind]) for n, kind in enumerate(story))
        made = self._react(case, actor, prompts=ranges)
        for kind, prompt in zip(story, ranges, strict=True):
            frames = slice(prompt.start, prompt.end)
            yield Reading("not carried out in its range", not carried_out(kind, actor[frames], made[frames], False), 0)
        yield from (self._seam(made, n * beat, *story[n - 1 : n + 1]) for n in range(1, len(story)))

    def react_now(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        """A duck, on the last of several blows, or else at a moment that nothing in the actor suggests."""
        if "duck" in self.wordings and len(case.span.peaks) != 1:
            frame = max(case.span.peaks, default=2 * len(actor) // 3)
            made = self._react(replace(case, plain=self.wordings["duck"]), actor, react_at=(frame,))
            yield Reading("error (s)", min(timing.timing_error("duck", actor, made, [frame]), actor.seconds), 0.2)

    def hold(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        start, end, joint = len(actor) // 2, 3 * len(actor) // 4, sk.SHOULDERS[sk.LEFT]
        made = self._react(case, actor, holds=(Hold("right", sk.JOINT_NAMES[joint], start, end, _SHOULDER_TOP),))
        target = actor.joints[:, joint] + actor.world_rotations[:, joint] @ _SHOULDER_TOP
        miss = rot.length(made.joints[:, sk.WRISTS[sk.RIGHT]] - target)[start:end].max()
        told = set(made.notes) - set(self._react(case, actor).notes)
        yield Reading("said to be out of reach", bool(told))
        if not told:
            yield Reading("worst distance otherwise (m)", miss, 0.03)
        yield from (self._seam(made, frame, case.span.kind, "shoulder") for frame in (start, end))

    def length(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        for seconds in (0.5, self.longest / 60, self.longest / 10, self.longest):
            long, name = _looped(actor, max(seconds, 0.5)), f"{seconds:.3g} s"
            began = time.perf_counter()
            made = self._react(case, long)
            yield Reading(f"{name}: seconds per second", (time.perf_counter() - began) / long.seconds)
            worst = physical.accelerations(made).max() / self.roughest[case.span.kind]
            yield Reading(f"{name}: worst acceleration anywhere, over the recorded worst", worst)
            frames = Clock.of(long, Controls()).frames
            for window, history in (later for stage in CHANNELS for later in windows(frames, stage)[1:]):
                yield self._seam(made, round((window.start + history) * long.fps / FPS), case.span.kind)
            tracemalloc.start()
            self._react(case, long)
            yield Reading(f"{name}: MB of arrays per second", tracemalloc.get_traced_memory()[1] / 1e6 / long.seconds)
            tracemalloc.stop()
        gaps, speeds = (np.array_split(c, 5) for c in (rot.length(made.root - long.root), physical.limb_speeds(made)))
        yield Reading("change of the gap, first fifth to last (m)", abs(gaps[-1].mean() - gaps[0].mean()))
        yield Reading("limb speed, last fifth over first", speeds[-1].mean() / max(speeds[0].mean(), 1e-6))

    def back_and_forth(self, case: Case, actor: Motion, real: Motion) -> Iterator[Reading]:
        reactors: list[Motion] = []
        for number in range(_REACTORS):
            reactors.append(self._react(case, actor, number, avoid=tuple(reactors)))
        shared = np.any([physical.overlaps(a, b) for a, b in combinations(reactors, 2)], axis=0)
        yield Reading("share of frames with two of three reactors overlapping", shared.mean(), 0)
        answer = self._react(case, reactors[0])
        yield Reading(
            "share of frames with a reactor and its own overlapping", physical.overlaps(reactors[0], answer).mean(), 0
        )


_VARIED = ("handshake", "duck", "talk", "dance", "walk_beside", "fall", "wave", "salsa")
# Each control's title, its trial, and the kinds whose actors it is tried on.
_CONTROLS = (
    ("Start place and facing", Trials.start, _VARIED),
    ("Path", Trials.path, ("approach", "walk_away", "follow", "circle", "run_away")),
    ("Pinned poses", Trials.pin, _VARIED),
    ("Redo a range", Trials.redo, _VARIED),
    ("Prompts over time", Trials.prompts, tuple(_STORIES)),
    ("React now", Trials.react_now, ("duck", "dodge", "block", "spar", "watch")),
    ("Hold a contact", Trials.hold, ("shoulder", "talk", "walk_beside")),
    ("Any length", Trials.length, ("talk", "salsa")),
    ("Back and forth", Trials.back_and_forth, ("approach", "follow", "talk", "circle", "spar")),
)


def _row(control: str, readings: list[Reading]) -> dict[str, Any]:
    measure, _, limit = readings[0]
    values = np.array([reading.value for reading in readings], dtype=float)
    row = {"control": control, "measure": measure, "count": len(values), "mean": values.mean(), "worst": values.max()}
    return row if limit is None else row | {"limit": limit, "holds": float((values <= limit).mean())}


def evaluate_controls(
    data: Path,
    model: Model,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    longest: float = LONGEST_TAKE,
    track: Tracker = iter,
) -> dict[str, Any]:
    prepared = Prepared(data)
    trials = Trials(prepared, model, held_out(prepared, split), seed, longest)
    rows = []
    for title, trial, kinds in track(_CONTROLS):
        cases = [case for case in held_out(prepared, split, limit) if case.span.kind in kinds]
        if trial is Trials.length:
            cases = list({case.span.kind: case for case in reversed(cases)}.values())
        readings: dict[str, list[Reading]] = defaultdict(list)
        for case in cases:
            try:
                found = list(trial(trials, case, *case.people(prepared)))
            except MoReactError:
                found = [Reading("refused with a message", 1, 0)]
            for reading in found:
                readings[reading.measure].append(reading)
        rows += [_row(title, listed) for listed in readings.values()]
    if not rows:
        raise MoReactError(f"{data} has none of the kinds that controls are tried on; use `moreact prepare cmu`.")
    return {"format_version": FORMAT_VERSION, "split": split, "seed": seed, "controls": rows}
