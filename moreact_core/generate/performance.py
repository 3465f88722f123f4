"""From the user's words to the timed actions of a take."""

from collections.abc import Iterable
from dataclasses import replace

from moreact_core.generate.beats import lay_out, left_out, peaks_of
from moreact_core.generate.conditioning import Action
from moreact_core.generate.controls import Controls, Prompt
from moreact_core.generate.cues import ActorCues
from moreact_core.generate.gestures import under_way, with_gesture
from moreact_core.generate.manners import take_in_manner
from moreact_core.generate.networks import Networks
from moreact_core.generate.take import Options
from moreact_core.motion.motion import Beat, Motion
from moreact_core.text.actions import action_and_gesture
from moreact_core.text.beats import read_steps
from moreact_core.text.encoder import normalise
from moreact_core.text.manner_words import read_manner


def _within(beats: Iterable[Beat], start: int, end: int) -> list[Beat]:
    clipped = (Beat(max(beat.start, start), min(beat.end, end), beat.text) for beat in beats)
    return [beat for beat in clipped if beat.start < beat.end]


def plan_beats(text: str, frames: int, cues: ActorCues, controls: Controls) -> tuple[list[Beat], list[str]]:
    """Beats for every frame that is to be made, and notes on what was left out. Ranges replace the main prompt."""
    for words in (text, *(prompt.text for prompt in controls.prompts)):
        normalise(words)  # refuses an empty or over-long prompt
    start, end = (controls.redo.start, controls.redo.end) if controls.redo else (0, frames)
    main, main_notes = lay_out(read_steps(text, cues.occur), start, end, cues, controls)
    ranges = sorted(
        _within((Beat(p.start, p.end, p.text) for p in controls.prompts), start, end), key=lambda b: b.start
    )
    gaps = zip([start, *(beat.end for beat in ranges)], [*(beat.start for beat in ranges), end], strict=True)
    beats = [beat for gap in gaps for beat in _within(main, *gap)]
    notes = main_notes if beats else []
    partly_kept = bool(beats)
    for ranged in ranges:
        own, own_notes = lay_out(read_steps(ranged.text, cues.occur), ranged.start, ranged.end, cues, controls)
        beats, notes = beats + own, notes + own_notes
    shown = {beat.text for beat in beats}
    if partly_kept and (covered := [beat.text for beat in main if beat.text not in shown]):
        notes.append(left_out(covered, "a ranged prompt takes those frames"))
    return sorted(beats, key=lambda beat: beat.start), notes


def action_for(text: str, controls: Controls) -> Action:
    """What one beat's words ask of the networks, at the controls' tempo and strength."""

    def done(words: str, gesture: Action | None = None) -> Action:
        manner = read_manner(words)
        scaled = replace(manner, tempo=manner.tempo * controls.tempo, size=manner.size * controls.strength)
        return Action(words, scaled, gesture)

    action, gesture = action_and_gesture(text)
    return done(action, done(gesture) if gesture else None)


def perform(networks: Networks, actor: Motion, text: str, controls: Controls, options: Options) -> Motion:
    """The take depends on the prompts only through its beats, so that these give it again as ranged prompts."""
    frames, cues = len(actor), ActorCues(actor, controls.hits)
    beats, notes = plan_beats(text, frames, cues, controls)
    untimed = (beat for beat in beats if not any(beat.start <= frame < beat.end for frame in controls.react_at))
    peaks = [frame for beat in untimed for frame in peaks_of(beat, cues, controls.tempo)]
    # The first beat is the main action, and the last runs on into any kept frames.
    prompts = [Prompt(beat.start, frames if beat is beats[-1] else beat.end, beat.text) for beat in beats[1:]]
    timed = replace(controls, prompts=tuple(prompts), react_at=tuple(sorted({*controls.react_at, *peaks})))
    actions = [action_for(beat.text, controls) for beat in beats]

    def overlay(take: Motion) -> Motion:
        for beat, action in zip(beats, actions, strict=True):
            if action.gesture:
                start = beat.start + under_way(take[beat.start : beat.end])
                whole, quiet = [Beat(0, beat.end - start, beat.text)], replace(options, progress=None)
                gesture = take_in_manner(networks, actor[start : beat.end], whole, [action.gesture], Controls(), quiet)
                take = with_gesture(take, gesture, start)
        return take

    bodies = [replace(action, gesture=None) for action in actions]
    take = take_in_manner(networks, actor, beats, bodies, timed, options, overlay)
    if redo := controls.redo:
        beats = [*_within(redo.take.beats, 0, redo.start), *beats, *_within(redo.take.beats, redo.end, frames)]
    return replace(take, beats=tuple(beats), notes=tuple(dict.fromkeys((*notes, *take.notes))))
