"""Reading a motion from a file of any supported kind."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.files.bvh import Bvh, read_bvh
from moreact_core.files.dataset_files import read_interhuman_pickle, read_npy
from moreact_core.files.smpl import read_npz
from moreact_core.motion import limits
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion, Space
from moreact_core.rigs.calibration import across
from moreact_core.rigs.from_rig import to_motion
from moreact_core.rigs.humanoid import bone_indices, map_humanoid
from moreact_core.rigs.rig import BoneMap, even_frames

_OUTSTRETCHED = 0.9  # the least cosine between each arm bone and the shoulders' line in a T-pose
_LEAP = 5  # an opening pose is left this many times faster than the frames after it move


def _opens_with_rest_pose(bvh: Bvh, bone_map: BoneMap) -> bool:
    """Whether the first frame is a T-pose, or the rest pose, that the take then leaps out of."""
    rig = bvh[:4].rig(bone_map.values())
    if len(rig) < 3:
        return False
    found = bone_indices(rig, bone_map)
    joints = rig.heads[:, [found.get(joint, 0) for joint in range(sk.JOINTS)]]
    arms = rot.unit(joints[0, sk.ELBOWS + sk.WRISTS] - joints[0, sk.SHOULDERS + sk.ELBOWS])
    t_pose = (arms @ across(joints[0], sk.SHOULDERS) * (1, -1, 1, -1) > _OUTSTRETCHED).all()
    at_rest = np.allclose(rig.rotations[0], rig.rotations[0, 0], atol=1e-3)
    steps = rot.length(np.diff(joints[:, sk.LIMB_JOINTS], axis=0)).max(1)
    shin = rot.length(joints[0, sk.KNEES[0]] - joints[0, sk.ANKLES[0]])
    return bool((t_pose or at_rest) and steps[0] > max(_LEAP * steps[1:].min(), shin / 4))


def _from_bvh(path: Path, space: Space | None) -> Motion:
    bvh = read_bvh(path)
    bone_map = map_humanoid(bvh[even_frames(len(bvh.values))].rig())
    skipped = int(_opens_with_rest_pose(bvh, bone_map))
    motion = to_motion(bvh[skipped:].rig(bone_map.values()), bone_map, space)
    return replace(motion, space=replace(motion.space, skipped_frames=skipped))


# By lower-case suffix. A reader's MoReactError speaks of "it"; the file's name is put in front.
READERS: dict[str, Callable[[Path, Space | None], Motion]] = {
    ".bvh": _from_bvh,
    ".npz": read_npz,
    ".npy": read_npy,
    ".pkl": read_interhuman_pickle,
}


def read_motion(path: str | Path, space: Space | None = None) -> Motion:
    """One person's motion. Give the second file of a pair the first one's `space`, so that they share a floor."""
    path = Path(path).expanduser()
    try:
        size = path.stat().st_size
        if path.suffix.lower() not in READERS or not path.is_file():
            raise MoReactError(f"It is not a motion file that can be read; use {', '.join(READERS)}.")
        if size == 0:
            raise MoReactError("It is empty; copy or export it again.")
        if size > limits.MAX_FILE_BYTES:
            raise MoReactError(f"It is {limits.TOO_LARGE}")
        return READERS[path.suffix.lower()](path, space)
    except OSError as error:
        raise MoReactError(f"{path}: {error.strerror or error}; check the path.") from error
    except MoReactError as error:
        raise MoReactError(f"{path}: {error}") from error
