"""`bpy` never draws, so panels are drawn on a layout that checks each call against this Blender's own API."""

from types import SimpleNamespace

import bpy
import studio


class Layout:
    def __init__(self, calls):
        self.calls = calls

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*given, **options):
            for option, value in options.items():
                if parameters[option].type == "ENUM":
                    assert value in parameters[option].enum_items
            if name in ("prop", "prop_search"):
                assert given[1] in given[0].bl_rna.properties
            if name == "operator":
                getattr(bpy.ops.moreact, given[0].removeprefix("moreact.")).get_rna_type()
            self.calls.append(str((given[-1:], options.get("text"))))
            return Layout(self.calls)

        return call


def drawn(addon):
    calls, real = [], bpy.context
    context = SimpleNamespace(
        scene=real.scene,
        view_layer=real.view_layer,
        region=SimpleNamespace(width=2000),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1)),
    )
    for panel in addon.panels.CLASSES:
        if "_UL_" not in panel.__name__ and ("poll" not in vars(panel) or panel.poll(context)):
            methods = {name: method for name, method in vars(panel).items() if "draw" in name}
            type("Drawn", (), methods | {"layout": Layout(calls)})().draw(context)
    return " ".join(calls)


def test_every_part_of_the_panel_draws(addon, scene):
    assert "Select the animated character" in drawn(addon)
    studio.handshake(frames=30)
    studio.generate()
    bpy.ops.moreact.detect_mapping()
    bpy.ops.moreact.add_marker()
    for kind in ("PROMPT", "REACT", "PIN", "HOLD"):
        bpy.ops.moreact.add_cue(kind=kind)
        shown = drawn(addon)
    for part in ("moreact.regenerate", "moreact.use_example", "Left upper arm", "Shift left", "seed 0"):
        assert part in shown
    addon.jobs.start("Working", (step for step in ()))
    assert "moreact.cancel" in drawn(addon)
    addon.jobs.cancel()
