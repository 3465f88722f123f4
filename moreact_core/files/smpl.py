"""SMPL parameters, as in AMASS's .npz files: metres, Z up, and `trans` as a body model takes it."""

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
from moreact_core.motion.skeleton import JOINTS, PELVIS, REST_OFFSETS, Array, body_size
from moreact_core.rigs import ground
from moreact_core.rigs.rig import Z_UP

FORMAT_VERSION = 2
# A body model puts the pelvis at `trans` plus this, unturned. Metres; gender and shape move it by a few centimetres.
SMPLH_PELVIS, SMPLX_PELVIS = np.array([(0, -0.22, 0.03), (0, -0.35, 0.01)], dtype=np.float32)
_BODY_VALUES = 3 * JOINTS
_SMPLH_VALUES, _SMPLX_VALUES = 156, 165
_BETAS, _DMPLS = 16, 8  # of AMASS's body shape, and of its soft tissue on each frame
_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps")
_SIZES = (0.01, 100)  # of a stored body, in rest poses


def from_smpl(
    poses: Array, pelvis: Array, fps: float, space: Space | None = None, offsets: Array = REST_OFFSETS, up: Array = Z_UP
) -> Motion:
    """`poses` (T, 66 or more) are axis-angle, and `pelvis` (T, 3) is in metres."""
    limits.check_length(len(poses), fps)
    limits.check_numbers(poses, pelvis)
    angles = np.asarray(poses, dtype=np.float32).reshape(len(poses), -1)[:, :_BODY_VALUES]
    stored = Motion(rot.from_rotvec(angles.reshape(-1, JOINTS, 3)), pelvis, fps, offsets)
    if space is None:
        joints = stored.joints / stored.size
        axes = ground.find_axes(joints, stored.world_rotations, up)
        space = Space(axes, 1.0, ground.find_floor(joints @ axes.T, fps) * stored.size)
    rotations = stored.rotations.copy()
    rotations[:, 0] = space.axes @ rotations[:, 0]
    return replace(stored, rotations=rotations, root=space.to_core(stored.root / space.metres_per_unit), space=space)


def _upgraded(arrays: Mapping[str, Array]) -> Mapping[str, Array]:
    """Version 1 had the pelvis itself in `trans`. It kept the actor's `axes`, which it states as every version does."""
    version = int(arrays.get("moreact_format_version", FORMAT_VERSION))
    if version > FORMAT_VERSION:
        raise MoReactError("It was written by a newer MoReact; upgrade to read it.")
    return {**arrays, "trans": arrays["trans"] - SMPLH_PELVIS} if version == 1 else arrays


def _from_arrays(arrays: Mapping[str, Array], space: Space | None) -> Motion:
    rate = next((key for key in _RATE_KEYS if key in arrays), None)
    if rate is None or "trans" not in arrays or not ("poses" in arrays or "pose_body" in arrays):
        raise MoReactError("It lacks poses, trans or mocap_framerate; save it with all three, as AMASS does.")
    trans = arrays["trans"].astype(np.float32)
    limits.check_length(len(trans), fps := float(arrays[rate].item()))
    parts = [arrays["poses"]] if "poses" in arrays else [arrays["root_orient"], arrays["pose_body"]]
    poses = np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1).astype(np.float32)
    if poses.shape[1] < _BODY_VALUES or trans.shape != (len(poses), 3):
        raise ValueError(f"poses are {poses.shape} and trans {trans.shape}, not (T, 66 or more) and (T, 3)")
    pelvis = trans + (SMPLX_PELVIS if poses.shape[1] == _SMPLX_VALUES else SMPLH_PELVIS)
    if "moreact_format_version" not in arrays:
        motion = from_smpl(poses, pelvis, fps, space)
        return replace(motion, space=replace(motion.space, skipped_frames=0))
    offsets, axes, floor = arrays["offsets"].reshape(JOINTS, 3), arrays["axes"].reshape(3, 3), arrays["floor"].item()
    if not (_SIZES[0] < body_size(offsets) < _SIZES[1] and np.isfinite([*offsets.flat, *axes.flat, floor]).all()):
        raise ValueError("offsets, axes or floor are not a body's")
    skipped = int(arrays["skipped_frames"].item())
    stored = Space(axes, 1.0, space.floor * space.metres_per_unit if space else float(floor))
    motion = from_smpl(poses[skipped:], pelvis[skipped:], fps, stored, offsets)
    return replace(motion, space=replace(space or stored, skipped_frames=skipped))


def read_npz(path: Path, space: Space | None = None) -> Motion:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MAX_FILE_BYTES:
                raise MoReactError(f"Unpacked, it is {limits.TOO_LARGE}")
        with np.load(path, allow_pickle=False) as arrays:
            return _from_arrays(_upgraded(arrays), space)
    except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, KeyError, TypeError, ValueError) as error:
        raise MoReactError(f"It is cut short or not an AMASS-style .npz ({error}); copy or save it again.") from error


def write_npz(motion: Motion, path: Path) -> None:
    """With the floor at the height that it has in the motion's space."""
    space = replace(motion.space, axes=ground.Z_UP_AXES)
    rotations = motion.rotations.copy()
    rotations[:, 0] = space.axes.T @ rotations[:, 0]
    poses = np.zeros((len(motion), _SMPLH_VALUES), dtype=np.float32)
    poses[:, :_BODY_VALUES] = rot.to_rotvec(rotations).reshape(len(motion), -1)
    joints = (space.from_core(motion.joints) * space.metres_per_unit).astype(np.float32)
    with path.open("wb") as file:
        np.savez(
            file,
            poses=poses,
            trans=joints[:, PELVIS] - SMPLH_PELVIS,
            betas=np.zeros(_BETAS),
            dmpls=np.zeros((len(motion), _DMPLS), dtype=np.float32),
            gender="neutral",
            mocap_framerate=float(motion.fps),
            joints=joints,
            offsets=motion.offsets,
            axes=space.axes,
            floor=space.floor * space.metres_per_unit,
            skipped_frames=space.skipped_frames,
            moreact_format_version=FORMAT_VERSION,
        )
