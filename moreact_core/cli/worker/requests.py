"""What the add-on can ask of the worker."""

from collections.abc import Callable

from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.directions import controls_for
from moreact_core.cli.worker.keying import keyed
from moreact_core.cli.worker.new_rig import new_rig
from moreact_core.cli.worker.target import Target
from moreact_core.errors import MoReactError
from moreact_core.generate.model import Model, Progress
from moreact_core.rigs.to_rig import rig_size
from moreact_core.wire import Message

_COMPANY = (0.5, 2.0)  # the reactor's height over the actor's, beyond which they are surely in different units


def map_bones(request: Message) -> Message:
    """A rig that is refused gets an empty list, for the user to fill in."""
    try:
        return {"bones": Armature(**request["armature"]).bone_map, "notes": []}
    except MoReactError as error:
        return {"bones": {}, "notes": [str(error)]}


def react(request: Message, model: Model, progress: Progress) -> Message:
    order, seeds = request["order"], request["seeds"]
    armature = Armature(**request["actor"])
    actor = armature.motion()
    target, size, notes, made = None, 1.0, [], None
    if reactor := request["reactor"]:
        target = Target(**{**reactor, "body": Armature(**reactor["body"])})
        size = rig_size(target.rig, target.body.bone_map, actor.space) / actor.size
    in_scale = _COMPANY[0] <= size <= _COMPANY[1]
    if not in_scale:
        notes.append(
            f"The reactor is {size:.3g} times the actor's height, so they cannot meet; "
            f"scale it by {1 / size:.3g} and generate again."
        )
    controls = controls_for(request, armature, actor, target.body if target else None, size if in_scale else 1.0)

    takes: list[Message] = []
    for seed in seeds:
        motion = model.react(
            actor,
            order["prompt"],
            seed,
            controls,
            order["clean_up"],
            lambda share: progress((len(takes) + share) / len(seeds)),
        )
        if not in_scale:
            motion = motion.scaled(size).moved(shift=motion.root[0] * (1 - size, 0, 1 - size))
        if target is None:
            target, lengths = new_rig(motion)
            made = {"bones": target.bones, "parents": target.parents, "rest": target.rest, "lengths": lengths}
            made |= {"placement": target.basis[0], "scale": motion.size / motion.space.metres_per_unit}
        takes.append(keyed(motion, target, actor if in_scale else None, order, controls) | {"seed": seed})
    return {"takes": takes, "new_rig": made, "notes": notes}


def answer(request: Message, model: Callable[[], Model], progress: Progress) -> Message:
    """`model` loads it, for the requests that need one."""
    if request["kind"] == "map":
        return map_bones(request)
    return react(request, model(), progress)
