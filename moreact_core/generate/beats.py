"""Frames for the steps of a prompt, from the take's length and what the actor does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from moreact_core.generate.controls import Controls
from moreact_core.generate.cues import ActorCues, Moment
from moreact_core.motion.motion import Beat
from moreact_core.text import word_classes as wc
from moreact_core.text.actions import WATCHING, answers_a_blow, is_passive, is_refusal, main_verb, posture_after
from moreact_core.text.beats import Step
from moreact_core.text.cues import BLOW_EVENTS, Cue, Time, named_blow, repeats
from moreact_core.text.manner_words import read_manner

LEFT_OUT = "Left out"  # how every note on unused words begins

# Seconds. A pair is the least that will do, and the usual.
_BRIEF, _ORDINARY, _CHANGE_OF_LEVEL, _FROM_THE_FLOOR = (0.8, 1.5), (1.1, 2.3), (1.5, 2.5), (2.2, 3.5)
_AFTER_A_BLOW, _AFTER_GIVING_WAY, _AFTER_A_TOUCH = (0.3, 0.7), (1.0, 1.8), (1.0, 2.0)
_BEFORE_A_BLOW, _BEFORE_A_TOUCH = 0.6, 1.5  # in which the answer begins
_LEAST_WARNING = 0.15  # between two answers, so that each has its own blow
_LONGEST_TOUCH = 5.0
_REACTION_TIME = 0.15
_SHORTEST_WAIT = 0.3
_MOST_STRETCH = 1.4  # times the usual length; time beyond that goes to the last beat
_REPEAT = 0.85  # from one of a counted action to the next, as a share of its usual length
_FURTHER_CLAUSE = 0.5  # what each "and" adds to a beat's length, as a share
_MEETS_A_HAND = re.compile(
    r"\bshak\w+ (?:\S+ )?hands?\b|handshake|\bfives?\b|fist.?bump|bumps? fists|\b(?:catch|hug|embrac)"
)


@dataclass
class _Slot:
    """In frames."""

    text: str
    least: float
    usual: float
    stretches: bool = True
    ends: bool = False  # when its time is up, even with nothing to follow


def left_out(phrases: Sequence[str], why: str) -> str:
    quoted = ", ".join(f'"{phrase}"' for phrase in phrases)
    return f"{LEFT_OUT} {quoted}: {why}."


def _seconds_for(text: str, earlier: str) -> tuple[float, float]:
    verb, words = main_verb(text), text.split()
    if verb == "rise" or (verb in ("get", "stand") and not {"up", "feet"}.isdisjoint(words)):
        seconds = _CHANGE_OF_LEVEL if posture_after(earlier) in ("sitting", "crouching") else _FROM_THE_FLOOR
    elif posture_after(text) or verb == "bow":
        seconds = _CHANGE_OF_LEVEL
    else:
        seconds = _BRIEF if verb in wc.BRIEF else _ORDINARY
    scale = (1 + _FURTHER_CLAUSE * min(words.count("and"), 2) + _REPEAT * (repeats(text) - 1)) / read_manner(text).tempo
    return seconds[0] * scale, seconds[1] * scale


def _counted(moments: Sequence[Moment], which: Sequence[int]) -> list[Moment]:
    return [moments[number - (number > 0)] for number in which if abs(number) <= len(moments)]


def _moments(cue: Cue, cues: ActorCues, start: int, end: int) -> list[Moment]:
    """Those in the range that the words may mean. Counting is from the take's start, or else from the range's."""
    everywhere = cues[cue.event] if cue.event else []
    inside = [moment for moment in everywhere if start <= moment.start < end]
    if not cue.which:
        return inside
    return sorted(
        [moment for moment in _counted(everywhere, cue.which) if start <= moment.start < end]
        or _counted(inside, cue.which)
    )


def peaks_of(beat: Beat, cues: ActorCues, tempo: float) -> list[int]:
    """The frames on which the beat must peak, if its words pick out blows or count. Otherwise the networks choose."""
    text, count = beat.text.lower(), repeats(beat.text.lower())
    if is_refusal(text):
        return []
    if answers_a_blow(text):
        cue = named[0] if (named := named_blow(text)) else Cue("blow")
        if not (cue.which or count > 1 or cue.event != "blow"):
            return []
        blows = [moment.start for moment in _moments(cue, cues, beat.start, beat.end)]
        if len(blows) >= count > 1:
            return blows[:count]
        if count == 1:
            return blows if cue.which or len(blows) < len(_moments(Cue("blow"), cues, beat.start, beat.end)) else []
    if count == 1 or main_verb(text) not in wc.COUNTABLE:
        return []
    length = min(beat.end - beat.start, _seconds_for(text, "")[1] * cues.fps / tempo)
    once = length / (1 + _REPEAT * (count - 1))
    return sorted({beat.start + int(once * (0.5 + number * _REPEAT)) for number in range(min(count, beat.end))})


class _Timeline:
    """Steps in order. One with a cue opens a stretch, which it shares with the steps that follow it."""

    def __init__(self, start: int, end: int, cues: ActorCues, controls: Controls) -> None:
        self.start, self.end, self.cues, self.controls = start, end, cues, controls
        self.stretches: list[tuple[int, list[_Slot]]] = [(start, [])]
        self.notes: list[str] = []
        self._answered = start - 1  # the frame of the last cue that was used

    def _frames(self, time: Time) -> float:
        return time.amount * (self.cues.fps if time.unit == "seconds" else 1)

    @property
    def _slots(self) -> list[_Slot]:
        return self.stretches[-1][1]

    @property
    def _free_from(self) -> float:
        return self.stretches[-1][0] + sum(slot.least for slot in self._slots)

    def _missing(self, cue: Cue, words: str = "") -> None:
        if cue.event:
            why = "the actor was not seen to do that in time; check the actor's frames, or set a frame to react at"
        else:
            why = "that cannot be told from the actor's motion; give the action a range or a frame to react at"
        if cue.words:
            self.notes.append(left_out([words or cue.words], why))

    def _next(self, cue: Cue, among: Sequence[Moment] = ()) -> list[Moment]:
        """The cue's moments that are still to come. One that is only implied must leave time for the steps before."""
        moments = among or _moments(cue, self.cues, self.start, self.end)
        later = [moment for moment in moments if moment.start > self._answered]
        in_time = [moment for moment in later if moment.start >= self._free_from]
        found = later if cue.which else in_time or (later if cue.words else [])
        return found if cue.which or cue.every else found[:1]

    def _wait(self, frames: float) -> None:
        if self._slots and posture_after(self._slots[-1].text):
            self._slots[-1].least += frames
            self._slots[-1].usual += frames
        else:
            self._slots.append(_Slot(WATCHING, frames, frames, stretches=False))

    def _open(self, frame: float, wait: bool) -> int:
        """The frame on which a new stretch begins."""
        begin, fps = self.stretches[-1][0], self.cues.fps
        if not self._slots and not (wait and frame - begin >= _SHORTEST_WAIT * fps):
            return begin
        if not self._slots:
            self._wait(0)
        self.stretches.append((min(max(round(frame), begin + 1), self.end), []))
        return self.stretches[-1][0]

    def _answer(self, slot: _Slot, moments: Sequence[Moment], before: float, after: tuple[float, float]) -> None:
        first, last, fps = moments[0].start, moments[-1].start, self.cues.fps
        begin = self._open(max(first - before * fps, min(self._free_from, first - _LEAST_WARNING * fps)), wait=False)
        slot.least, slot.usual = (last - begin + seconds * fps for seconds in after)
        slot.stretches, self._answered = False, last

    def _start_on_cue(self, step: Step, slot: _Slot) -> bool:
        """False if the step is only about a blow that never comes."""
        text, cue, fps = step.text.lower(), step.cue, self.cues.fps
        named, verb = named_blow(text), main_verb(text)
        if answers_a_blow(text) and (not cue or cue.event in BLOW_EVENTS):
            if not (cue or named) and verb in wc.YIELDING and self._slots:
                return True  # it follows from the step before
            cue = named[0] if named and (named[0].which or not cue) else cue or Cue("blow")
            moments = self._next(cue, self.cues.hits if is_passive(text) and not cue.which else ())
            gives_way = any(main_verb(word) in wc.YIELDING for word in text.split()) or posture_after(text)
            if moments:
                self._answer(slot, moments, _BEFORE_A_BLOW, _AFTER_GIVING_WAY if gives_way else _AFTER_A_BLOW)
                slot.least, slot.usual = (n + (repeats(text) - 1) * _BRIEF[1] * fps for n in (slot.least, slot.usual))
            if len(moments) < max(len(cue.which), 1):
                dropped = bool(cue.which and not moments and self._slots)
                self._missing(cue, step.text if dropped else "")
                return not dropped
            return True
        meets = (cue.event == "reach" and verb in wc.TOUCHES) if cue else _MEETS_A_HAND.search(text)
        cue = cue or (Cue("reach") if meets else None)
        if not cue or cue.relation == "before":
            return True
        if not (moments := self._next(cue)):
            self._missing(cue)
        elif meets:
            held = min((moments[0].end - moments[0].start) / fps, _LONGEST_TOUCH)
            self._answer(slot, moments, _BEFORE_A_TOUCH, (_AFTER_A_TOUCH[0], max(_AFTER_A_TOUCH[1], held)))
        else:
            self._answered = moments[0].start
            frame = (moments[0].end if cue.relation == "after" else moments[0].start) + _REACTION_TIME * fps
            self._open(min(frame, self.end - slot.least), wait=True)
        return True

    def add(self, step: Step, react_at: int | None, alone: bool) -> None:
        fps, earlier = self.cues.fps, self._slots[-1].text if self._slots else ""
        least, usual = (seconds * fps / self.controls.tempo for seconds in _seconds_for(step.text, earlier))
        slot = _Slot(step.text, least, usual)
        if react_at is not None:
            self._answer(slot, [Moment(react_at, react_at)], usual / fps / 2, (least / fps / 2, usual / fps / 2))
        elif step.clock:
            frame = self._frames(step.clock) - self.controls.first_frame * (step.clock.unit == "frames")
            if self.stretches[-1][0] <= frame < self.end:
                self._open(frame, wait=True)
            else:
                self.notes.append(left_out([f"at {step.clock}"], "that is out of order, or outside the frames"))
        elif (step.cue or not alone or named_blow(step.text.lower())) and not self._start_on_cue(step, slot):
            return
        if step.delay and react_at is None:
            self._wait(self._frames(step.delay))
        length = self._frames(step.duration) if step.duration else None
        if step.until and (moments := self._next(step.until)):
            length = max(moments[0].start - self._free_from, least)
        elif step.until:
            self._missing(step.until)
        self._slots.append(slot if length is None else _Slot(step.text, length, length, stretches=False, ends=True))

    def _fit(self, slots: list[_Slot], start: int, end: int) -> list[Beat]:
        room, needed, count = end - start, 0.0, 0
        while count < len(slots) and (not count or needed + slots[count].least <= room):
            needed, count = needed + slots[count].least, count + 1
        slots, late = slots[:count], [slot.text for slot in slots[count if room else 0 :] if slot.text != WATCHING]
        if late:
            self.notes.append(left_out(late, "there is no time; lengthen the take or shorten the prompt"))
        usual = sum(slot.usual for slot in slots)
        if usual > room:
            share = max(room - needed, 0) / max(usual - needed, 1e-6)
            lengths = [slot.least + share * (slot.usual - slot.least) for slot in slots]
        else:
            stretch = 1 + (room - usual) / (sum(slot.usual for slot in slots if slot.stretches) or 1)
            lengths = [slot.usual * (min(stretch, _MOST_STRETCH) if slot.stretches else 1) for slot in slots]
        beats, reached = [], float(start)
        for slot, length in zip(slots, lengths, strict=True):
            beats.append(Beat(round(reached), min(round(reached + length), end), slot.text))
            reached += length
        last = beats.pop()
        if slots[-1].ends and end - last.end >= _SHORTEST_WAIT * self.cues.fps:
            return [*beats, last, Beat(last.end, end, WATCHING)]
        return [*beats, Beat(last.start, end, last.text)]

    def beats(self) -> list[Beat]:
        ends = [begin for begin, _ in self.stretches[1:]] + [self.end]
        fitted = (self._fit(slots, begin, end) for (begin, slots), end in zip(self.stretches, ends, strict=True))
        return [beat for beats in fitted for beat in beats if beat.start < beat.end]


def lay_out(
    steps: list[Step], start: int, end: int, cues: ActorCues, controls: Controls
) -> tuple[list[Beat], list[str]]:
    """Beats that fill the range, and notes on the words that were left out."""
    # The user's moments go to the steps in order; where they are too few, travel goes without.
    moments = sorted(frame for frame in controls.react_at if start <= frame < end)
    keenest = sorted(range(len(steps)), key=lambda number: main_verb(steps[number].text) in wc.TRAVEL)
    react_at = dict(zip(sorted(keenest[: len(moments)]), moments, strict=False))
    timeline = _Timeline(start, end, cues, controls)
    for number, step in enumerate(steps):
        timeline.add(step, react_at.get(number), alone=len(steps) == 1)
    return timeline.beats(), timeline.notes
