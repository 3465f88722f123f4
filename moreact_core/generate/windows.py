"""Sampling each stage over a take of any length, one window after another."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from moreact_core.generate import features as ft
from moreact_core.generate.known import Known
from moreact_core.generate.runtime import StageRunner
from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import envelope, fit, runs, smooth
from moreact_core.motion.skeleton import Array

_HISTORY = 16  # frames of the last window that the next one is given
# Frames at a window's end that are made again, with more of the actor in view. Walking to a mark takes a while.
_LOOK_AHEAD = {"trajectory": 44, "body": 12}
_CUE = 0.55 * ft.PEAK_SCALE  # an expected peak this high is tied to something that the actor does
_CUE_WIDTH = 12  # frames on each side of a cue in which the reaction may peak
_INPAINT_SPREAD = 3.0  # frames
_TRUST_IN_PLACE = 0.03  # against the pace: places correct the drift of summed paces over about this root of frames


def windows(frames: int, stage: str) -> list[tuple[slice, int]]:
    """Equal windows over a take, and how many frames of each are history."""
    overlap = _HISTORY + _LOOK_AHEAD[stage]
    count = max(-(-(frames - overlap) // (ft.WINDOW - overlap)), 1)
    starts = np.linspace(0, frames - overlap, count + 1).round().astype(int).tolist()
    return [(slice(start, end + overlap), _HISTORY if start else 0) for start, end in pairwise(starts)]


def _prompts(known: Known, window: slice) -> tuple[Array, Array]:
    used, which = np.unique(known.prompt[window], return_inverse=True)
    return known.texts[used], np.eye(len(used))[which]


def _inpainter(values: Array, mask: Array) -> Callable[[Array], Array]:
    """Puts in the known values, and carries their correction on into the frames around, so that there is no step."""
    if not mask.any():
        return lambda estimate: estimate
    lags = np.arange(len(mask), dtype=np.float32)
    near = np.exp(-0.5 * ((lags[:, None] - lags) / _INPAINT_SPREAD) ** 2)
    total = np.maximum(near @ mask.astype(np.float32), 1)
    return lambda estimate: np.where(mask, values, estimate + near @ ((values - estimate) * mask) / total)


def _trajectory_inputs(actor: ft.Actor, known: Known, due: Array, window: slice, groups: Array) -> tuple[Array, Array]:
    """A window's context, and its channels as far as they are known."""
    seen = actor[window]
    view = seen.heading[:1]
    values = ft.trajectory_channels(known.track[window], seen, view, known.timing[window])
    hands = ft.around_actor(known.wrists[window], seen, view)
    given = ft.given("trajectory", np.concatenate([values, hands], axis=1), groups)
    return np.concatenate([ft.trajectory_context(seen, view), given, due[window, None]], axis=1), values


def _schedule(runner: StageRunner, actor: ft.Actor, known: Known) -> Array:
    """(T,): where a prompt is due inside its window. The moments of those that span windows go into `known`.

    A window that sees no cue cannot know that a later one will, so the whole range is searched for cues first.
    """
    frames, groups = len(known.timing), known.trajectory_groups
    layout, due = [window for window, _ in windows(frames, "trajectory")], np.zeros(frames)
    ranges = [span for prompt in range(len(known.texts)) for span in runs(known.prompt == prompt)]
    for start, end in ranges:
        due[start:end] = any(window.start <= start and end <= window.stop for window in layout)
    expected, open_ = np.zeros(frames), (due == 0) & ~groups[:, ft.KNOWN_PEAK]
    for window in (window for window in layout if open_[window].any()):
        context = _trajectory_inputs(actor, known, due, window, groups[window])[0]
        peaks = runner.expected(context, *_prompts(known, window))[:, ft.PEAK.start]
        expected[window] = np.maximum(expected[window], peaks * open_[window])
    for start, end in ((start, end) for start, end in ranges if open_[start:end].any()):
        cues = [start + a + int(expected[start + a : start + b].argmax()) for a, b in runs(expected[start:end] > _CUE)]
        if not cues:  # it is carried out at the start
            first = start + int(open_[start:end].argmax()) + 3 * _HISTORY
            due[start : min(end, next((window.stop for window in layout if window.stop > first), end))] = 1
            continue
        # The first cue is answered. The network may answer later ones too, and nothing else.
        told = start + np.flatnonzero(open_[start:end])
        for cue in cues[1:]:
            told = told[np.abs(told - cue) > _CUE_WIDTH]
        known.timing[told, :1], groups[told, ft.KNOWN_PEAK] = ft.peak_curve(frames, cues[:1])[told], True
    return due


