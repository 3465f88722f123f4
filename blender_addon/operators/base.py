"""What operators share: a MoReactError becomes a report, and a button's job runs in the background."""

import bpy

from moreact_core import MoReactError

from .. import jobs, live, selection, takes


def shown_take(context: bpy.types.Context) -> bpy.types.Action | None:
    return takes.current(selection.selected(context).reactor)


class Command(bpy.types.Operator):
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set:
        try:
            self.run(context)
        except MoReactError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        jobs.redraw()
        return {"FINISHED"}


class TakeCommand(Command):
    """Works on the take that the reactor plays."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        take = shown_take(context)
        problem = selection.unkeyable(take.moreact.reactor) if take else "Generate a take, or pick one from the list."
        if problem:
            cls.poll_message_set(problem)
        return not problem


class JobCommand(Command):
    """From a script it waits for the result; from a button it does not. The job pushes its own undo step."""

    bl_options = set()

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        raise NotImplementedError

    def _start(self, context: bpy.types.Context) -> None:
        if jobs.busy():
            raise MoReactError("MoReact is still working; wait, or cancel it.")
        jobs.start(self.bl_label, live.after_preview(self.steps(context)))

    def run(self, context: bpy.types.Context) -> None:
        self._start(context)
        jobs.wait()
        if jobs.status.error:
            raise MoReactError(jobs.status.error)
        for note in jobs.status.notes:
            self.report({"WARNING"}, note)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set:
        try:
            self._start(context)
        except MoReactError as error:
            jobs.status.error, jobs.status.notes = str(error), []
        jobs.watch()
        return {"FINISHED"}
