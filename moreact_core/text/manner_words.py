"""The side, direction, tempo and size that the words of one action name."""

import re
from collections.abc import Iterator

from moreact_core.motion.manner import Manner
from moreact_core.text import word_classes as wc
from moreact_core.text.grammar import BODY_PARTS, DETERMINERS, is_adverb, parse, tokens, word_set
from moreact_core.text.rewording import is_side
from moreact_core.text.verbs import as_verb

SLOW, FAST, SMALL, BIG = 0.7, 1.4, 0.7, 1.25  # times the usual
_STRONGER, _WEAKER = 1.4, 0.6  # the powers to which "very" and "a little" raise them
_TEMPOS = dict.fromkeys(
    word_set(
        "slow slowly slower leisurely sluggish sluggishly lazily lazy gradually unhurriedly wearily gingerly snail's"
    ),
    SLOW,
) | dict.fromkeys(
    word_set(
        "quick quickly quicker fast faster rapid rapidly brisk briskly swift swiftly hasty hastily hurriedly hurry "
        "rush speedily frantic frantically urgently sharply abruptly"
    ),
    FAST,
)
_SIZES = dict.fromkeys(
    word_set(
        "small little slight slightly tiny subtle subtly barely gentle gently soft softly lightly weak weakly faintly "
        "shallow short bit timidly shyly halfway feebly"
    ),
    SMALL,
) | dict.fromkeys(
    word_set(
        "big large huge giant wide widely broad broadly deep deeply high long far hard wild wildly vigorous "
        "vigorously enthusiastic enthusiastically energetic energetically exaggerated exaggeratedly dramatically "
        "powerful powerfully forcefully violently"
    ),
    BIG,
)
_MOTIONS = word_set("movement movements way manner fashion strokes arcs")
_VERY, _SOMEWHAT = word_set("very really extremely super as"), word_set("slightly little bit fairly rather somewhat")
_SIDES = {"left": 1, "leftward": 1, "leftwards": 1, "right": -1, "rightward": -1, "rightwards": -1}
_TURNING = {"clockwise": -1, "counterclockwise": 1, "anticlockwise": 1}
_AHEAD = {"forward": 1, "forwards": 1, "ahead": 1, "backward": -1, "backwards": -1}
_RETURNING = word_set("walk run jog go come head hurry rush turn sit lie wander")  # their "back" is to an earlier place
_PLACES = word_set("by on onto at in into to from under over around against across behind")
_STANDING_ON = word_set("hop stand balance jump bounce")
_NOT_LIFTING = wc.TRAVEL | word_set("lunge drag kneel lead start land")  # they name a leg that stays low
_ACTING_ON = (wc.TOUCHES | wc.DEFENCES | word_set("scratch clutch check slap twist")) - word_set("shake lift put place")


