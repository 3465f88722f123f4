"""A scene with its roles exchanged, so that one recipe stages both the doing and the being done to."""

from collections.abc import Callable
from dataclasses import replace

from moreact_core.data.staging.real import refitted
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.motion import skeleton as sk


def exchanged(d: SceneBuilder, make: Callable[[SceneBuilder], Scene], label: str) -> Scene:
    start = d.start and (-d.start[0] / d.start[1], 1 / d.start[1])
    scene = make(replace(d, actors=d.reactors, reactors=d.actors, body=sk.REST_OFFSETS, keyed=False, start=start))
    actor = refitted(scene.reactor, d.body / sk.body_size(d.body), scene.actor)
    return replace(scene, actor=actor, reactor=scene.actor, label=label, cued=True)
