"""How far capsule bodies pass into each other."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics.anatomy import flesh


def _capsules(motion: Motion) -> tuple[Array, Array, Array]:
    """Starts (T, n, 3), axes (T, n, 3) and radii (n,)."""
    body = flesh(motion.offsets, motion.thickness)
    ends = motion.joints[:, body.joints, None] + rot.rotate(motion.world_rotations[:, body.joints, None], body.ends)
    return ends[:, :, 0], ends[:, :, 1] - ends[:, :, 0], body.radii


def overlap(first: Motion, second: Motion) -> Array:
    """(T,) metres by which the two bodies' deepest capsules overlap; negative where they are apart."""
    (p, u, r), (q, v, s) = _capsules(first), _capsules(second)
    u, v, line = u[:, :, None], v[:, None], p[:, :, None] - q[:, None]
    uu, vv, uv, ul, vl = ((a * b).sum(-1) for a, b in ((u, u), (v, v), (u, v), (u, line), (v, line)))
    along_u = np.clip((uv * vl - ul * vv) / np.maximum(uu * vv - uv**2, 1e-12), 0, 1)
    along_v = np.clip((uv * along_u + vl) / vv, 0, 1)
    along_u = np.clip((uv * along_v - ul) / uu, 0, 1)
    gaps = rot.length(line + u * along_u[..., None] - v * along_v[..., None])
    return (r[:, None] + s - gaps).max((1, 2))
