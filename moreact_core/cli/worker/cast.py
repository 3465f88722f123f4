"""The characters and clips that a request describes, read once."""

from dataclasses import dataclass

from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.directions import controls_for
from moreact_core.cli.worker.floor import on_reactors_ground
from moreact_core.cli.worker.target import Target
from moreact_core.generate.controls import Controls
from moreact_core.motion.motion import Motion
from moreact_core.rigs.to_rig import rig_size
from moreact_core.wire import Message

_COMPANY = (0.5, 2.0)  # the reactor's height over the actor's, beyond which they are surely in different units


@dataclass(frozen=True, eq=False)
class Cast:
    armature: Armature
    actor: Motion
    target: Target | None  # None: a new body
    size: float  # the reactor's height over the actor's
    example: Motion | None
    idle: Motion | None

    @property
    def in_scale(self) -> bool:
        return _COMPANY[0] <= self.size <= _COMPANY[1]

    @property
    def notes(self) -> list[str]:
        apart = (
            f"The reactor is {self.size:.3g} times the actor's height, so they cannot meet; "
            f"scale it by {1 / self.size:.3g} and generate again."
        )
        return [*self.actor.notes, *([] if self.in_scale else [apart])]

    def controls(self, request: Message) -> Controls:
        body, size = self.target.body if self.target else None, self.size if self.in_scale else 1.0
        return controls_for(request, self.armature, self.actor, body, size, self.example)

    def sized(self, motion: Motion) -> Motion:
        """A reactor that is out of scale was generated at the actor's size."""
        if self.in_scale:
            return motion
        return motion.scaled(self.size).moved(shift=motion.root[0] * (1 - self.size, 0, 1 - self.size))


def read_cast(request: Message) -> Cast:
    armature = Armature(**request["actor"])
    target = None
    if reactor := request["reactor"]:
        target = Target(**{**reactor, "body": Armature(**reactor["body"])})
    actor = on_reactors_ground(armature, target, request)
    size = rig_size(target.rig, target.body.bone_map, actor.space) / actor.size if target else 1.0
    example, idle = (Armature(**request[name]).motion() if name in request else None for name in ("example", "idle"))
    return Cast(armature, actor, target, size, example, idle)
