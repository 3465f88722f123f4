"""Sampling each stage over a take of any length, one window after another."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from moreact_core.generate import features as ft
from moreact_core.generate.known import Known
from moreact_core.generate.runtime import StageRunner
from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import envelope, fit, runs, smooth
from moreact_core.motion.skeleton import Array

_HISTORY = 16  # frames of the last window that the next one is given
_LOOK_AHEAD = 12  # frames at a window's end that are made again, with more of the actor in view
_INPAINT_SPREAD = 3.0  # frames
_TRUST_IN_PLACE = 0.03  # against the pace: places correct the drift of summed paces over about this root of frames


def windows(frames: int) -> Iterator[tuple[slice, int]]:
    """Equal windows over a take, and how many frames of each are history."""
    overlap = _HISTORY + _LOOK_AHEAD
    count = max(-(-(frames - overlap) // (ft.WINDOW - overlap)), 1)
    starts = np.linspace(0, frames - overlap, count + 1).round().astype(int).tolist()
    for number in range(count):
        yield slice(starts[number], starts[number + 1] + overlap), _HISTORY if number else 0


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


def _trajectory_pass(
    runner: StageRunner, actor: ft.Actor, known: Known, due: Array, seed: int, tick: Callable[[], None]
) -> tuple[ft.Track, Array]:
    track = replace(known.track, **{name: array.copy() for name, array in vars(known.track).items()})
    timing = known.timing.copy()
    for number, (window, history) in enumerate(windows(len(timing))):
        seen, groups = actor[window], known.trajectory_groups[window].copy()
        groups[:history, : ft.KNOWN_HANDS.start] = True
        view = seen.heading[:1]
        values = ft.trajectory_channels(track[window], seen, view, timing[window])
        hands = ft.around_actor(known.wrists[window], seen, view)
        given = ft.given("trajectory", np.concatenate([values, hands], axis=1), groups)
        context = np.concatenate([ft.trajectory_context(seen, view), given, due[window, None]], axis=1)
        inpaint = _inpainter(values, groups[:, ft.TRAJECTORY_GROUPS[: ft.TRAJECTORY]])
        made = runner.sample(context, *_prompts(known, window), inpaint, np.random.default_rng([seed, 0, number]))
        # What was asked for stays in place for the next window, since inpainting has put it there.
        track.place[window], track.pace[window], track.heading[window], track.height[window] = ft.track_from_channels(
            made, seen, view
        )
        timing[window] = made[:, ft.PEAK.start :]
        tick()
    return track, timing


def sample_trajectory(
    runner: StageRunner, actor: ft.Actor, known: Known, seed: int, tick: Callable[[], None]
) -> tuple[ft.Track, Array]:
    """The reactor's track and the curve of its peaks."""
    frames = len(known.timing)
    ranges = [span for prompt in range(len(known.texts)) for span in runs(known.prompt == prompt)]
    layout = [window for window, _ in windows(frames)]
    # A prompt that lies in one window must be carried out there. A longer one may wait for the actor's cue.
    due = np.zeros(frames)
    for start, end in ranges:
        due[start:end] = any(window.start <= start and end <= window.stop for window in layout)
    track, timing = _trajectory_pass(runner, actor, known, due, seed, tick)
    # If the cue never came, it is carried out at the start after all.
    unanswered = [(a, b) for a, b in ranges if not due[a] and timing[a:b, 0].max() < 1 and timing[b - 1, 1] > 0.5]
    for start, end in unanswered:
        due[
            start : min(
                end,
                next(window.stop for window in layout if window.stop > start + 3 * _HISTORY or window.stop == frames),
            )
        ] = 1
    if unanswered:
        track, timing = _trajectory_pass(runner, actor, known, due, seed, lambda: None)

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
    for number, (window, history) in enumerate(windows(len(peak))):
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
