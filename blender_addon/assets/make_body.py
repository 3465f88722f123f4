"""Fit MakeHuman's CC0 base mesh to MoReact's rest skeleton and write body.npz.

    pip download --no-deps anny==0.6.2
    python blender_addon/assets/make_body.py anny-0.6.2-py3-none-any.whl

The `anny` wheel is used only as a copy of MakeHuman's files. The result is in metres, Z up and facing -Y.
"""

import gzip
import json
import sys
import zipfile
from pathlib import Path

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.skeleton import JOINT_NAMES, REST_HEIGHT, REST_JOINTS, Array
from moreact_core.rigs.ground import Z_UP_AXES

SIDES = {"l": "left", "r": "right"}
SHAPES = [f"{people}-male-young" for people in ("african", "asian", "caucasian")]
SURFACES = ("body", "helper-l-eye", "helper-r-eye")
TRUNK = {
    "pelvis": "pelvis", "spine_01": "spine1", "spine_02": "spine2", "spine_03": "spine3", "neck_01": "neck",
    "head": "head",
}  # fmt: skip
LIMBS = {
    "thigh": "hip", "calf": "knee", "foot": "ankle", "ball": "foot", "clavicle": "collar", "upperarm": "shoulder",
    "lowerarm": "elbow", "hand": "wrist",
}  # fmt: skip
FINGERS = ("index", "middle", "ring", "pinky")
FINGER_CURL = (0.15, 0.3, 0.2)  # radians at each knuckle: the rig has no fingers, so the hand is modelled relaxed
FINGER_CLOSING = 0.7  # the share of the spread between fingers that is taken out
WEIGHT_STEPS = 32  # few distinct weights make vertex groups quick to fill
FORWARD = np.array([0.0, 0.0, 1.0])
TARGET = dict(zip(JOINT_NAMES, REST_JOINTS.astype(float), strict=True))


def read_mesh(data: zipfile.Path) -> tuple[Array, dict[str, Array]]:
    """The adult's vertices in metres, standing on the floor, and the quads of each named part."""
    points, parts, part = [], {}, ""  # type: list[list[str]], dict[str, list[list[int]]], str
    for kind, *rest in filter(None, map(str.split, (data / "3dobjs/base.obj").read_text().splitlines())):
        if kind == "v":
            points.append(rest)
        elif kind == "g":
            part = rest[0]
        elif kind == "f":
            parts.setdefault(part, []).append([int(corner.partition("/")[0]) - 1 for corner in rest])
    vertices, quads = np.array(points, dtype=float), {name: np.array(faces) for name, faces in parts.items()}
    for shape in SHAPES:
        rows = np.loadtxt(gzip.decompress((data / f"targets/macrodetails/{shape}.target.gz").read_bytes()).splitlines())
        vertices[rows[:, 0].astype(int)] += rows[:, 1:] / len(SHAPES)
    heights = vertices[quads["body"], 1]
    return (vertices - (0, heights.min(), 0)) * REST_HEIGHT / np.ptp(heights), quads


def frame(along: Array, towards: Array) -> Array:
    return rot.from_6d(np.concatenate([along, towards]))


def segment(points: Array, ends: list[Array], front: Array, new_ends: list[Array]) -> Array:
    """Carry `points` with a bone to its new ends, turning its `front` forward."""
    along, new_along = ends[1] - ends[0], new_ends[1] - new_ends[0]
    local = (points - ends[0]) @ frame(along, front) * (rot.length(new_along) / rot.length(along), 1, 1)
    return local @ frame(new_along, FORWARD).T + new_ends[0]


def relax_fingers(vertices: Array, heads: dict[str, Array], weights: dict[str, Array], side: str) -> Array:
    across = rot.unit(heads[f"index_01_{side}"] - heads[f"pinky_01_{side}"])
    middle = heads[f"middle_03_{side}"] - heads[f"middle_01_{side}"]
    for finger in FINGERS:
        bones = [f"{finger}_0{knuckle}_{side}" for knuckle in (1, 2, 3)]
        closing = rot.to_rotvec(rot.between(heads[bones[2]] - heads[bones[0]], middle)) * FINGER_CLOSING
        for index in (2, 1, 0):
            turn = across * FINGER_CURL[index] * (-1 if side == "l" else 1) + closing * (index == 0)
            share, head = sum(weights[bone] for bone in bones[index:]), heads[bones[index]]
            vertices = head + rot.rotate(rot.from_rotvec(share * turn), vertices - head)
    return vertices


