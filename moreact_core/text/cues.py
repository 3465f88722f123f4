"""Words that tie a beat to a time: something that the actor does, a delay or a duration."""

import re
from dataclasses import dataclass
from typing import Literal

from moreact_core.text import word_classes as wc
from moreact_core.text.grammar import word_set
from moreact_core.text.verbs import as_verb

Event = Literal["blow", "punch", "kick", "reach", "turn", "move", "stop", "stoop", "lower", "rise", "jump"]
Relation = Literal["when", "after", "before"]
BLOW_EVENTS = ("blow", "punch", "kick")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "last": -1, "final": -1} | {
    "1st": 1,
    "2nd": 2,
    "3rd": 3,
    "4th": 4,
}
_EVENT_VERBS: dict[Event, frozenset[str]] = {
    "reach": word_set("offer extend reach point wave raise beckon salute throw toss hold open lift"),
    "turn": word_set("turn spin pivot"),
    "stop": word_set("stop halt arrive pause freeze finish"),
    "stoop": word_set("bow bend stoop duck curtsy"),
    "lower": word_set("sit kneel crouch squat lie fall collapse drop"),
    "rise": word_set("rise"),
    "jump": word_set("jump hop leap"),
    "move": wc.TRAVEL,
}
_ORDINAL = "|".join(_ORDINALS)
_NUMBER = rf"(?:\d{{1,6}}(?:\.\d+)?|half a|(?:a )?(?:{'|'.join(wc.NUMBERS)})(?: of)?)"
_WHICH = rf"(?:{_ORDINAL})(?:(?:,| and|, and) (?:the )?(?:{_ORDINAL})){{0,5}}(?: (?:two|three|four))?"
_BLOW = rf"(?:{'|'.join(sorted(wc.BLOWS))})(?P<many>e?s)?"
_NAMED_BLOW = re.compile(
    r"(?:\b(?P<relation>after|before|until|when|as|once) )?"
    rf"\b(?:(?:the|his|her|their|an?|\w+'s|(?P<all>every|each|both|all(?: the)?)) )"
    rf"(?:(?P<which>{_WHICH}) )?(?:(?!to )\w+ )??(?P<blow>{_BLOW})\b(?: (?:lands|connects|comes|misses))?"
)
_BARE_ORDINAL = re.compile(
    rf"\b(?:the|his|her) (?P<which>{_WHICH}|next)(?: one| ones)?(?=$|,| with | too| by | and | in | on | to )"
)
_A_MOMENT = r"a (?:brief |short )?(?:moment|beat|pause|bit|while)"
_SPAN = rf"(?:(?P<number>{_NUMBER}) ?(?P<unit>seconds?|secs?|s|frames?)|{_A_MOMENT})"
_DURATION = re.compile(rf"(?:,? ?\bfor (?:about )?|(?:(?<=waits)|(?<=wait)|(?<=pauses)) ){_SPAN}\b")
_DELAY = re.compile(rf",? ?\bafter (?:about )?{_SPAN}\b,?")
_CLOCK = re.compile(
    r",? ?\b(?:at|on|from) (?:frame (?P<frame>\d{1,7})|(?P<second>\d{1,6}(?:\.\d+)?) ?(?:seconds?|s))\b,?"
)
_COUNT = re.compile(rf"\b(?:(twice|thrice)|({_NUMBER}) times)\b")
_MOMENT_SECONDS = 1.0


@dataclass(frozen=True)
class Cue:
    """Something that the actor does. `event` is None when it is nothing that geometry can find."""

    event: Event | None
    relation: Relation = "when"
    which: tuple[int, ...] = ()  # counted from 1, and −1 for the last; empty for the next
    every: bool = False
    words: str = ""  # to quote if it is not found; empty for a cue that is only implied


@dataclass(frozen=True)
class Time:
    amount: float
    unit: Literal["seconds", "frames"] = "seconds"

    def __str__(self) -> str:
        return f"frame {self.amount:g}" if self.unit == "frames" else f"{self.amount:g} seconds"


def _number(words: str) -> float:
    if words == "half a":
        return 0.5
    word = words.removeprefix("a ").removesuffix(" of")
    return wc.NUMBERS.get(word) or float(word)


