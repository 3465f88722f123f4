# SPDX-License-Identifier: GPL-3.0-or-later
"""MoReact for Blender: samples a rig, asks the worker for a reaction and keys it on another rig."""

from typing import Any

import bpy

from . import jobs, live, panels, preferences, properties
from .operators import directing, generating, mapping, reviewing, shipping

_register, _unregister = bpy.utils.register_classes_factory(
    [
        cls
        for module in (preferences, properties, generating, reviewing, directing, mapping, shipping, panels)
        for cls in module.CLASSES
    ]
)
_commands: list[Any] = []


def register() -> None:
    _register()
    properties.attach()
    jobs.attach()
    live.attach()
    _commands.append(bpy.utils.register_cli_command("moreact_export", shipping.export_command))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
    live.detach()
    jobs.detach()
    properties.detach()
    _unregister()
