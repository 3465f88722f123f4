"""What the add-on can ask of the worker."""

from collections.abc import Iterator

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.directions import controls_for
from moreact_core.cli.worker.new_rig import new_rig
from moreact_core.cli.worker.pins import fade_in, with_pins
from moreact_core.cli.worker.target import Target
from moreact_core.errors import MoReactError
from moreact_core.generate.controls import Controls
from moreact_core.generate.model import Model, Progress
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.rigs.rig import BoneMap, Rig
from moreact_core.rigs.to_rig import rig_size, to_rig
from moreact_core.wire import Message

_COMPANY = (0.5, 2.0)  # the reactor's height over the actor's, beyond which they are surely in different units
_PATH_POINTS_PER_SECOND = 10
_HELD = 0.03  # metres


def map_bones(request: Message) -> Message:
    """A rig that is refused gets an empty list, for the user to fill in."""
    try:
        return {"bones": Armature(**request["armature"]).bone_map, "notes": []}
    except MoReactError as error:
        return {"bones": {}, "notes": [str(error)]}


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


def _take(motion: Motion, target: Target, actor: Motion | None, order: Message, controls: Controls) -> Message:
    bone_map = target.body.bone_map
    with target.body.blamed():
        posed = to_rig(motion, target.rig, bone_map, actor)
    channels, taken_out = target.channels(posed, motion, order["travel"])
    first, middle = order["frames"][0], len(motion) // 2
    pins = {cue["start"] - first: np.array(cue["pose"]) for cue in order["cues"] if cue["kind"] == "PIN"}
    if pins and order["travel"] != "NONE":
        posed = with_pins(posed, target.body, pins)
        fade_in(channels, target.channels(posed, motion, order["travel"])[0], list(pins), motion.fps)
    limbs = [bone_map[sk.JOINT_NAMES[joint]] for joint in sk.LIMB_JOINTS]
    frames = [*range(0, len(motion) - 1, max(round(motion.fps / _PATH_POINTS_PER_SECOND), 1)), len(motion) - 1]
    return {
        "channels": channels,
        "above": target.above,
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


def react(request: Message, model: Model, progress: Progress) -> Message:
    order, seeds = request["order"], request["seeds"]
    armature = Armature(**request["actor"])
    actor = armature.motion()
    target, size, notes, made = None, 1.0, [], None
    if reactor := request["reactor"]:
        target = Target(**{**reactor, "body": Armature(**reactor["body"])})
        size = rig_size(target.rig, target.body.bone_map, actor.space) / actor.size
    in_scale = _COMPANY[0] <= size <= _COMPANY[1]
    if not in_scale:
        notes.append(
            f"The reactor is {size:.3g} times the actor's height, so they cannot meet; "
            f"scale it by {1 / size:.3g} and generate again."
        )
    controls = controls_for(request, armature, actor, target.body if target else None, size if in_scale else 1.0)

    takes: list[Message] = []
    for seed in seeds:
        motion = model.react(
            actor,
            order["prompt"],
            seed,
            controls,
            order["clean_up"],
            lambda share: progress((len(takes) + share) / len(seeds)),
        )
        if not in_scale:
            motion = motion.scaled(size).moved(shift=motion.root[0] * (1 - size, 0, 1 - size))
        if target is None:
            target, lengths = new_rig(motion)
            made = {"bones": target.bones, "parents": target.parents, "rest": target.rest, "lengths": lengths}
            made |= {"placement": target.basis[0], "scale": motion.size / motion.space.metres_per_unit}
        takes.append(_take(motion, target, actor if in_scale else None, order, controls) | {"seed": seed})
    return {"takes": takes, "new_rig": made, "notes": notes}