def sample_trajectory(
    runner: StageRunner, actor: ft.Actor, known: Known, seed: int, tick: Callable[[], None]
) -> tuple[ft.Track, Array]:
    """The reactor's track and the curve of its peaks."""
    track = replace(known.track, **{name: array.copy() for name, array in vars(known.track).items()})
    known = replace(known, track=track, timing=known.timing.copy(), trajectory_groups=known.trajectory_groups.copy())
    frames, timing, due = len(known.timing), known.timing, _schedule(runner, actor, known)
    for number, (window, history) in enumerate(windows(frames, "trajectory")):
        groups = known.trajectory_groups[window].copy()
        groups[:history, : ft.KNOWN_HANDS.start] = True
        context, values = _trajectory_inputs(actor, known, due, window, groups)
        inpaint = _inpainter(values, groups[:, ft.TRAJECTORY_GROUPS[: ft.TRAJECTORY]])
        made = runner.sample(context, *_prompts(known, window), inpaint, np.random.default_rng([seed, 0, number]))
        # What was asked for stays in place for the next window, since inpainting has put it there.
        track.place[window], track.pace[window], track.heading[window], track.height[window] = ft.track_from_channels(
            made, actor[window], actor.heading[window][:1]
        )
        timing[window] = made[:, ft.PEAK.start :]
        tick()

    # Far from the actor, places are coarse and the pace says more.
    trust = _TRUST_IN_PLACE / (1 + rot.length(track.place - actor.anchor) ** 2 / 4) ** 2
    given = known.trajectory_groups[:, ft.KNOWN_PLACE].astype(np.float32)
    trust = trust + 10 * given * known.trajectory_groups[:, ft.KNOWN_PACE] + 0.3 * envelope(given, 1.5)
    place = fit(track.place, trust, track.pace[:-1] / ft.FPS, np.ones(frames - 1))
    heading = rot.unit(smooth(track.heading, 1.0))
    return ft.Track.through(smooth(place, 0.8), heading, smooth(track.height, 0.8)), timing[:, :1].clip(0)


def sample_body(
    runner: StageRunner,
    actor: ft.Actor,
    track: ft.Track,
    peak: Array,
    known: Known,
    seed: int,
    tick: Callable[[], None],
) -> Array:
    """(T, BODY)."""
    channels = np.zeros((len(peak), ft.BODY), np.float32)
    if known.poses is not None:
        channels = ft.body_channels(known.poses.rotations, known.poses.joints, track, actor)
    held = np.repeat(known.trajectory_groups[:, ft.KNOWN_HANDS], 3, axis=1)
    channels[:, ft.WRIST_REACH] = np.where(held, ft.reach_channels(known.wrists, track), channels[:, ft.WRIST_REACH])
    context = ft.body_context(track, actor, peak)
    for number, (window, history) in enumerate(windows(len(peak), "body")):
        groups, values = known.body_groups[window].copy(), channels[window].copy()
        groups[:history] = True
        mask = np.zeros(values.shape, bool)
        mask[:, : len(ft.BODY_GROUPS)] = groups[:, ft.BODY_GROUPS]
        channels[window] = runner.sample(
            np.concatenate([context[window], ft.given("body", values, groups)], axis=1),
            *_prompts(known, window),
            _inpainter(values, mask),
            np.random.default_rng([seed, 1, number]),
        )
        tick()
    return channels
