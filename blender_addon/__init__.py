# SPDX-License-Identifier: GPL-3.0-or-later
"""MoReact for Blender: samples a rig, asks the worker for a reaction and keys it on another rig."""

import bpy

from . import jobs, panels, preferences, properties
from .operators import directing, generating, mapping, reviewing

_register, _unregister = bpy.utils.register_classes_factory(
    [
        cls
        for module in (preferences, properties, generating, reviewing, directing, mapping, panels)
        for cls in module.CLASSES
    ]
)


def register() -> None:
    _register()
    properties.attach()
    jobs.attach()


def unregister() -> None:
    jobs.detach()
    properties.detach()
    _unregister()
