"""How thick a rig's meshes make its body."""

import numpy as np

from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import PARENTS, Array
from moreact_core.rigs.carriers import RestBody, nearest_on

_TRUNK = [sk.PELVIS, *sk.SPINE]
# Each joint at which a measured bone ends, and the joints whose skin may lie round that bone.
_FLESH = {joint: [PARENTS[joint]] for joint in [sk.HEAD, *sk.KNEES, *sk.ANKLES, *sk.ELBOWS, *sk.WRISTS]}
_FLESH |= {joint: _TRUNK + sk.COLLARS for joint in [*sk.SPINE, sk.NECK]}
_MIDDLE = (0.1, 0.8)  # the shares of a bone between which it is measured
_FEWEST_POINTS = 6


def thickness(body: RestBody, points: Array, carried_by: Array) -> Array:
    """`Motion.thickness`, from (N, 3) points of skin in the rest pose and the joint that carries each, or -1.

    It is the median distance from each bone, so that hair and buckles count for little, and NaN where no skin is.
    """
    joints, radii = body.joints / body.size, np.full(sk.JOINTS, np.nan)
    gaps, along = nearest_on(points / body.size, joints[[0, *PARENTS[1:]]], joints)
    for joint, carrying in _FLESH.items():
        around = np.isin(carried_by, carrying) & (along[:, joint] > _MIDDLE[0]) & (along[:, joint] < _MIDDLE[1])
        if around.sum() >= _FEWEST_POINTS:
            radii[joint] = np.median(gaps[around, joint])
    radii[sk.PELVIS] = radii[sk.SPINE[0]]
    return np.where(np.isnan(radii), radii[sk.MIRRORED], radii)  # a Mirror modifier leaves one side without vertices
