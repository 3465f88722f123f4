"""A generated motion as the channels that the add-on keys, and what it is told about them."""

from collections.abc import Iterator

import numpy as np

from moreact_core.cli.worker.ends import with_matching_ends
from moreact_core.cli.worker.pins import fade_in, with_pins
from moreact_core.cli.worker.target import Target
from moreact_core.generate.controls import Controls
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.rigs.rig import BoneMap, Rig
from moreact_core.rigs.to_rig import rig_size, to_rig
from moreact_core.wire import Message

_PATH_POINTS_PER_SECOND = 10
_HELD = 0.03  # metres


def _short_arms(motion: Motion, posed: Rig, bone_map: BoneMap, controls: Controls) -> Iterator[str]:
    for hold in controls.holds:
        joint, frames = f"{hold.hand}_wrist", slice(hold.start, hold.end)
        wrist = motion.space.to_core(posed.heads[frames, posed.names.index(bone_map[joint])])
        gaps = np.linalg.norm(wrist - motion.joints[frames, sk.JOINT_NAMES.index(joint)], axis=-1)
        if gaps.max() > _HELD * motion.size:
            yield (
                f"On this rig the {hold.hand} hand is {gaps.max():.2f} m short of its hold on frame "
                f"{controls.first_frame + hold.start + gaps.argmax()}; move the start or the path nearer."
            )


def keyed(motion: Motion, target: Target, actor: Motion | None, order: Message, controls: Controls) -> Message:
    bone_map = target.body.bone_map
    with target.body.blamed():
        posed = to_rig(motion, target.rig, bone_map, actor, target.skinned)
    channels, taken_out = target.channels(posed, motion, order["travel"])
    first, middle = order["frames"][0], len(motion) // 2
    if order.get("loop") or order.get("set"):
        posed = with_matching_ends(posed, motion, target, None if order.get("set") else actor)
        fade_in(channels, target.channels(posed, motion, order["travel"])[0], [0, len(motion) - 1], motion.fps)
    pins = {cue["start"] - first: np.array(cue["pose"]) for cue in order["cues"] if cue["kind"] == "PIN"}
    if pins and order["travel"] != "NONE":
        posed = with_pins(posed, target.body, pins)
        fade_in(channels, target.channels(posed, motion, order["travel"])[0], list(pins), motion.fps)
    limbs = [bone for joint in sk.LIMB_JOINTS if (bone := bone_map[sk.JOINT_NAMES[joint]]) in target.bones]
    frames = [*range(0, len(motion) - 1, max(round(motion.fps / _PATH_POINTS_PER_SECOND), 1)), len(motion) - 1]
    return {
        "channels": channels,
        "above": target.above,
        "ground": motion.space.floor - target.level,
        "beats": [
            {"start": first + beat.start, "end": first + beat.end - 1, "text": beat.text} for beat in motion.beats
        ],
        "impacts": [first + frame for frame in motion.impacts],
        "notes": [*motion.notes, *_short_arms(motion, posed, bone_map, controls)],
        "height": rig_size(target.rig, bone_map, motion.space) * sk.REST_HEIGHT / motion.space.metres_per_unit,
        "path": {
            "frames": [first + frame for frame in frames],
            "points": motion.space.from_core(motion.root[frames] * (1, 0, 1)).round(4).tolist(),
        },
        "expected": {
            "frame": first + middle,
            "bones": limbs,
            "heads": posed.heads[middle, [posed.names.index(bone) for bone in limbs]] + taken_out[middle],
        },
    }
