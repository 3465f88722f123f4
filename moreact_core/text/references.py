"""Words that one clause takes over from another, since each beat reaches the networks alone."""

import re

from moreact_core.text import word_classes as wc
from moreact_core.text.actions import (
    main_verb,
)
from moreact_core.text.grammar import BODY_PARTS, is_adverb, parse, word_set
from moreact_core.text.rewording import mirrored

_FRAGMENT_OPENERS = word_set(
    "left right to towards toward the his her their with back backwards backward forward forwards up down away around "
    "again fast faster slower higher lower twice clockwise counterclockwise"
)
_SIDE_ONLY = BODY_PARTS | word_set("left right to the his her their with on one other side way")
_BLOWS_TAKEN = {
    "punch": "punched",
    "kick": "kicked",
    "push": "pushed",
    "shove": "shoved",
    "slap": "slapped",
    "stab": "stabbed",
}


def filled_in(fragment: str, earlier: str) -> str:
    """ "Then right", after "steps left", is "steps right"."""
    words, before = fragment.split(), parse(earlier)
    if not before or not before[0].verb or not (words[0] in _FRAGMENT_OPENERS or is_adverb(words[0])):
        return fragment
    if fragment == "again":
        return earlier
    other_side = {"left", "right", "other"}.intersection(words) - set(earlier.split())
    if set(words) <= _SIDE_ONLY and other_side and mirrored(earlier) != earlier:
        return mirrored(earlier)
    return f"{before[0].words[before[0].verb_at]} {fragment}"


def as_taken(blow: str) -> str:
    """ "Punches her in the jaw" -> "is punched in the jaw"."""
    where = re.search(r" (?:in|on) the \w+", blow)
    return f"is {_BLOWS_TAKEN.get(main_verb(blow), 'hit')}{where[0] if where else ''}"


def with_it_named(text: str, earlier: str) -> str:
    """ "Throws it back", after "catches the ball", is "throws the ball back"."""
    thing = re.search(r"\b(?:an?|the|his|her|their) (?:\w+ )??(\w+)(?= (?:to|at|for|with|up|from) |$)", earlier)
    noun = thing[1] if thing else main_verb(earlier)
    if not thing and noun not in wc.BLOWS:
        return text
    return re.sub(
        r"^((?:\w+ly )?\w+(?: under| over)?) it\b", rf"\1 {'their' if noun in wc.ARMS else 'the'} {noun}", text
    )
