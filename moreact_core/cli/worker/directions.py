"""The add-on's order, in scene frames and world places, as Controls."""

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.errors import MoReactError
from moreact_core.generate.controls import Controls, Example, Hit, Hold, Pin, Prompt, Redo, Route, Start
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import Array
from moreact_core.physics.blows import blow_at
from moreact_core.rigs.rig import lineage
from moreact_core.wire import Message

_AT_JOINT = 0.01  # metres within which a bone's head is the joint itself


def _start(start: Message, space: Space, reactor: Armature | None) -> Start:
    if "pose" in start and reactor:
        pose = reactor.pose(np.array(start["pose"]), space)
        return Start(float(pose.root[0, 0]), float(pose.root[0, 2]), float(facing(pose.joints[0])))
    matrix = np.array(start["matrix"])
    x, _, z = space.to_core(matrix[:3, 3])
    # Blender's characters face -Y. An arrow empty that is laid flat points along its +Z.
    ahead = min((rot.unit(space.axes @ axis) for axis in (-matrix[:3, 1], matrix[:3, 2])), key=lambda way: abs(way[1]))
    return Start(float(x), float(z), float(np.arctan2(ahead[0], ahead[2])))


def _route(route: Message, space: Space, first: int, frames: int) -> Route:
    points = space.to_core(np.array(route["points"]))[:, [0, 2]]
    if not route["pace"]:
        return Route(points)
    when, shares = np.array(route["pace"]).T
    along = np.concatenate([[0], np.cumsum(rot.length(np.diff(points, axis=0)))])
    reached = np.interp(np.arange(frames) + first, when, shares) * along[-1]
    return Route(np.stack([np.interp(reached, along, axis) for axis in points.T], axis=-1), np.arange(frames))


def _spot(cue: Message, frames: slice, actor: Armature, motion: Motion) -> tuple[str, Array]:
    """The joint that carries the cue's bone, and the way from it to the bone's head or the weapon's tip."""
    if cue["bone"] not in actor.bones:
        raise MoReactError(
            f"The {cue['kind'].lower()} names “{cue['bone']}”, which is no body bone of “{actor.name}”; pick another."
        )
    bone = actor.bones.index(cue["bone"])
    joint_of = {actor.bones.index(name): joint for joint, name in actor.bone_map.items()}
    joint = next((joint_of[b] for b in lineage(actor.rig.parents, bone)[::-1] if b in joint_of), "pelvis")
    index = sk.JOINT_NAMES.index(joint)
    places = (actor.poses[frames, bone] @ [*cue.get("tip", (0, 0, 0)), 1])[:, :3]
    way = motion.space.to_core(places) - motion.joints[frames, index]
    return joint, rot.rotate(rot.inverse(motion.world_rotations[frames, index]), way).mean(0)


def _hold(cue: Message, start: int, end: int, actor: Armature, motion: Motion) -> Hold:
    joint, offset = _spot(cue, slice(start, end), actor, motion)
    x, y, z = (offset + cue["offset"]).tolist()
    return Hold(cue["hand"].lower(), joint, start, end, (x, y, z))


def _hit(cue: Message, frame: int, end: int, actor: Armature, motion: Motion) -> Hit:
    if not cue["bone"]:
        fastest = max(sk.WRISTS + sk.ANKLES, key=lambda limb: blow_at(motion, frame, limb).speed)
        return Hit(frame, sk.JOINT_NAMES[fastest], cue["target"], cue["force"])
    limb, offset = _spot(cue, slice(frame, end), actor, motion)
    x, y, z = (offset * (rot.length(offset) > _AT_JOINT)).tolist()
    return Hit(frame, limb, cue["target"], cue["force"], (x, y, z))


def controls_for(
    request: Message, actor: Armature, motion: Motion, reactor: Armature | None, size: float, example: Motion | None
) -> Controls:
    order, space = request["order"], motion.space
    first = order["frames"][0]

    def cues(kind: str) -> list[tuple[Message, int, int]]:
        return [
            (cue, max(cue["start"] - first, 0), min(cue["end"] + 1 - first, len(motion)))
            for cue in order["cues"]
            if cue["kind"] == kind
        ]

    pins, redo = [], None
    if reactor:
        pins = [Pin(frame, reactor.pose(np.array(cue["pose"]), space)) for cue, frame, _ in cues("PIN")]
        if request["redo"]:
            redo = Redo(reactor.motion(space), request["redo"][0] - first, request["redo"][1] + 1 - first)
    return Controls(
        start=_start(order["start"], space, reactor) if order["start"] else None,
        route=_route(order["route"], space, first, len(motion)) if order["route"] else None,
        pins=tuple(pins),
        redo=redo,
        prompts=tuple(Prompt(start, end, cue["text"]) for cue, start, end in cues("PROMPT")),
        react_at=tuple(frame for _, frame, _ in cues("REACT")),
        holds=tuple(_hold(*held, actor, motion) for held in cues("HOLD")),
        avoid=tuple(Armature(**other).motion(space) for other in request["others"]),
        size=size,
        thickness=reactor.thickness if reactor else None,
        clearance=order["clearance"],
        first_frame=first,
        hits=tuple(_hit(*hit, actor, motion) for hit in cues("HIT")),
        loop=order.get("loop", False),
        example=None if example is None else Example(example, order["example"]["looseness"]),
        tempo=order.get("tempo", 1.0),
        strength=order.get("strength", 1.0),
    )
