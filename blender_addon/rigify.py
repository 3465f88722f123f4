"""Rigify's rigs: their body is the ORG- bones, and it is moved through the FK controls."""

import re

import bpy

from moreact_core.wire import OBJECT

_ORIGINAL, _DEFORM = "ORG-", "DEF-"
ROOT = "root"
# These bend the spine on top of its FK controls, and roll the IK feet.
RESTING = ("hips", "chest", *(f"foot_{part}_ik.{side}" for part in ("heel", "spin") for side in "LR"))
# With these values, each control is carried rigidly by the one above it.
_SWITCHES = {"IK_FK": 1, "FK_limb_follow": 0, "neck_follow": 1, "head_follow": 1, "torso_parent": 1}
_SWITCHES |= {"IK_parent": 1, "pole_parent": 1}  # the root


def is_rigify(rig: bpy.types.Object) -> bool:
    """An export keeps the names and the `rig_id`, but not the constraints that make the controls work."""
    working = (bone.constraints for bone in rig.pose.bones if bone.name.startswith(_ORIGINAL))
    return bool(rig.data.get("rig_id")) and ROOT in rig.data.bones and any(working)


def _body_parent(bone: bpy.types.Bone) -> str:
    """The spine's ORG- bones hang from its controls, but their DEF- twins keep the metarig's order."""
    bones = bone.id_data.bones
    twin = bones.get(bone.name.replace(_ORIGINAL, _DEFORM, 1))
    candidates = [bone.parent] if bone.parent else []
    candidates += [*(twin.parent_recursive if twin else []), *bone.parent_recursive]
    names = (re.sub(f"^{_DEFORM}", _ORIGINAL, candidate.name) for candidate in candidates)
    return next((name for name in names if name.startswith(_ORIGINAL) and name in bones and name != bone.name), ROOT)


def body(rig: bpy.types.Object) -> dict[str, str]:
    """Each bone of the body, and its parent."""
    return {ROOT: OBJECT} | {b.name: _body_parent(b) for b in rig.data.bones if b.name.startswith(_ORIGINAL)}


def original_of(bone: bpy.types.Bone) -> str:
    """The body bone that a deforming bone follows."""
    names = (re.sub(f"^{_DEFORM}", _ORIGINAL, each.name) for each in (bone, *bone.parent_recursive))
    return next((name for name in names if name.startswith(_ORIGINAL) and name in bone.id_data.bones), ROOT)


def _suffixed(name: str, suffix: str) -> str:
    stem, dot, rest = name.partition(".")
    return f"{stem}{suffix}{dot}{rest}"


def controls(rig: bpy.types.Object) -> dict[str, str]:
    """Each control, and the body bone that it moves. The IK controls follow too, ready for a switch back to IK."""
    bones, found = rig.data.bones, dict[str, str]()
    originals = [bone for bone in bones if bone.name.startswith(_ORIGINAL)]
    for bone in originals:
        name = bone.name.removeprefix(_ORIGINAL)
        names = [_suffixed(name, "_fk"), name]
        names += [_suffixed(name, "_ik"), _suffixed(name, "_ik_target")]
        found |= {control: bone.name for control in names if control in bones}
    for control in filter(None, map(bones.get, ("neck", "head"))):
        found[control.name] = min(originals, key=lambda bone: _apart(bone, control)).name
    if torso := bones.get("torso"):
        spine = (found[bone.name] for bone in torso.children_recursive if bone.name in found and "_fk" in bone.name)
        found[torso.name] = next(spine, originals[0].name)  # the bone at its pivot
    return found


def poles(rig: bpy.types.Object) -> dict[str, list[str]]:
    """By each limb's upper body bone: what turns its knee or elbow in IK, with and without a pole target.

    The last is the bone above those, which keeps pointing at the hand or foot.
    """
    found = {}
    for bone in rig.data.bones:
        name = bone.name.removeprefix(_ORIGINAL)
        if name != bone.name and _suffixed(name, "_ik_target") in rig.data.bones:
            found[bone.name] = [
                _suffixed(name, "_ik_target"),
                _suffixed(name, "_ik"),
                f"MCH-{_suffixed(name, '_ik_swing')}",
            ]
    return found


def _apart(bone: bpy.types.Bone, control: bpy.types.Bone) -> float:
    """Of several bones that start at one point, the one that also runs the same way is nearest."""
    return 10 * (bone.head_local - control.head_local).length + (bone.tail_local - control.tail_local).length


def switches(rig: bpy.types.Object) -> dict[str, float]:
    """The properties that a take keys, by their paths."""
    return {
        f'{bone.path_from_id()}["{name}"]': value
        for bone in rig.pose.bones
        for name, value in _SWITCHES.items()
        if bone.get(name) is not None
    }
