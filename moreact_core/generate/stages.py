"""Sampling each stage over a take of any length, one window after another."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.conditioning import Conditioning
from moreact_core.generate.runtime import StageRunner
from moreact_core.generate.timing import add_skipped_peaks
from moreact_core.generate.windows import prompts, trajectory_inputs, windows
from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import ease, envelope, fit, smooth
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.skeleton import Array

_INPAINT_SPREAD = 3.0  # frames
_FASTEST_TURN = 0.45  # radians a frame, as in a salsa spin
_TRUST_IN_POSITION = 0.03  # against the pace: places correct the drift of summed paces over about this root of frames


@dataclass(frozen=True)
class Run:
    seed: int
    tick: Callable[[], None] = lambda: None  # called after each window
    quick: bool = False
    free: bool = False  # the take has no place, pose or other window to meet


def _inpainter(values: Array, mask: Array) -> Callable[[Array], Array]:
    """Puts in the known values, and carries their correction on into the frames around, so that there is no step."""
    if not mask.any():
        return lambda estimate: estimate
    lags = np.arange(len(mask), dtype=np.float32)
    near = np.exp(-0.5 * ((lags[:, None] - lags) / _INPAINT_SPREAD) ** 2)
    total = np.maximum(near @ mask.astype(np.float32), 1)
    return lambda estimate: np.where(mask, values, estimate + near @ ((values - estimate) * mask) / total)


def _trajectory_pass(
    runner: StageRunner, actor: ft.Actor, known: Conditioning, due: Array, run: Run
) -> tuple[ft.Trajectory, Array]:
    trajectory = replace(known.trajectory, **{name: array.copy() for name, array in vars(known.trajectory).items()})
    known = replace(known, trajectory=trajectory, timing=known.timing.copy())
    for number, (window, history) in enumerate(windows(len(due), "trajectory")):
        groups = known.trajectory_groups[window].copy()
        groups[:history, : ft.KNOWN_HANDS.start] = True
        context, values = trajectory_inputs(actor, known, due, window, groups)
        inpaint = _inpainter(values, groups[:, ft.CHANNEL_GROUPS])
        made = runner.sample(
            context, prompts(known, window), inpaint, np.random.default_rng([run.seed, 0, number]), run.quick, run.free
        )
        # What was asked for stays in place for the next window, since inpainting has put it there.
        for name, part in ft.trajectory_from_channels(made, actor[window], actor.heading[window][:1]).items():
            getattr(trajectory, name)[window] = part
        known.timing[window] = made[:, ft.TIMING]
        run.tick()
    return trajectory, known.timing


def eased_headings(headings: Array) -> Array:
    """Unit headings. Between turning left and right, the network passes through none, which would whip a body round."""
    yaw = np.unwrap(yaw_of(smooth(headings, 1.0)))
    whips = ease((np.abs(np.gradient(yaw)) - _FASTEST_TURN) / 0.15)
    yaw += (smooth(yaw, 4.5) - yaw) * envelope(whips, 3.5).clip(0, 1)
    return np.stack([np.sin(yaw), np.cos(yaw)], axis=-1).astype(np.float32)


def sample_trajectory(
    runner: StageRunner, actor: ft.Actor, known: Conditioning, due: Array, run: Run
) -> tuple[ft.Trajectory, Array]:
    """The reactor's trajectory and the curve of its peaks. `known` and `due` are as `schedule_peaks` gives them."""
    frames = len(due)
    trajectory, timing = _trajectory_pass(runner, actor, known, due, run)
    if (
        not run.quick
        and (len(known.texts) > 1 or frames > ft.WINDOW)
        and (again := add_skipped_peaks(runner, actor, known, timing[:, :1]))
    ):
        trajectory, timing = _trajectory_pass(runner, actor, again, due, Run(run.seed, free=run.free))

    # Far from the actor, places are coarse and the pace says more.
    trust = _TRUST_IN_POSITION / (1 + rot.length(trajectory.position - actor.anchor) ** 2 / 4) ** 2
    given = known.trajectory_groups[:, ft.KNOWN_POSITION].astype(np.float32)
    trust = trust + 10 * given * known.trajectory_groups[:, ft.KNOWN_VELOCITY] + 0.3 * envelope(given, 1.5)
    position = fit(trajectory.position, trust, trajectory.velocity[:-1] / ft.FPS, np.ones(frames - 1))
    made = ft.Trajectory.through(
        smooth(position, 0.8), eased_headings(trajectory.heading), smooth(trajectory.height, 0.8)
    )
    return replace(made, tilt=smooth(trajectory.tilt, 0.8)), timing[:, :1].clip(0)


def sample_body(
    runner: StageRunner,
    actor: ft.Actor,
    trajectory: ft.Trajectory,
    peak: Array,
    known: Conditioning,
    run: Run,
) -> Array:
    """(T, BODY)."""
    channels = np.zeros((len(peak), ft.BODY), np.float32)
    if known.poses is not None:
        channels = ft.body_channels(known.poses.rotations, known.poses.joints, trajectory, actor)
    held = np.repeat(known.trajectory_groups[:, ft.KNOWN_HANDS], 3, axis=1)
    channels[:, ft.WRIST_REACH] = np.where(
        held, ft.reach_channels(known.wrists, trajectory), channels[:, ft.WRIST_REACH]
    )
    for number, (window, history) in enumerate(windows(len(peak), "body")):
        groups, values = known.body_groups[window].copy(), channels[window].copy()
        groups[:history] = True
        mask = np.zeros(values.shape, bool)
        mask[:, : len(ft.BODY_GROUPS)] = groups[:, ft.BODY_GROUPS]
        channels[window] = runner.sample(
            ft.body_inputs(trajectory[window], actor[window], peak[window], values, groups),
            prompts(known, window),
            _inpainter(values, mask),
            np.random.default_rng([run.seed, 1, number]),
            run.quick,
            run.free,
        )
        run.tick()
    return channels
