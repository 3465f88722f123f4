"""Drawing the live preview in the viewport: a figure of rods, and its path over the floor."""

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from moreact_core.motion import skeleton as sk
from moreact_core.wire import Message

_COLOUR, _PATH_COLOUR = np.array([1.0, 0.5, 0.12]), (1.0, 0.7, 0.3, 1.0)
_LIGHT, _AMBIENT = np.array([0.3, -0.5, 0.8]), 0.68
_SIDES, _PATH_POINTS = 10, 400
_PROFILE = np.array([(0.0, 0.0), (0.0, 0.6), (0.15, 1.0), (0.85, 0.9), (1.0, 0.55), (1.0, 0.0)])  # along, and out
_RADII = np.full(sk.JOINTS + 1, 0.04)  # metres, of the rod that ends at each joint; the last is the head
_RADII[[*sk.SPINE, sk.NECK]], _RADII[sk.HIPS + sk.KNEES], _RADII[sk.ANKLES], _RADII[-1] = 0.1, 0.065, 0.05, 0.09
_HEAD = 0.2  # metres


def figure(joints: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners (N, 3) and colours (N, 4) of triangles, for one frame's (22, 3) joints."""
    neck = joints[sk.HEAD] - joints[sk.NECK]
    starts = joints[[*sk.PARENTS[1:], sk.HEAD]]
    rods = np.vstack([joints[1:], joints[sk.HEAD] + neck / np.linalg.norm(neck) * _HEAD * scale]) - starts
    across = np.linalg.svd(rods[:, None])[2][:, 1:]  # two directions at right angles to each rod
    angles = np.linspace(0, 2 * np.pi, _SIDES + 1)
    normals = (np.stack([np.cos(angles), np.sin(angles)], axis=1) @ across)[:, None]  # (rods, 1, sides + 1, 3)
    along, out = _PROFILE.T[..., None, None]
    rings = (starts[:, None, None] + rods[:, None, None] * along) + normals * out * _RADII[1:, None, None, None] * scale
    shades = np.broadcast_to((_AMBIENT + (1 - _AMBIENT) * normals @ _LIGHT)[..., None] * _COLOUR, rings.shape)

    def triangles(grid: np.ndarray) -> np.ndarray:
        a, b, c, d = grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]
        return np.stack([a, b, c, a, c, d], axis=-2).reshape(-1, 3).astype(np.float32)

    return triangles(rings), np.insert(triangles(shades), 3, 1, axis=1)


def draw(preview: Message, frame: int) -> None:
    joints = preview["joints"]
    corners, colours = figure(joints[np.clip(frame - preview["first"], 0, len(joints) - 1)], preview["scale"])
    path = joints[:: 1 + len(joints) // _PATH_POINTS, sk.PELVIS].copy()
    path[:, 2] = joints[0, :, 2].min()
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    batch_for_shader(shader, "TRIS", {"pos": corners, "color": colours}).draw(shader)  # type: ignore[dict-item]
    batch_for_shader(shader, "LINE_STRIP", {"pos": path, "color": [_PATH_COLOUR] * len(path)}).draw(shader)
    gpu.state.depth_mask_set(False)
    gpu.state.depth_test_set("NONE")
