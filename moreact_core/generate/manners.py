"""Side and tempo where the networks fall short: a take drawn in a mirror, or against a faster or slower clock."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from moreact_core.generate.beats import left_out
from moreact_core.generate.conditioning import Action
from moreact_core.generate.controls import Controls, Start
from moreact_core.generate.networks import Networks
from moreact_core.generate.take import Options, make_take
from moreact_core.motion.manner import DIRECTIONS, TEMPOS, measure_manner
from moreact_core.motion.motion import Beat, Motion
from moreact_core.text import word_classes as wc
from moreact_core.text.actions import WATCHING, answers_a_blow, main_verb
from moreact_core.text.manner_words import without_tempo
from moreact_core.text.rewording import mirrored

Overlay = Callable[[Motion], Motion]
_SIDED = ("hand", "foot", "sideways", "turn")
_SHORTEST = 0.5  # seconds of a beat that can be measured
_WORDS = {
    "hand": ("the right hand", "the left hand"),
    "foot": ("lifting the right leg", "lifting the left leg"),
    "sideways": ("to the right", "to the left"),
    "forward": ("backwards", "forward"),
    "turn": ("to the right", "to the left"),
    "away": ("towards the actor", "away"),
    "around": ("", "round the actor"),
}


def _agreement(
    take: Motion, actor: Motion, beats: Sequence[Beat], actions: Sequence[Action]
) -> dict[tuple[int, str], int]:
    """For each beat's number and each direction that it names: 1 if the take goes that way, −1 the other, else 0."""
    agreement: dict[tuple[int, str], int] = {}
    for number, (beat, action) in enumerate(zip(beats, actions, strict=True)):
        asked = {name: way for name in DIRECTIONS if (way := getattr(action.manner, name))}
        if asked and beat.end - beat.start > _SHORTEST * actor.fps:
            shown = measure_manner(take[beat.start : beat.end], actor[beat.start : beat.end])
            agreement |= {(number, name): way * getattr(shown, name) for name, way in asked.items()}
    return agreement


def _with_motions(controls: Controls, change: Callable[[Motion], Motion]) -> Controls:
    return replace(
        controls,
        pins=tuple(replace(pin, pose=change(pin.pose)) for pin in controls.pins),
        redo=controls.redo and replace(controls.redo, take=change(controls.redo.take)),
        avoid=tuple(map(change, controls.avoid)),
    )


def _in_a_mirror(
    networks: Networks, actor: Motion, actions: Sequence[Action], controls: Controls, options: Options, overlay: Overlay
) -> Motion:
    """The networks favour one side, so the mirror image of a mirrored scene has the other."""
    start, route = controls.start, controls.route
    controls = replace(
        _with_motions(controls, Motion.mirrored),
        start=start and Start(-start.x, start.z, start.facing and -start.facing),
        route=route and replace(route, points=np.asarray(route.points) * (-1, 1)),
    )
    flipped = [
        Action(mirrored(action.text), replace(action.manner, **{n: -getattr(action.manner, n) for n in _SIDED}))
        for action in actions
    ]
    options = replace(options, progress=None)
    take = make_take(networks, actor.mirrored(), flipped, controls, options, lambda m: overlay(m.mirrored()).mirrored())
    return replace(take.mirrored(), notes=tuple(map(mirrored, take.notes)))


def _retimed(actor: Motion, actions: Sequence[Action], controls: Controls) -> tuple[Motion, Sequence[Action], Controls]:
    """The same frames at a rate that gives the actions their one tempo, unless there are blows to keep up with."""
    tempos = {action.manner.tempo for action in actions if action.text != WATCHING}
    if len(tempos) != 1 or tempos == {1} or controls.hits or any(answers_a_blow(a.text.lower()) for a in actions):
        return actor, actions, controls
    fps = actor.fps / float(np.clip(tempos.pop(), *TEMPOS))
    usual = [Action(without_tempo(action.text), replace(action.manner, tempo=1.0)) for action in actions]
    return replace(actor, fps=fps), usual, _with_motions(controls, lambda motion: replace(motion, fps=fps))


def _notes(agreement: dict[tuple[int, str], int], beats: Sequence[Beat], actions: Sequence[Action]) -> list[str]:
    return [
        left_out(
            [_WORDS[name][getattr(actions[number].manner, name) > 0]],
            f'"{beats[number].text}" does not show it; try other words or another seed',
        )
        for (number, name), sign in agreement.items()
        if sign <= 0
    ]


def take_in_manner(
    networks: Networks,
    actor: Motion,
    beats: Sequence[Beat],
    actions: Sequence[Action],
    controls: Controls,
    options: Options,
    overlay: Overlay = lambda motion: motion,
) -> Motion:
    """As `make_take`, with each of the `actions` checked on the frames of its beat."""
    fps = actor.fps
    if "manner" not in networks.body.conditions.widths:
        actor, actions, controls = _retimed(actor, actions, controls)
    take = make_take(networks, actor, actions, controls, options, overlay)
    agreement = {} if options.preview else _agreement(take, actor, beats, actions)
    wrong = {number for (number, name), sign in agreement.items() if name in _SIDED and sign < 0}
    # A mirror would also turn another beat's handshake into a left-handed one.
    others = (action.text for number, action in enumerate(actions) if number not in wrong)
    if wrong and not (controls.holds or controls.hits or any(main_verb(text) in wc.TOUCHES for text in others)):
        other = _in_a_mirror(networks, actor, actions, controls, options, overlay)
        if sum((again := _agreement(other, actor, beats, actions)).values()) > sum(agreement.values()):
            take, agreement = other, again
    return replace(take, fps=fps, notes=(*take.notes, *_notes(agreement, beats, actions)))
