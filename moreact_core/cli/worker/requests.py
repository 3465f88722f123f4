"""What the add-on can ask of the worker."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.cast import Cast, read_cast
from moreact_core.cli.worker.export import bake
from moreact_core.cli.worker.keying import keyed
from moreact_core.cli.worker.new_rig import new_rig
from moreact_core.errors import MoReactError
from moreact_core.generate.controls import Controls
from moreact_core.generate.model import Model, Progress, stretch
from moreact_core.generate.sets import ReactionSet, SetTake
from moreact_core.wire import Message

Made = tuple[SetTake, Message]  # a take, and what the add-on is told besides its keys

_previewed: dict[int, Cast] = {}  # the last preview's, by the number that the add-on gave it


def map_bones(request: Message) -> Message:
    """A rig that is refused gets an empty list, for the user to fill in."""
    try:
        return {"bones": Armature(**request["armature"]).bone_map, "notes": []}
    except MoReactError as error:
        return {"bones": {}, "notes": [str(error)]}


def _variations(request: Message, cast: Cast, controls: Controls, model: Model, progress: Progress) -> Iterator[Made]:
    order, seeds = request["order"], request["seeds"]
    for done, seed in enumerate(seeds):
        report = stretch(progress, done / len(seeds), (done + 1) / len(seeds))
        motion = model.react(cast.actor, order["prompt"], seed, controls, order["clean_up"], report)
        yield SetTake("", order["prompt"], motion), {"seed": seed}


def _set(request: Message, cast: Cast, controls: Controls, model: Model, progress: Progress) -> Iterator[Made]:
    order, (seed,) = request["order"], request["seeds"]
    asked, first = order["set"], order["frames"][0]
    making = ReactionSet(model, cast.actor, seed, replace(controls, avoid=()), cast.idle, order["clean_up"], progress)
    for take in making.hits() if asked["kind"] == "HITS" else making.prompts(asked["prompts"]):
        if asked.get("only", take.name) == take.name:
            own = {
                "name": take.name,
                "prompt": take.text,
                "frames": [first + take.first, first + take.end - 1],
                "loop": take.loop,
                "set": asked | {"only": take.name, "frames": order["frames"]},
            }
            yield take, {"seed": seed, "order": own}


def react(request: Message, model: Model, progress: Progress) -> Message:
    order, cast = request["order"], read_cast(request)
    controls, target, made, takes = cast.controls(request), cast.target, None, []
    for take, facts in (_set if order.get("set") else _variations)(request, cast, controls, model, progress):
        motion = cast.sized(take.motion)
        if target is None:
            target, lengths = new_rig(motion)
            made = {"bones": target.bones, "parents": target.parents, "rest": target.rest, "lengths": lengths}
            made |= {"placement": target.basis[0], "scale": motion.size / motion.space.metres_per_unit}
        meanwhile = target
        if len(target.outer) > 1:  # its parent moves, and a set's take has frames of its own
            meanwhile = replace(
                target, outer=target.outer[np.arange(take.first, take.end).clip(0, len(cast.actor) - 1)]
            )
        actor = take.overlay(cast.actor) if cast.in_scale else None
        takes.append(keyed(motion, meanwhile, actor, order | facts.get("order", {}), controls) | facts)
    return {"takes": takes, "new_rig": made, "notes": cast.notes}


def preview(request: Message, model: Model) -> Message:
    """The joints in the world, to be drawn."""
    order, number = request["order"], request["cast"]
    if number not in _previewed:
        _previewed.clear()
        _previewed[number] = read_cast(request)
    cast = _previewed[number]
    controls = cast.controls(request)
    made = model.react(cast.actor, order["prompt"], request["seeds"][0], controls, order["clean_up"], None, True)
    motion = cast.sized(made)
    return {
        "joints": motion.space.from_core(motion.joints).astype(np.float32),
        "scale": motion.size / motion.space.metres_per_unit,
        "first": order["frames"][0],
        "notes": [*cast.notes, *motion.notes],
    }


def answer(request: Message, model: Callable[[], Model], progress: Progress) -> Message:
    """`model` loads it, for the requests that need one."""
    match request["kind"]:
        case "map":
            return map_bones(request)
        case "export":
            return bake(request, progress)
        case "preview":
            return preview(request, model())
        case _:
            return react(request, model(), progress)