class _Phrase:
    """One action's words, each with the verb that governs it."""

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self.verbs: list[str] = []
        for clause in parse(" ".join(tokens(text.replace("-", " "))).replace("counter clock", "counterclock")):
            if "if" in clause.link:
                continue  # "as if lifting a big box"
            words = [*clause.link, *clause.words]
            words = words[: words.index("like")] if "like" in words else words
            nouns = (noun.base for word in reversed(words) if (noun := as_verb(word)) and word not in BODY_PARTS)
            verb = clause.verb.base if clause.verb else next(nouns, "")
            for index, word in enumerate(words):
                named = as_verb(word)
                # "Takes a step back" and "starts walking left" are about the step and the walking.
                if named and named.base in wc.WHOLE_BODY | wc.TURNS and word not in BODY_PARTS | {"circle"}:
                    verb = named.base if index and words[index - 1] not in ("the", "from") else verb
                self.words.append(word)
                self.verbs.append(verb)

    def at(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def before(self, index: int, count: int = 3) -> list[str]:
        return self.words[max(index - count, 0) : index]

    def after(self, index: int, count: int = 3) -> list[str]:
        return self.words[index + 1 : index + 1 + count]

    def moves_a_part(self, index: int) -> bool:
        """As in "swings the arms forward"."""
        return not BODY_PARTS.isdisjoint(set(self.before(index)) - {"back", "body", "hands", "knees"})


def _limb(phrase: _Phrase, index: int, side: int) -> tuple[str, int] | None:
    """For "the left hand" and the like. The limb that is touched, or that the actor strikes with, is not the doer."""
    verb, part = phrase.verbs[index], phrase.at(index + 1)
    lead = [word for word in phrase.before(index, 2) if word not in DETERMINERS]
    preposition = lead[-1] if lead else ""
    leg = part in wc.LEGS | wc.FEET | {"footed"} or (part not in wc.ARMS and verb == "kick")
    if preposition.endswith("'s"):
        return None
    if preposition == "on" and leg and verb in _STANDING_ON:
        return "foot", -side  # the other leg is the one that is lifted
    if preposition not in ("with", "using"):
        held_out = not {"up", "out", "high"}.isdisjoint([preposition, phrase.at(index + 2)])
        if preposition in _PLACES or (verb in _ACTING_ON and not held_out) or verb in ("be", "get"):
            return None
    if leg:
        return None if verb in _NOT_LIFTING else ("foot", side)
    return "hand", side


def _side(phrase: _Phrase, index: int, side: int) -> tuple[str, int] | None:
    verb, before, following = phrase.verbs[index], phrase.before(index), phrase.at(index + 1)
    if any(phrase.at(index + way) == "and" and phrase.at(index + 2 * way) in _SIDES for way in (-1, 1)):
        return None
    if following in wc.ARMS | wc.LEGS | wc.BLOWS | {"handed", "footed"} or "with" in before[-2:]:
        return _limb(phrase, index, side) if following not in ("shoulder", "hip", "side") else None
    if any(word.endswith("'s") for word in before) or "from" in before[-2:] or "on" in before[-2:]:
        return None
    if verb in wc.TURNS or following == "turn" or "circle" in before:
        return "turn", side
    if following in BODY_PARTS or following in ("cheek", "ear") or phrase.moves_a_part(index):
        return None
    if verb == "kick":
        return "foot", side
    if verb in ("point", "reach", "wave", "gesture", "punch"):
        return "hand", side
    return ("sideways", side) if verb in wc.WHOLE_BODY | wc.DEFENCES or verb in ("be", "get") else None


def _travel(phrase: _Phrase, index: int) -> Iterator[tuple[str, int]]:
    word, verb, following = phrase.words[index], phrase.verbs[index], phrase.after(index)
    whole_body = verb in wc.WHOLE_BODY and verb not in wc.TURNS and not phrase.moves_a_part(index)
    travels = whole_body and verb in wc.TRAVEL | wc.LEAPS
    person = not wc.OTHER_PERSON.isdisjoint(following) and _SIDES.keys().isdisjoint(following)
    named = as_verb(word)
    if word in _AHEAD and whole_body:
        yield "forward", _AHEAD[word]
    elif named and named.base == verb and verb in ("back", "backpedal") and "and" not in following[:1]:
        yield "forward", -1
    elif word == "back" and whole_body and verb not in _RETURNING and phrase.at(index - 1) not in DETERMINERS:
        if {"up", "down"}.isdisjoint(following[:1]) and "forth" not in following:
            yield "forward", -1
    elif travels and (word == "away" or (word == "off" and following[:1] not in (["balance"], ["the"], ["a"]))):
        yield "away", 1
    elif travels and (word in ("closer", "nearer") or (word in ("to", "toward", "towards", "at") and person)):
        yield "away", -1
    elif travels and word in ("around", "round") and person:
        yield "around", 1
    elif named and named.base == verb:
        if verb in ("flee", "retreat", "leave", "approach") and (verb != "leave" or not person):
            yield "away", -1 if verb == "approach" else 1
        elif verb in ("circle", "orbit") and (person or not following):
            yield "around", 1


def _describes_the_action(phrase: _Phrase, index: int) -> bool:
    """Unlike the adjectives of "a big box", "ducks the quick jab" and "a high five"."""
    word, following = phrase.words[index], phrase.after(index, 2)
    if word in ("hurry", "rush"):
        return phrase.at(index - 1) == "a"
    if word.endswith("ly"):
        return True
    if not following or is_adverb(following[0]) or following[0] in _PLACES | word_set("and with as , back away up"):
        return True
    if word in ("long", "short") and following[0].removesuffix("s") not in wc.WHOLE_BODY:
        return False
    if "the" in phrase.before(index, 2) or phrase.verbs[index] in wc.DEFENCES or "down" in following:
        return False
    return following[0] in _MOTIONS or (as_verb(following[0]) is not None and following[0] != "box")


def _degree(phrase: _Phrase, table: dict[str, float]) -> float:
    for index, word in enumerate(phrase.words):
        before, following = phrase.before(index, 2), phrase.at(index + 1)
        if word == "low" and table is _SIZES and phrase.verbs[index] in ("bow", "duck", "crouch", "squat", "bend"):
            return BIG
        if table is _TEMPOS and word == "time" and phrase.at(index - 1) in ("his", "her", "their"):
            return SLOW
        if word not in table or following in _TEMPOS or following in ("five", "fives", "while", "time", "pause"):
            continue
        if "not" not in before and "for" not in before and _describes_the_action(phrase, index):
            power = _STRONGER if phrase.at(index - 1) in _VERY else _WEAKER if phrase.at(index - 1) in _SOMEWHAT else 1
            return table[word] ** power
    return 1.0


def without_tempo(text: str) -> str:
    """ "Waves very slowly" -> "waves"."""
    adverbs = "|".join(word for word in _TEMPOS if word.endswith("ly") or word == "fast")
    return re.sub(rf"(?i)\b(?:(?:very|really) )?(?:{adverbs})\b(?! as) ?", "", text).strip(" ,.!") or text


def read_manner(text: str) -> Manner:
    """A direction that is named both ways, as in "looks left and right", is left open."""
    phrase = _Phrase(text)
    named: dict[str, set[int]] = {}
    for index, word in enumerate(phrase.words):
        found = list(_travel(phrase, index))
        if word in _SIDES and "not" not in phrase.before(index):
            lead = "".join(f"{earlier} " for earlier in phrase.before(index, 1))
            if is_side(lead + " ".join([word, *phrase.after(index)]), len(lead)):
                found += filter(None, [_side(phrase, index, _SIDES[word])])
        elif word in _TURNING and phrase.verbs[index] in wc.TURNS | wc.TRAVEL and not phrase.moves_a_part(index):
            found.append(("turn", -_TURNING[word] if phrase.at(index - 1) == "anti" else _TURNING[word]))
        for name, way in found:
            named.setdefault(name, set()).add(way)
    ways = {name: sum(ways) for name, ways in named.items()}
    return Manner(**ways, tempo=_degree(phrase, _TEMPOS), size=_degree(phrase, _SIZES))
