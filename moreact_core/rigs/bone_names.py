"""Finding limbs by the names that rigging and capture programs give them."""

import re

from moreact_core.motion.skeleton import ANKLES, COLLARS, ELBOWS, HIPS, KNEES, LEFT, RIGHT, SHOULDERS, TOES, WRISTS
from moreact_core.rigs.rig import lineage

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SIDES = {"l": LEFT, "left": LEFT, "lf": LEFT, "r": RIGHT, "right": RIGHT, "rt": RIGHT}
_HELPERS = {"twist", "roll", "ik", "pole", "target", "share", "tweak", "mch", "ctrl", "nub", "end", "corrective"}
# Joints claim bones in this order, each by its most telling name first. So "shoulder" is the upper arm only where
# no other bone is, and "foot" is the toe only beside an "ankle".
_STEMS = (
    (WRISTS, ("hand", "wrist")),
    (ELBOWS, ("forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius")),
    (SHOULDERS, ("upperarm", "uparm", "armupper", "shldr", "humerus", "arm", "shoulder")),
    (COLLARS, ("clavicle", "collar", "collarbone", "shoulder")),
    (ANKLES, ("ankle", "foot")),
    (TOES, ("toebase", "ball", "toe", "toes", "foot")),
    (HIPS, ("thigh", "upleg", "upperleg", "legupper", "femur", "hip", "leg")),
    (KNEES, ("shin", "calf", "lowerleg", "lowleg", "leglower", "tibia", "knee", "leg")),
)
_SUFFIXES = {"bend", "stretch", "jnt", "joint", "bone", "bind", "def", "jx"}
_LONGEST_STEM = 2  # words


def words(name: str) -> list[str]:
    """The lower-case words of a bone's name, without its namespace and numbers."""
    return [word.lower() for word in _WORD.findall(re.split(r"[:|]", name)[-1])]


def side_of(name: str) -> int | None:
    return next((_SIDES[word] for word in reversed(words(name)) if word in _SIDES), None)


def _readings(name: str) -> set[tuple[int, str]]:
    """Each (side, stem) that a name can be read as. What comes before the stem is a prefix, and ignored."""
    parts = words(name)
    if _HELPERS.intersection(parts):
        return set()
    side = side_of(name)
    parts = [word for word in parts if word not in _SIDES and word not in _SUFFIXES]
    if side is not None:
        return {(side, "".join(parts[-count:])) for count in range(1, _LONGEST_STEM + 1)}
    # In one letter case, the side runs into the stem: "leftforearm", "RSHLDR".
    joined = re.fullmatch(r".*?(left|right)(.+)", "".join(parts)) or re.fullmatch(r"(l|r)(.+)", "".join(parts[-1:]))
    return {(_SIDES[joined[1]], joined[2].removesuffix("bend"))} if joined else set()


def limbs_by_name(names: dict[int, str], parents: tuple[int, ...]) -> dict[int, int]:
    """From our limb joints to bones, for as many as the names reveal."""
    bones: dict[tuple[int, str], list[int]] = {}
    for bone in sorted(names, key=lambda bone: (len(words(names[bone])), len(lineage(parents, bone)))):
        for reading in _readings(names[bone]):
            bones.setdefault(reading, []).append(bone)
    found: dict[int, int] = {}
    for pair, stems in _STEMS:
        for side, joint in enumerate(pair):
            free = [bone for stem in stems for bone in bones.get((side, stem), ()) if bone not in found.values()]
            if free:
                found[joint] = free[0]
    return found
