"""Finding limbs by the names that rigging and capture programs give them."""

import re

from moreact_core.motion.skeleton import ANKLES, COLLARS, ELBOWS, HIPS, KNEES, LEFT, RIGHT, SHOULDERS, TOES, WRISTS
from moreact_core.rigs.rig import lineage

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SIDES = {"l": LEFT, "left": LEFT, "lf": LEFT, "r": RIGHT, "right": RIGHT, "rt": RIGHT}
_TIPS = {"nub", "end"}
_IN_LIMB = {"twist", "roll", "tweak", "share", "corrective", "helper", "hlp"}
_CONTROLS = {"ik", "pole", "target", "ctrl", "mch", "vis", "camera"}
# MikuMikuDance's bones in its own words, longest first.
_JAPANESE = {
    "捩": "twist", "ＩＫ": "ik", "左": "left", "右": "right", "手首": "wrist", "足首": "ankle", "つま先": "toe",
    "足先": "toe", "手先": "end", "ひじ": "elbow", "ひざ": "knee", "下半身": "hips", "上半身": "spine",
    "肩": "shoulder", "腕": "arm", "足": "leg", "首": "neck", "頭": "head",
}  # fmt: skip
_JAPANESE_WORD = re.compile("|".join(_JAPANESE))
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
    bare = _JAPANESE_WORD.sub(lambda word: f" {_JAPANESE[word[0]]} ", re.split(r"[:|]", name)[-1])
    return [word.lower() for word in _WORD.findall(bare)]


def is_limb_helper(name: str) -> bool:
    """A bone that spreads a limb's twist or keeps its volume. The name may be all in one letter case."""
    parts = words(name)
    return bool(_IN_LIMB.intersection(parts)) or any(part.endswith("twist") for part in parts)


def is_control(name: str) -> bool:
    return bool(_CONTROLS.intersection(words(name)))


def side_of(name: str) -> int | None:
    return next((_SIDES[word] for word in reversed(words(name)) if word in _SIDES), None)


def _readings(name: str) -> set[tuple[int, str]]:
    """Each (side, stem) that a name can be read as. What comes before the stem is a prefix, and ignored."""
    parts = words(name)
    if _TIPS.intersection(parts) or is_limb_helper(name) or is_control(name):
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
