"""One person's motion from the files of HumanML3D and InterHuman."""

from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.features import humanml3d as features
from moreact_core.features import intergen_layout
from moreact_core.files.body_fit import fitted
from moreact_core.files.pickles import read_pickle
from moreact_core.files.smpl import SMPLH_PELVIS, from_smpl
from moreact_core.motion import limits
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import JOINTS, Array
from moreact_core.rigs.from_joints import from_joints

HUMANML3D_FPS, INTERHUMAN_FPS = 20, 30
INTERHUMAN_WIDTH = 492
_INTERHUMAN_POSITIONS, _INTERHUMAN_ROTATIONS = slice(0, 66), slice(186, 312)
_UNIT_SLACK = 0.2  # how far from unit length the rotations' columns may be, on average


def read_array(path: Path) -> Array:
    try:
        return np.array(np.lib.format.open_memmap(path, mode="r"), dtype=np.float32)
    except (ValueError, TypeError, EOFError, OverflowError) as error:
        raise MoReactError(f"It is cut short or not an array of numbers ({error}); copy or save it again.") from error


def humanml3d_joints(values: Array) -> Array:
    """(T, 22, 3) from HumanML3D's own (T, 263), whose first three channels are half the turn and the step."""
    yaw = -2 * (values[:, 0].cumsum() - values[:, 0])
    steps = np.zeros((len(values), 3), dtype=np.float32)
    steps[1:, [0, 2]] = values[:-1, 1:3]
    root = rot.rotate(rot.from_yaw(yaw), steps).cumsum(0)
    root[:, 1] = values[:, 3]
    return features.joints_of(np.concatenate([yaw[:, None], root, values[:, 4:]], axis=1))


def interhuman_person(values: Array) -> Motion:
    """From a (T, 492) array of `motions_processed`, still with Z up."""
    if values.ndim != 2 or values.shape[1] != INTERHUMAN_WIDTH:
        raise MoReactError(f"Its shape is {values.shape}, not (frames, {INTERHUMAN_WIDTH}); download it again.")
    limits.check_length(len(values), INTERHUMAN_FPS)
    joints, rotations = values[:, _INTERHUMAN_POSITIONS], values[:, _INTERHUMAN_ROTATIONS]
    limits.check_numbers(joints, rotations)
    columns = intergen_layout.by_column(rotations.reshape(-1, JOINTS - 1, 6))
    return fitted(joints.reshape(-1, JOINTS, 3), columns, INTERHUMAN_FPS)


def read_npy(path: Path, space: Space | None = None) -> Motion:
    values = read_array(path)
    if values.shape[1:] == (INTERHUMAN_WIDTH,):
        person = interhuman_person(values)
        return from_smpl(rot.to_rotvec(person.rotations), person.root, person.fps, space, person.offsets)
    if values.shape[1:] not in ((features.WIDTH,), (JOINTS, 3)):
        raise MoReactError(
            f"Its shape is {values.shape}; use HumanML3D's (frames, 263) or (frames, 22, 3), "
            f"or InterHuman's (frames, {INTERHUMAN_WIDTH})."
        )
    limits.check_length(len(values), HUMANML3D_FPS)
    limits.check_numbers(values)
    if values.ndim == 2 and np.abs(rot.length(features.rotations_of(values)[..., :3]) - 1).mean() > _UNIT_SLACK:
        raise MoReactError("Its features look standardised; multiply by HumanML3D's Std.npy and add Mean.npy.")
    return from_joints(values if values.ndim == 3 else humanml3d_joints(values), HUMANML3D_FPS, space)


def read_interhuman_pickle(path: Path, space: Space | None = None) -> Motion:
    """The first of its two people."""
    clip = read_pickle(path)
    try:
        person, fps = clip["person1"], float(clip["mocap_framerate"])
        poses = np.concatenate([person["root_orient"], person["pose_body"]], axis=1).reshape(-1, JOINTS * 3)
        trans = np.asarray(person["trans"], dtype=np.float32).reshape(len(poses), 3)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise MoReactError(f"It is not one of InterHuman's motions ({error!r}); use a file from `motions`.") from error
    return from_smpl(poses, trans + SMPLH_PELVIS, fps, space)
