"""SMPL parameters, in the layout of AMASS's .npz files."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion import limits
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import JOINTS, REST_OFFSETS, Array, body_size
from moreact_core.rigs import ground
from moreact_core.rigs.rig import Z_UP

FORMAT_VERSION = 1
_BODY_VALUES = 3 * JOINTS
_SMPLH_VALUES = 156
_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps")
_SIZES = (0.01, 100)  # of a stored body, in rest poses


def from_smpl(
    poses: Array, trans: Array, fps: float, space: Space | None = None, offsets: Array = REST_OFFSETS, up: Array = Z_UP
) -> Motion:
    """`poses` (T, 66 or more) are axis-angle, and `trans` (T, 3), in metres, is taken as the pelvis."""
    limits.check_length(len(poses), fps)
    limits.check_numbers(poses, trans)
    angles = np.asarray(poses, dtype=np.float32).reshape(len(poses), -1)[:, :_BODY_VALUES]
    stored = Motion(rot.from_rotvec(angles.reshape(-1, JOINTS, 3)), trans, fps, offsets)
    if space is None:
        joints = stored.joints / stored.size
        axes = ground.find_axes(joints, stored.world_rotations, up)
        space = Space(axes, 1.0, ground.find_floor(joints @ axes.T, fps) * stored.size)
    rotations = stored.rotations.copy()
    rotations[:, 0] = space.axes @ rotations[:, 0]
    return replace(stored, rotations=rotations, root=space.to_core(stored.root / space.metres_per_unit), space=space)


def _from_arrays(arrays: Mapping[str, Array], space: Space | None) -> Motion:
    if int(arrays.get("moreact_format_version", 0)) > FORMAT_VERSION:
        raise MoReactError("It was written by a newer MoReact; upgrade to read it.")
    rate = next((key for key in _RATE_KEYS if key in arrays), None)
    if rate is None or "trans" not in arrays or not ("poses" in arrays or "pose_body" in arrays):
        raise MoReactError("It lacks poses, trans or mocap_framerate; save it with all three, as AMASS does.")
    trans = arrays["trans"].astype(np.float32)
    limits.check_length(len(trans), fps := float(arrays[rate].item()))
    parts = [arrays["poses"]] if "poses" in arrays else [arrays["root_orient"], arrays["pose_body"]]
    poses = np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1).astype(np.float32)
    if poses.shape[1] < _BODY_VALUES or trans.shape != (len(poses), 3):
        raise ValueError(f"poses are {poses.shape} and trans {trans.shape}, not (T, 66 or more) and (T, 3)")
    if "moreact_format_version" not in arrays:
        motion = from_smpl(poses, trans, fps, space)
        return replace(motion, space=replace(motion.space, skipped_frames=0))
    offsets, axes, floor = arrays["offsets"].reshape(JOINTS, 3), arrays["axes"].reshape(3, 3), arrays["floor"].item()
    if not (_SIZES[0] < body_size(offsets) < _SIZES[1] and np.isfinite([*offsets.flat, *axes.flat, floor]).all()):
        raise ValueError("offsets, axes or floor are not a body's")
    skipped = int(arrays["skipped_frames"].item())
    space = replace(space or Space(axes, 1.0, float(floor)), skipped_frames=skipped)
    return from_smpl(poses[skipped:], trans[skipped:], fps, space, offsets)


def read_npz(path: Path, space: Space | None = None) -> Motion:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MAX_FILE_BYTES:
                raise MoReactError(f"Unpacked, it is {limits.TOO_LARGE}")
        with np.load(path, allow_pickle=False) as arrays:
            return _from_arrays(arrays, space)
    except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, KeyError, TypeError, ValueError) as error:
        raise MoReactError(f"It is cut short or not an AMASS-style .npz ({error}); copy or save it again.") from error


def write_npz(motion: Motion, path: Path) -> None:
    """In metres, on the axes and floor of the motion's space."""
    space = motion.space
    rotations = motion.rotations.copy()
    rotations[:, 0] = space.axes.T @ rotations[:, 0]
    poses = np.zeros((len(motion), _SMPLH_VALUES), dtype=np.float32)
    poses[:, :_BODY_VALUES] = rot.to_rotvec(rotations).reshape(len(motion), -1)
    joints = (space.from_core(motion.joints) * space.metres_per_unit).astype(np.float32)
    with path.open("wb") as file:
        np.savez(
            file,
            poses=poses,
            trans=joints[:, 0],
            betas=np.zeros(10),
            gender="neutral",
            mocap_framerate=float(motion.fps),
            joints=joints,
            offsets=motion.offsets,
            axes=space.axes,
            floor=space.floor * space.metres_per_unit,
            skipped_frames=space.skipped_frames,
            moreact_format_version=FORMAT_VERSION,
        )
