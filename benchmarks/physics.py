"""How well blows land, falls follow them and bodies keep apart, on held-out actors.

python -m benchmarks.physics PACK [--split val] [--cases 24] [--model FOLDER]

PACK is the folder that `moreact prepare cmu --pack` writes. docs/physics.md defines each measure.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, count, islice
from pathlib import Path

import numpy as np

import moreact_core
from moreact_core.data.library import Library
from moreact_core.data.staging.attacks import Attack, attack
from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.floor import Unusable, direction, flat
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.scenes import draw
from moreact_core.data.staging.styles import random_body
from moreact_core.features.channels import FPS
from moreact_core.generate.controls import Controls, Start
from moreact_core.generate.model import Model
from moreact_core.metrics.overlap import overlap
from moreact_core.metrics.physical import accelerations, distances
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion

Measures = Iterator[tuple[str, float]]
# Metres, radians and seconds, for a body of size 1.
ON_THE_JAW, OVERLAP, LYING, ON_THE_FLOOR, ON_THE_BODY = 0.22, 0.03, 0.35, 0.15, 0.2
SAME_FACING, ALONG_THE_BLOW = np.radians(30), np.radians(60)
GIVING_WAY, IN_TIME = 0.1, 0.3
CLOSE = {"hug": "hugs them", "salsa": "dances salsa with them", "link_arms": "links arms with them and walks"}
STRUCK = {"hit": "takes the hit", "stagger": "is pushed and stumbles back"}
TRUNK = [sk.PELVIS, *sk.SPINE, sk.NECK, *sk.HIPS, *sk.KNEES]


def builders(library: Library, split: str) -> Iterator[SceneBuilder]:
    actors, reactors = ClipPool(library, split), ClipPool(library, "train")
    for rng in map(np.random.default_rng, count()):
        yield SceneBuilder(rng, actors, reactors, random_body(library.meetings[0].actor.offsets, rng))


def punchers(made: Iterator[SceneBuilder]) -> Iterator[Attack]:
    for d in made:
        with suppress(Unusable):
            blow = attack(d, 4 * FPS, none=0, shove=0, kicks=0, feet=0)
            if all(event.joint in sk.WRISTS for event in blow.events):
                yield blow


def scenes(made: Iterator[SceneBuilder], kind: str) -> Iterator[Scene]:
    for d in made:
        with suppress(Unusable):
            if (scene := draw(d, kind)).cued or kind in CLOSE:
                yield scene


def punched(model: Model, blow: Attack, seed: int) -> Measures:
    actor, size = blow.actor, blow.actor.size
    reactor = model.react(actor, "is punched in the jaw", seed)
    gaps = [actor.joints[e.frame, e.joint] - reactor.joints[e.frame, [sk.NECK, sk.HEAD]] for e in blow.events]
    yield "the fist reaches the jaw", rot.length(np.array(gaps)).min() < ON_THE_JAW * size

    main = blow.events[0]
    place, yaw = main.tip(actor) + 0.2 * main.aim(actor), np.angle(main.aim(actor)) + seed % 4 * np.pi / 2
    reactor = model.react(actor, "is punched", seed, Controls(start=Start(place.imag, place.real, yaw)))
    before = max(min(reactor.impacts, default=main.frame) - 2, 0)
    yield "a set facing holds", np.cos(facing(reactor.joints[before]) - yaw) > np.cos(SAME_FACING)


def knocked_down(model: Model, blow: Attack, seed: int) -> Measures:
    actor, takes = blow.actor, [model.react(blow.actor, "is knocked down", 3 * seed + n) for n in range(3)]
    ends = [take[-1:].scaled(1 / take.size) for take in takes]
    for take, end in zip(takes, ends, strict=True):
        frame, joints = min(take.impacts, default=blow.frame), end.joints[0]
        aim = min(blow.events, key=lambda event: abs(event.frame - frame)).aim(actor)
        along = (direction(flat(take.joints[-1, sk.CHEST] - take.root[frame])) / aim).real > np.cos(ALONG_THE_BLOW)
        yield "lies along the blow", along and joints[[sk.PELVIS, sk.HEAD], 1].max() < LYING
        limbs = joints[sk.WRISTS + sk.ANKLES]
        resting = (limbs[:, 1] < ON_THE_FLOOR) | (rot.length(limbs[:, None] - joints[TRUNK]).min(1) < ON_THE_BODY)
        yield "limbs at rest, nothing under the floor", resting.all() and take.joints[..., 1].min() >= 0
    shapes = [distances(end, end, list(range(sk.JOINTS))) for end in ends]
    yield from (("lying poses differ by (m)", np.abs(a - b).mean()) for a, b in combinations(shapes, 2))


def gives_way(motion: Motion) -> float:
    """The second at which the chest or head has first left its place."""
    upper = motion.joints[:, [sk.CHEST, sk.HEAD], ::2] / motion.size
    moved = rot.length(upper[FPS // 4 :] - upper[: -(FPS // 4)]).max(1) > GIVING_WAY
    return (int(moved.argmax()) + FPS // 4) / FPS if moved.any() else np.inf


def on_time(model: Model, scene: Scene, seed: int) -> Measures:
    reference, due = scene.reactor, gives_way(scene.reactor)
    if abs(due - scene.peaks[0] / FPS) < IN_TIME:  # the reference stands until it is struck
        start = Start(*map(float, reference.root[0, ::2]))
        controls = Controls(start=start, size=1 / scene.actor.size)
        late = gives_way(model.react(scene.actor, STRUCK[scene.label.partition("+")[0]], seed, controls)) - due
        yield "gives way on time", abs(late) <= IN_TIME
        yield "gives way too early", late < -IN_TIME


def close(model: Model, kind: str, actor: Motion, reference: Motion, seed: int) -> Measures:
    reactor = model.react(actor, CLOSE[kind], seed)
    yield from ((f"frames with overlap: {kind}", deep) for deep in overlap(actor, reactor) > OVERLAP * actor.size)
    ratio = accelerations(reactor).mean() / reactor.size / (accelerations(reference).mean() / reference.size)
    yield f"acceleration over the reference's: {kind}", ratio


def measure(model: Model, library: Library, split: str, cases: int) -> Measures:
    made = builders(library, split)
    for seed, blow in enumerate(islice(punchers(made), cases)):
        yield from punched(model, blow, seed)
        yield from knocked_down(model, blow, seed)
    for kind in STRUCK:
        for seed, scene in enumerate(islice(scenes(made, kind), cases)):
            yield from on_time(model, scene, seed)
    for kind in ("hug", "link_arms"):
        for seed, scene in enumerate(islice(scenes(made, kind), cases // 2)):
            yield from close(model, kind, scene.actor, scene.reactor, seed)
    dances = [meeting for meeting in library.meetings if meeting.split == split and meeting.spans[0].kind == "salsa"]
    for seed in range(cases // 2):
        dance, first = dances[seed % len(dances)], seed // len(dances) * 4 * FPS
        part = slice(first, first + 7 * FPS)
        yield from close(model, "salsa", dance.actor[part], dance.reactor[part], seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--cases", type=int, default=24)
    parser.add_argument("--model", type=Path)
    options, values = parser.parse_args(), defaultdict(list)
    library = Library.load(options.pack / "clips.npz")
    for name, value in measure(moreact_core.load(options.model), library, options.split, options.cases):
        values[name].append(float(value))
    for name, listed in values.items():
        print(f"{name:48} {np.mean(listed):6.3f}  of {len(listed)}")


if __name__ == "__main__":
    main()
