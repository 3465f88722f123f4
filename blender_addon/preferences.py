"""The add-on's preferences: another model, another interpreter."""

from typing import cast

import bpy
from bpy.props import FloatProperty, StringProperty


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    model: StringProperty(
        name="Model folder",
        description="A folder made by `moreact train`. Empty: the model that comes with the add-on",
        subtype="DIR_PATH",
    )
    interpreter: StringProperty(
        name="Interpreter",
        description="A Python that has MoReact installed, for models that need PyTorch or CUDA. Empty: Blender's own",
        subtype="FILE_PATH",
    )
    patience: FloatProperty(
        name="Give up after",
        description="Seconds without a sign of progress after which the worker is stopped",
        default=120,
        min=0.1,
        subtype="TIME_ABSOLUTE",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.label(text="MoReact is in the 3D Viewport's sidebar (N). It needs none of these settings.")
        for name in ("model", "interpreter", "patience"):
            self.layout.prop(self, name)


def preferences() -> Preferences:
    return cast(Preferences, bpy.context.preferences.addons[__package__].preferences)


CLASSES = (Preferences,)