def _which(words: str | None) -> tuple[int, ...]:
    """ "First and third" -> (1, 3); "last two" -> (−2, −1)."""
    said = re.findall(r"\w+", words or "")
    places = [_ORDINALS[word] for word in said if word in _ORDINALS]
    if places and (count := wc.NUMBERS.get(said[-1])):
        return tuple(range(-count, 0) if places[0] < 0 else range(places[0], places[0] + count))
    return tuple(places)


def _blow_event(noun: str) -> Event:
    verb = as_verb(noun)
    noun = verb.base if verb else noun.removesuffix("s")
    return "kick" if noun in wc.FEET else "punch" if noun in wc.FISTS - {"swing"} else "blow"


def named_blow(text: str) -> tuple[Cue, re.Match[str]] | None:
    """The actor's blow that a reactor's clause names, as in "ducks the second punch" and "runs after the kick"."""
    if not (match := _NAMED_BLOW.search(text)):
        return None
    which, relation = _which(match["which"]), match["relation"]
    return Cue(
        _blow_event(match["blow"]),
        "after" if relation == "after" else "before" if relation in ("before", "until") else "when",
        which,
        bool(match["all"] or match["many"]) and not which,
        match[0] if which or relation else "",
    ), match


def with_blow_named(text: str, earlier: str) -> str:
    """ "Blocks the second" -> "blocks the second punch", after "ducks the first punch"."""
    if not (match := _BARE_ORDINAL.search(text)):
        return text
    named = _NAMED_BLOW.search(earlier)
    if not named and not any((verb := as_verb(word)) and verb.base in wc.DEFENCES for word in text.split()):
        return text
    noun = named["blow"].removesuffix(named["many"] or "") if named else "blow"
    noun += ("es" if noun.endswith("h") else "s") * (len(_which(match["which"])) > 1)
    return f"{text[: match.end('which')]} {noun}{text[match.end() :]}"


def actor_cue(predicate: str, relation: Relation, words: str) -> Cue:
    """The cue in what the actor is said to do, such as "throws a second punch"."""
    said = predicate.split()
    verbs = [found.base for word in said if (found := as_verb(word))]
    if verbs[1:] and verbs[0] in ("start", "begin", "try", "be", "have"):
        verbs = verbs[1:]
    verb, which = verbs[0] if verbs else "", _which(" ".join(word for word in said[:-1] if word in _ORDINALS))
    event: Event | None = next((event for event, known in _EVENT_VERBS.items() if verb in known), None)
    if named := named_blow(predicate):
        event = named[0].event
    elif verb in wc.ATTACKS:
        event = _blow_event(verb)
    elif verb in ("get", "stand") and "up" in said:
        event = "rise"
    elif verb in ("get", "come", "be") and not {"close", "near"}.isdisjoint(said):
        event = "stop"
    return Cue(event, relation, which, words=words)


def _time(match: re.Match[str]) -> Time:
    if not match["number"]:
        return Time(_MOMENT_SECONDS)
    return Time(_number(match["number"]), "frames" if match["unit"].startswith("frame") else "seconds")


def _without(match: re.Match[str]) -> str:
    return " ".join(f"{match.string[: match.start()]} {match.string[match.end() :]}".split()).replace(" ,", ",")


def take_duration(text: str) -> tuple[str, Time | None]:
    """The text without "for two seconds", and that time."""
    match = _DURATION.search(text)
    return (_without(match), _time(match)) if match else (text, None)


def take_delay(text: str) -> tuple[str, Time | None]:
    """The text without "after a moment", and that time."""
    match = _DELAY.search(text)
    return (_without(match), _time(match)) if match else (text, None)


def take_clock(text: str) -> tuple[str, Time | None]:
    """The text without "at frame 40" or "at 2 seconds", and that time."""
    if not (match := _CLOCK.search(text)):
        return text, None
    return _without(match), Time(float(match["frame"]), "frames") if match["frame"] else Time(float(match["second"]))


def repeats(text: str) -> int:
    """3 for "three times", and 1 when the words do not count."""
    if not (match := _COUNT.search(text)):
        return 1
    return max(int(_number(match[2])), 1) if match[2] else 2 if match[1] == "twice" else 3
