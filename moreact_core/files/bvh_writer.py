"""Writing a Motion as BVH, with SMPL's joint names."""

from pathlib import Path

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

# From each last joint to the end of its part, in metres at size 1.
TIPS = {
    sk.HEAD: (0.0, 0.17, 0.0),
    sk.WRISTS[sk.LEFT]: (0.17, 0.0, 0.0),
    sk.WRISTS[sk.RIGHT]: (-0.17, 0.0, 0.0),
    sk.TOES[sk.LEFT]: (0.0, 0.0, 0.06),
    sk.TOES[sk.RIGHT]: (0.0, 0.0, 0.06),
}
_ORDERS = ("ZXY", "ZYX", "YZX", "YXZ", "XYZ", "XZY")


def _euler(rotations: Array) -> tuple[str, Array]:
    """Continuous angles in degrees, in the order that stays furthest from gimbal lock."""
    indices = {order: ["XYZ".index(letter) for letter in order] for order in _ORDERS}
    order = min(_ORDERS, key=lambda order: np.abs(rotations[:, indices[order][0], indices[order][2]]).max().round(1))
    i, j, k = indices[order]
    sign = 1 if (j - i) % 3 == 1 else -1
    first = np.arctan2(-sign * rotations[:, j, k], rotations[:, k, k])
    # With the first turn undone, the other two are exact even at the lock.
    rest = rot.from_rotvec(-first[:, None] * np.eye(3)[i]) @ rotations
    second = np.arctan2(sign * rest[:, i, k], rest[:, k, k])
    third = np.arctan2(sign * rest[:, j, i], rest[:, j, j])
    return order, np.degrees(np.unwrap(np.stack([first, second, third], axis=1), axis=0))


def write_bvh(motion: Motion, path: Path) -> None:
    """In the units, axes and floor of the motion's space."""
    space = motion.space
    rotations = space.axes.T @ motion.rotations.astype(np.float64) @ space.axes
    lines, columns = ["HIERARCHY"], [space.from_core(motion.root)]

    def offset(vector: Array) -> str:
        return "OFFSET " + " ".join(f"{value:.7g}" for value in vector @ space.axes / space.metres_per_unit + 0.0)

    def describe(joint: int, indent: str) -> None:
        order, angles = _euler(rotations[:, joint])
        columns.append(angles)
        channels = ([] if joint else [f"{axis}position" for axis in "XYZ"]) + [f"{axis}rotation" for axis in order]
        inner = indent + "\t"
        lines.extend([f"{indent}{'JOINT' if joint else 'ROOT'} {sk.JOINT_NAMES[joint]}", indent + "{"])
        lines.extend([inner + offset(motion.offsets[joint]), f"{inner}CHANNELS {len(channels)} {' '.join(channels)}"])
        for child, parent in enumerate(sk.PARENTS):
            if parent == joint:
                describe(child, inner)
        if joint in TIPS:
            tip = offset(np.multiply(TIPS[joint], motion.size))
            lines.extend([f"{inner}End Site", inner + "{", f"{inner}\t{tip}", inner + "}"])
        lines.append(indent + "}")

    describe(sk.PELVIS, "")
    lines.extend(["MOTION", f"Frames: {len(motion)}", f"Frame Time: {1 / motion.fps:.9f}"])
    np.savetxt(path, np.concatenate(columns, axis=1), fmt="%.6f", header="\n".join(lines), comments="")