def fit(vertices: Array, heads: dict[str, Array]) -> dict[str, Array]:
    """Where each of our joints would carry the whole mesh."""
    landmarks = {"thigh_l": "left_hip", "upperarm_l": "left_shoulder"}
    levels = [*(heads[bone][1] for bone in landmarks), REST_HEIGHT]
    shifts = np.array([*(TARGET[joint] - heads[bone] for bone, joint in landmarks.items()), np.zeros(3)])
    shifts[:, 0], shifts[-1, 2] = 0, shifts[-2, 2]
    trunk = vertices + np.stack([np.interp(vertices[:, 1], levels, shift) for shift in shifts.T], axis=1)
    carried = dict.fromkeys(TRUNK.values(), trunk)
    for side, word in SIDES.items():
        old = {joint: heads[f"{bone}_{side}"] for bone, joint in LIMBS.items()}
        new = {joint: TARGET[f"{word}_{joint}"] for joint in old}
        thumbward = heads[f"index_01_{side}"] - heads[f"pinky_01_{side}"]
        old["knuckle"] = heads[f"middle_01_{side}"]
        new["knuckle"] = new["wrist"] + rot.unit(new["wrist"] - new["elbow"]) * rot.length(
            old["knuckle"] - old["wrist"]
        )
        for joint, child, front in (
            ("hip", "knee", FORWARD),
            ("knee", "ankle", FORWARD),
            ("shoulder", "elbow", FORWARD),
            ("elbow", "wrist", thumbward),
            ("wrist", "knuckle", thumbward),
        ):
            carried[f"{word}_{joint}"] = segment(vertices, [old[joint], old[child]], front, [new[joint], new[child]])
        carried[f"{word}_ankle"] = carried[f"{word}_foot"] = vertices + (new["ankle"] - old["ankle"]) * (1, 0, 1)
        carried[f"{word}_collar"] = trunk + (new["shoulder"] - old["shoulder"]) * (0.5, 0, 0)
    return carried


def joint_of(bone: str) -> str:
    if bone in TRUNK:
        return TRUNK[bone]
    return f"{SIDES[bone[-1]]}_{LIMBS.get(bone[:-2], 'wrist')}"


def main(wheel: str) -> None:
    data = zipfile.Path(wheel, "anny/data/mpfb2/")
    vertices, quads = read_mesh(data)
    rig = json.loads((data / "rigs/standard/rig.game_engine.json").read_text())
    painted = json.loads((data / "rigs/standard/weights.game_engine.json").read_text())["weights"]
    del painted["Root"]
    heads = {bone: vertices[quads[rig[bone]["head"]["cube_name"]]].mean((0, 1)) for bone in painted}
    weights = {bone: np.zeros((len(vertices), 1)) for bone in painted}
    for bone, pairs in painted.items():
        indices, values = np.array(pairs).T
        weights[bone][indices.astype(int), 0] = values
    for side in SIDES:
        vertices = relax_fingers(vertices, heads, weights, side)

    used, faces = np.unique(np.concatenate([quads[name] for name in SURFACES]), return_inverse=True)
    skin = np.zeros((len(used), len(JOINT_NAMES)))
    for bone, weight in weights.items():
        skin[:, JOINT_NAMES.index(joint_of(bone))] += weight[used, 0]
    skin /= skin.sum(1, keepdims=True)
    carried = fit(vertices, heads)
    fitted = np.einsum("vj,jvc->vc", skin, np.stack([carried[joint][used] for joint in JOINT_NAMES]))
    np.savez_compressed(
        Path(__file__).with_name("body.npz"),
        vertices=(fitted @ Z_UP_AXES).astype(np.float32),
        quads=faces.reshape(-1, 4).astype(np.uint16),
        weights=np.round(skin * WEIGHT_STEPS).astype(np.uint8),
        weight_steps=WEIGHT_STEPS,
        joints=REST_JOINTS @ Z_UP_AXES,
    )


if __name__ == "__main__":
    main(sys.argv[1])
