"""Noticing what the user changes while a job runs, and saying so."""

from dataclasses import dataclass

import bpy

from moreact_core import MoReactError

from . import sampling, selection, timing


@dataclass(frozen=True)
class _Rig:
    name: str
    bones: list[str]
    rest: bytes

    @staticmethod
    def of(rig: bpy.types.Object) -> "_Rig":
        bones = rig.data.bones
        return _Rig(rig.name, bones.keys(), sampling.matrices(bones, "matrix_local").tobytes())


def _change(was: _Rig, now: _Rig) -> str:
    gone, new = ([bone for bone in a.bones if bone not in b.bones] for a, b in ((was, now), (now, was)))
    if now.name != was.name:
        return f"“{was.name}” was renamed to “{now.name}”"
    if gone:
        how = f"renamed to “{new[0]}”" if len(new) == len(gone) else "deleted"
        return f"The bone “{gone[0]}” of “{was.name}” was {how}"
    return f"The bone “{new[0]}” was added to “{was.name}”" if new else f"The bones of “{was.name}” were edited"


def interrupted(cause: str) -> MoReactError:
    return MoReactError(f"{cause} while MoReact was working, so nothing was keyed; generate again.")


class Watch:
    """The scene and its rigs as they are now."""

    def __init__(self, scene: bpy.types.Scene, rigs: list[bpy.types.Object]) -> None:
        if not all(selection.alive(rig, scene) for rig in rigs):
            raise interrupted("A character was deleted")
        self.scene, self.fps, self.rigs = scene, timing.fps(scene), [(rig, _Rig.of(rig)) for rig in rigs]

    def check(self) -> None:
        if self.scene not in bpy.data.scenes.values():
            raise interrupted("The scene was deleted")
        if timing.fps(self.scene) != self.fps:
            raise interrupted("The frame rate was changed")
        for rig, was in self.rigs:
            if not selection.alive(rig, self.scene):
                raise interrupted(f"“{was.name}” was deleted")
            if (now := _Rig.of(rig)) != was:
                raise interrupted(_change(was, now))
