"""When each prompt is carried out, where no single window can decide. The network is asked; no word is read."""

from dataclasses import replace

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.conditioning import Conditioning
from moreact_core.generate.runtime import StageRunner
from moreact_core.generate.windows import HISTORY, prompts, trajectory_inputs, windows
from moreact_core.motion.curves import runs
from moreact_core.motion.skeleton import Array

_CUE = 0.55 * ft.PEAK_SCALE  # an expected peak this high is tied to something that the actor does
_CUE_WIDTH = 12  # frames on each side of a cue in which the reaction may peak
_FOLLOW_THROUGH = 24  # frames that a reaction needs after its peak, before the next prompt


def _ranges(known: Conditioning) -> list[tuple[int, int]]:
    return [span for prompt in range(len(known.texts)) for span in runs(known.prompt == prompt)]


def _expected(runner: StageRunner, actor: ft.Actor, known: Conditioning, due: Array, window: slice) -> Array:
    """(T, 2): the mean of PEAK and awaited over all seeds, for a window with no history."""
    context = trajectory_inputs(actor, known, due, window, known.trajectory_groups[window])[0]
    return runner.expected(context, prompts(known, window))[:, ft.TIMING]


def _with_peaks(known: Conditioning, frames: Array, curve: Array) -> Conditioning:
    """With the (T, 1) `curve` of peaks known on `frames`."""
    timing, groups = known.timing.copy(), known.trajectory_groups.copy()
    timing[frames, :1], groups[frames, ft.KNOWN_PEAK] = curve[frames], True
    return replace(known, timing=timing, trajectory_groups=groups)


def schedule_peaks(runner: StageRunner, actor: ft.Actor, known: Conditioning) -> tuple[Conditioning, Array]:
    """The moments of prompts that span windows, and (T,) where a prompt is due inside its window.

    A window that sees no cue cannot know that a later one will, so the whole range is searched for cues first.
    """
    frames = len(known.timing)
    layout, due = [window for window, _ in windows(frames, "trajectory")], np.zeros(frames)
    for start, end in _ranges(known):
        due[start:end] = any(window.start <= start and end <= window.stop for window in layout)
    expected, free = np.zeros(frames), (due == 0) & ~known.trajectory_groups[:, ft.KNOWN_PEAK]
    for window in (window for window in layout if free[window].any()):
        peaks = _expected(runner, actor, known, due, window)[:, 0]
        expected[window] = np.maximum(expected[window], peaks * free[window])
    for start, end in ((start, end) for start, end in _ranges(known) if free[start:end].any()):
        cues = [start + a + int(expected[start + a : start + b].argmax()) for a, b in runs(expected[start:end] > _CUE)]
        told = start + np.flatnonzero(free[start:end])
        if cues:  # the first is answered; the network may answer later ones too, and nothing else
            near = np.zeros(frames, bool)
            for cue in cues[1:]:
                near[max(cue - _CUE_WIDTH, 0) : cue + _CUE_WIDTH + 1] = True
            told = told[~near[told]]
            known = _with_peaks(known, told, ft.peak_curve(frames, cues[:1]))
        else:  # it is carried out at the start
            stop = next((window.stop for window in layout if window.stop > told[0] + 3 * HISTORY), end)
            due[start : min(end, stop)] = 1
    return known, due


def add_skipped_peaks(runner: StageRunner, actor: ft.Actor, known: Conditioning, peaks: Array) -> Conditioning | None:
    """With every moment set, if the (T, 1) `peaks` skip a prompt that has one when alone, or leave it too late."""
    frames, curve, changed = len(peaks), peaks.clip(0, ft.PEAK_SCALE), False
    for start, end in _ranges(known):
        last = end if end == frames else end - min(_FOLLOW_THROUGH, (end - start) // 3)
        if peaks[start:last].max() > _CUE or known.trajectory_groups[start:end, ft.KNOWN_PEAK].any():
            continue
        expected = _expected(runner, actor, known, np.ones(frames), slice(start, min(end, start + ft.WINDOW)))
        if expected[0, 1] > 0.5:
            likeliest = expected[:, 0] if expected[:, 0].max() > _CUE else expected[: last - start, 0]
            curve[start:end], changed = ft.peak_curve(end - start, [likeliest.argmax()]), True
    return _with_peaks(known, np.arange(frames), curve) if changed else None
