"""The MoReact tab of the 3D Viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from moreact_core.motion.skeleton import JOINT_NAMES

from . import client, jobs, live, records, request, selection, takes
from .operators.base import shown_take
from .operators.mapping import mapped_rig
from .properties import CUE_KINDS

_LETTER, _MARGINS = 6.2, 75  # pixels at a UI scale of 1: an average letter, and the icon and padding of a box
_CUE_ICONS = {row[0]: row[3] for row in CUE_KINDS}
# SMPL's names mislead animators: its "shoulder" is the upper arm, and its "foot" the toes.
_PARTS = {
    "collar": "clavicle", "shoulder": "upper arm", "elbow": "forearm", "wrist": "hand",
    "hip": "thigh", "knee": "shin", "ankle": "foot", "foot": "toes",
}  # fmt: skip
_JOINT_LABELS = {joint: joint.capitalize().replace("Spine", "Spine ") for joint in JOINT_NAMES if "_" not in joint} | {
    f"{side}_{joint}": f"{side.capitalize()} {part}" for side in ("left", "right") for joint, part in _PARTS.items()
}


def _say(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: Any = "INFO") -> None:
    """Labels do not wrap by themselves."""
    letters = (context.region.width / context.preferences.system.ui_scale - _MARGINS) / _LETTER
    column = layout.box().column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def _form(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def _range(layout: bpy.types.UILayout, owner: Any, first: str, last: str) -> None:
    row = layout.row(align=True)
    row.prop(owner, first)
    row.prop(owner, last)


class MOREACT_MT_examples(bpy.types.Menu):
    """Prompts that the model was trained to carry out"""

    bl_label = "Example prompts"

    def draw(self, context: bpy.types.Context) -> None:
        jobs.warm_up(again=True)  # the preferences may name another model by now
        examples = client.running.examples if client.running else []
        if not examples:
            self.layout.label(text="The model is loading; try again in a moment.")
        columns = self.layout.column_flow(columns=1 + len(examples) // 20)
        for example in examples:
            columns.operator("moreact.use_example", text=example, translate=False).prompt = example


class MOREACT_UL_takes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        take: Any,
        icon: int,
        active: Any,
        name: str,
    ) -> None:
        layout.prop(take, "name", text="", emboss=False)
        layout.prop(take.moreact, "kept", text="", emboss=False, icon="SOLO_ON" if take.moreact.kept else "SOLO_OFF")

    def filter_items(self, context: bpy.types.Context, data: Any, name: str) -> tuple[Any, Any]:
        actions, listed = list(data.actions), takes.of(selection.selected(context).reactor)
        places = {action: place for place, action in enumerate(dict.fromkeys(listed + actions))}
        return [self.bitflag_filter_item * (action in listed) for action in actions], [places[a] for a in actions]


class MOREACT_UL_cues(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        cue: Any,
        icon: int,
        active: Any,
        name: str,
    ) -> None:
        when = f"{cue.start}–{cue.end}" if cue.kind in request.RANGED else str(cue.start)
        what = {"PROMPT": cue.text, "HOLD": cue.bone, "REACT": "React now", "PIN": cue.rig.name if cue.rig else ""}
        what["HIT"] = f"Hit {cue.weapon.name if cue.weapon else cue.bone}"
        layout.label(text=f"{when}  {what[cue.kind]}", icon=_CUE_ICONS[cue.kind], translate=False)
        layout.prop(cue, "use", text="")


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "MoReact"


class _Closed(_Sidebar):
    bl_options = {"DEFAULT_CLOSED"}


class MOREACT_PT_main(_Sidebar):
    bl_label = "MoReact"

    def draw(self, context: bpy.types.Context) -> None:
        jobs.warm_up()
        layout, settings, pair, status = self.layout, context.scene.moreact, selection.selected(context), jobs.status
        for name, rig, otherwise in (("actor", pair.actor, "None selected"), ("reactor", pair.reactor, "New body")):
            row = layout.split(factor=0.25)
            row.label(text=name.capitalize())
            row.prop(settings, name, text="", icon="ARMATURE_DATA", placeholder=rig.name if rig else otherwise)
        row = layout.row(align=True)
        row.scale_y = 1.2
        row.prop(settings, "prompt", text="", placeholder="What does the reactor do?")
        row.menu("MOREACT_MT_examples", text="", icon="DOWNARROW_HLT")
        row = layout.row(align=True)
        row.prop(settings, "variations")
        row.prop(settings, "seed")
        row.prop(settings, "advance_seed", text="", icon="FILE_REFRESH")
        row = layout.row(align=True)
        row.prop(settings, "loop", toggle=True, icon="LOOP_FORWARDS")
        row.prop(bpy.context.window_manager, "moreact_preview", toggle=True, icon="HIDE_OFF")

        row = layout.row(align=True)
        row.scale_y = 1.6
        if jobs.busy():
            row.progress(text=status.doing, factor=status.share)
            row.operator("moreact.cancel", text="", icon="X")
            return
        row.enabled = not pair.problem
        row.operator("moreact.generate", icon="PLAY")
        if pair.reactor:
            row.operator("moreact.generate", text="", icon="ADD").another = True
        if pair.problem:
            _say(layout, context, pair.problem)
        if status.error:
            _say(layout, context, status.error, "ERROR")
        said = [*status.notes, live.state.problem, *(live.state.shown["notes"] if live.state.shown else ())]
        for note in dict.fromkeys(said):
            if note not in ("", pair.problem, status.error):
                _say(layout, context, note)


class MOREACT_PT_takes(_Sidebar):
    bl_label = "Takes"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(takes.of(selection.selected(context).reactor))

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, take = self.layout, context.scene.moreact, shown_take(context)
        row = layout.row()
        row.template_list("MOREACT_UL_takes", "", bpy.data, "actions", settings, "take_index", rows=3)
        side = row.column(align=True)
        side.operator("moreact.flip", text="", icon="TRIA_UP").step = -1
        side.operator("moreact.flip", text="", icon="TRIA_DOWN").step = 1
        side.separator()
        side.operator("moreact.discard", text="", icon="TRASH")
        if take:
            actor = take.moreact.actor.name if take.moreact.actor else "a deleted actor"
            _say(layout, context, f"“{take.moreact.prompt}”, seed {take.moreact.seed}, to {actor}", "ACTION")
            self._draw_beats(take)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name in ("regenerate", "thin", "push", "discard_others", "use_as_actor"):
            grid.operator(f"moreact.{name}")
        grid.operator("moreact.export", text="Export…")

    def _draw_beats(self, take: bpy.types.Action) -> None:
        beats = takes.beats(take) if take.moreact.format_version <= takes.FORMAT_VERSION else []
        if [beat["text"] for beat in beats] not in ([], [take.moreact.prompt]):
            column = self.layout.box().column(align=True)
            for beat in beats:
                column.label(text=f"{beat['start']}–{beat['end']}  {beat['text']}", translate=False)
            column.operator("moreact.cues_from_beats", icon="SYNTAX_OFF")


class MOREACT_PT_direct(_Closed):
    bl_label = "Direct"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        settings = context.scene.moreact
        count = sum(cue.use for cue in settings.cues) + (settings.start != "AUTO") + bool(settings.path)
        count += bool(settings.example) + (settings.tempo != 1) + (settings.strength != 1)
        self.layout.label(text=f"{count} in use  " if count else "")

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.moreact
        form = _form(layout)
        sliders = form.column(align=True)
        sliders.prop(settings, "tempo")
        sliders.prop(settings, "strength")
        form.prop(settings, "example")
        if settings.example:
            form.prop(settings, "looseness")
        form.prop(settings, "start")
        if settings.start == "MARKER":
            row = form.row(align=True)
            row.prop(settings, "marker")
            row.operator("moreact.add_marker", text="", icon="ADD")
        row = form.row(align=True)
        row.prop(settings, "path", icon="CURVE_DATA")
        row.operator("moreact.show_path", text="", icon="ANIM_DATA")

        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for kind, name, _, icon, _ in CUE_KINDS:
            grid.operator("moreact.add_cue", text=name, icon=icon).kind = kind
        row = layout.row()
        row.template_list("MOREACT_UL_cues", "", settings, "cues", settings, "cue_index", rows=3)
        side = row.column(align=True)
        side.operator("moreact.remove_cue", text="", icon="REMOVE")
        side.operator("moreact.cues_from_markers", text="", icon="MARKER")
        if 0 <= settings.cue_index < len(settings.cues):
            self._draw_cue(settings.cues[settings.cue_index], selection.selected(context).actor)

        layout.separator(type="LINE")
        column = layout.column(align=True)
        _range(column, settings, "redo_first", "redo_last")
        column.operator("moreact.redo", icon="FILE_REFRESH")

    def _draw_cue(self, cue: Any, actor: bpy.types.Object | None) -> None:
        column = self.layout.column(align=True)
        if cue.kind in request.RANGED:
            _range(column, cue, "start", "end")
        else:
            column.prop(cue, "start", text="Frame")
        if cue.kind == "PROMPT":
            column.prop(cue, "text", text="", placeholder="What does it do then?")
        if cue.kind == "HOLD" and actor:
            form = _form(self.layout)
            form.prop(cue, "hand")
            form.prop_search(cue, "bone", actor.data, "bones")
            shifts = form.column(align=True)
            for index, way in enumerate(("Shift left", "Up", "Forward")):
                shifts.prop(cue, "offset", index=index, text=way)
        if cue.kind == "HIT" and actor:
            form = _form(self.layout)
            if not cue.weapon:
                form.prop_search(cue, "bone", actor.data, "bones", text="Limb")
            for name in ("weapon", "target", "force"):
                form.prop(cue, name)


class MOREACT_PT_sets(_Closed):
    bl_label = "Sets for games"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.moreact
        layout.enabled = not jobs.busy() and not selection.selected(context).problem
        _form(layout).prop(settings, "idle")
        layout.operator("moreact.make_set", text="Eight hit reactions", icon="FORCE_FORCE").kind = "HITS"
        layout.separator(type="LINE")
        _form(layout).prop(settings, "lines")
        layout.operator("moreact.make_set", text="A take for each line", icon="TEXT").kind = "PROMPTS"


class MOREACT_PT_options(_Closed):
    bl_label = "Options"

    def draw(self, context: bpy.types.Context) -> None:
        form, settings = _form(self.layout), context.scene.moreact
        form.prop(settings, "range")
        if settings.range == "CUSTOM":
            _range(form.column(), settings, "first", "last")
        for name in ("travel", "clearance", "clean_up"):
            form.prop(settings, name)


class MOREACT_PT_mapping(_Closed):
    bl_label = "Bone mapping"

    def draw(self, context: bpy.types.Context) -> None:
        layout, rig = self.layout, mapped_rig(context)
        layout.row().prop(context.scene.moreact, "mapped", expand=True)
        record = records.find(context.scene, rig)
        listed = record and record.mapping
        row = layout.row(align=True)
        row.operator("moreact.forget_mapping" if listed else "moreact.detect_mapping")
        row.operator("moreact.load_mapping", text="", icon="FILEBROWSER")
        if listed:
            row.operator("moreact.save_mapping", text="", icon="FILE_TICK")
            form = _form(layout).column(align=True)
            for joint, label in _JOINT_LABELS.items():
                form.prop_search(record.mapping[joint], "bone", rig.data, "bones", text=label)


CLASSES = (
    MOREACT_MT_examples,
    MOREACT_UL_takes,
    MOREACT_UL_cues,
    MOREACT_PT_main,
    MOREACT_PT_takes,
    MOREACT_PT_direct,
    MOREACT_PT_sets,
    MOREACT_PT_options,
    MOREACT_PT_mapping,
)
