"""Rotation matrices and their other forms, on the array API, so that NumPy and the losses share them."""

from array_api_compat import array_namespace

from moreact_core.motion.skeleton import Array

_TINY = 1e-12


def length(vectors: Array) -> Array:
    """(..., n) -> (...), with a finite gradient at zero."""
    return ((vectors * vectors).sum(-1) + _TINY) ** 0.5


def unit(vectors: Array) -> Array:
    return vectors / length(vectors)[..., None]


def cross(a: Array, b: Array) -> Array:
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return array_namespace(a, b).stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def inverse(rotations: Array) -> Array:
    return rotations.swapaxes(-1, -2)


def rotate(rotations: Array, vectors: Array) -> Array:
    """(..., 3, 3) applied to (..., 3), broadcasting."""
    return (
        rotations[..., 0] * vectors[..., :1]
        + rotations[..., 1] * vectors[..., 1:2]
        + rotations[..., 2] * vectors[..., 2:]
    )


def compose(a: Array, b: Array) -> Array:
    """`a @ b`. On a GPU, sums of products are far faster than a batch of 3×3 products, and stay in float32."""
    if getattr(a, "is_cuda", False):
        return (a[..., :, :, None] * b[..., None, :, :]).sum(-2)
    return a @ b


def _matrices(*entries: Array) -> Array:
    return array_namespace(*entries).stack(entries, axis=-1).reshape(*entries[0].shape, 3, 3)


def from_yaw(angles: Array) -> Array:
    """Turns about +Y. A yaw of 0 faces +Z and a quarter turn faces +X."""
    xp = array_namespace(angles)
    cos, sin, zero = xp.cos(angles), xp.sin(angles), xp.zeros_like(angles)
    return _matrices(cos, zero, sin, zero, zero + 1, zero, -sin, zero, cos)


def from_quaternion(quaternions: Array) -> Array:
    """(..., 4), scalar first and of any length."""
    q = unit(quaternions)
    w, x, y, z = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    return _matrices(
        1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w),
        2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w),
        2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y),
    )  # fmt: skip


def to_quaternion(rotations: Array) -> Array:
    """(..., 4), scalar first and not negative."""
    xp = array_namespace(rotations)
    a, b, c, d, e, f, g, h, i = (rotations[..., row, column] for row in range(3) for column in range(3))
    # Each row is the quaternion times one of its components; the largest component gives the exact one.
    rows = (
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    )
    best, largest = xp.stack(rows[0], axis=-1), rows[0][0]
    for index in range(1, 4):
        better = rows[index][index] > largest
        best = xp.where(better[..., None], xp.stack(rows[index], axis=-1), best)
        largest = xp.where(better, rows[index][index], largest)
    return unit(xp.where(best[..., :1] < 0, -best, best))


def from_rotvec(vectors: Array) -> Array:
    xp = array_namespace(vectors)
    angle = length(vectors)[..., None]
    return from_quaternion(xp.concat([xp.cos(angle / 2), vectors * (xp.sin(angle / 2) / angle)], axis=-1))


def to_rotvec(rotations: Array) -> Array:
    q = to_quaternion(rotations)
    sine = length(q[..., 1:])
    return q[..., 1:] * (2 * array_namespace(q).atan2(sine, q[..., 0]) / sine)[..., None]


def to_6d(rotations: Array) -> Array:
    """The first column, then the second (HumanML3D's order)."""
    return array_namespace(rotations).concat([rotations[..., 0], rotations[..., 1]], axis=-1)


def from_6d(columns: Array) -> Array:
    x = unit(columns[..., :3])
    z = unit(cross(x, columns[..., 3:]))
    return array_namespace(columns).stack([x, cross(z, x), z], axis=-1)


def between(a: Array, b: Array) -> Array:
    """The smallest rotation that turns direction `a` to direction `b`; they must not be opposite."""
    a, b = unit(a), unit(b)
    return from_quaternion(array_namespace(a, b).concat([1 + (a * b).sum(-1)[..., None], cross(a, b)], axis=-1))


def slerp(a: Array, b: Array, weight: Array) -> Array:
    """From `a` at weight 0 to `b` at weight 1; `weight` has the shape of the leading axes."""
    return compose(a, from_rotvec(to_rotvec(compose(inverse(a), b)) * weight[..., None]))
