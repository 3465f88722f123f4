"""What a prompt says of a blow that lands on the reactor: whether one does, where, from which side and how hard.

The words choose no motion. They say which contact the take must make exact, so they are read only where they are
plain: a dodge taken for a hit would be ruined, while a hit that goes unread is still acted by the networks.
"""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from moreact_core.motion import skeleton as sk
from moreact_core.text import word_classes as wc
from moreact_core.text.actions import main_verb
from moreact_core.text.grammar import tokens


def _any(words: str) -> str:
    """A pattern for one of these words, in which _ stands for a space."""
    return rf"\b(?:{'|'.join(words.split())})\b".replace("_", " ")


def _verbs(stems: str) -> str:
    return rf"\b(?:{'|'.join(stems.split())})(?:e|e?s|e?d|ing)?\b"


_PUSHED = "pushed shoved barged nudged jostled rammed bumped shouldered"
_KICKED = "kicked kneed booted"
_PUNCHED = "punched slapped socked slugged jabbed smacked elbowed uppercut"
_FELLED = "floored decked felled flattened poleaxed laid_out knocked_(?:down|out|over|flat|unconscious|onto)"
_HIT = """hit struck whacked clobbered walloped thumped clipped nailed bashed battered beaten pummell?ed smashed tagged
    belted stabbed slashed knocked rocked grazed blindsided winded attacked hurt swept dropped headbutted"""
_STRUCK = _any(f"{_PUSHED} {_KICKED} {_PUNCHED} {_FELLED} {_HIT}")
_BLOW = _any(f"(?:{'|'.join(sorted(wc.BLOWS))}|impact|fist|damage)(?:e?s)?")
_SOME = r"(?:\S+ ){0,3}?"  # a few words
_OWN = "(?:the|his|her|their|its|my|your|a)"
_PASSIVE = _any("is are was were be being been gets? got getting")
_GIVES_WAY = _verbs("stagger stumbl reel recoil lurch totter fall fell collaps crumpl doubl buckl jolt rock react")
_LANDS = "|".join(
    (
        rf"{_PASSIVE} (?:\w+ly |sucker |then )?{_STRUCK}",
        rf"^{_any(f'{_PUSHED} {_KICKED} {_PUNCHED} {_FELLED}')}(?! (?:him|her|them|back|at)\b)",
        rf"{_STRUCK} (?:\w+ )?by\b",
        rf"^hit (?:from behind|in the)|{_PASSIVE} (?:\w+ ){{1,4}}by {_SOME}{_BLOW}",
        rf"{_verbs('tak took receiv eat ate absorb suffer')} {_SOME}{_BLOW}(?! at\b)",
        rf"{_GIVES_WAY} {_SOME}{_any('from by after under to as')} {_SOME}{_BLOW}",
        rf"^{_SOME}(?<!\ba ){_BLOW} {_any('lands connects knocks sends')}",
        rf"{_BLOW} react|{_any('knock-?back knockdown knockout')}",
    )
)
_FALLS = (
    rf"{_verbs('fall fell toppl collaps crumpl faint keel di')}(?! {_any('back_a in into behind asleep silent')})"
    rf"|{_any(f'{_FELLED} knockdown knockout passe?s?_out')}"
)
_FLOORED = _any(f"(?:on)?to_the_(?:floor|ground) (?:pushed|shoved|goes|go)_(?:over|down) off_{_OWN}_feet flying drops")
_SPARED = _any(r"not never without nearly almost avoid\w* escapes? evades? keeps?_from \w+n't") + f" {_SOME}$"
_WARDED = _any(rf"on_{_OWN}_(?:\w+_)?(?:guard|gloves|arms?|forearms?|wrists?) unmoved firm ignores? shrugs?")
_NO_BLOW = _any(r"trip\w* slip\w* faint\w* laugh\w* shot drunk\w* dizzy exhaust\w* in into asleep behind him them")
_KNEELS = _any(f"(?:on|to|onto)_(?:{_OWN}|one)_knees?")
_FORWARD = _any(f"forwards? face_(?:first|down) on(?:to)?_{_OWN}_(?:face|front|stomach)")
_COMES_DOWN = rf"(?:{_verbs('fall fell land')} {_SOME}on|onto) \w+ \w+"
_PART = rf"{_any('in on to across at')} {_OWN} (?:\w+ )?"
_TARGETS = {
    sk.HEAD: "face jaw chin head nose mouth cheek temple eye teeth skull ear of_\\w+_head",
    sk.NECK: "neck throat",
    sk.SPINE[0]: "stomach gut guts belly abdomen ribs midsection body plexus kidneys? groin tummy",
    sk.CHEST: "chest sternum breastbone torso heart back shoulders?",
    sk.HIPS[0]: "hip thigh",
    sk.KNEES[0]: "legs? knee shins? calf ankles?",
}
_IMPLIED_TARGETS = {sk.HEAD: "slapped uppercut", sk.SPINE[0]: "winded gut"}
_SIDES = {
    math.pi: "from_behind in_the_back from_the_(?:back|rear) back_of_\\w+_head",
    -math.pi / 2: f"from_{_OWN}_(?:left|side) blindsided",
    math.pi / 2: f"from_{_OWN}_right",
}
_FORCES = {
    0.6: "light lightly gentle gently soft softly weak weakly barely slightly playfully grazed nudged glancing",
    1.45: "hard heavy heavily violent violently brutal brutally huge massive powerful powerfully flying full_force",
}
_LIMBS = {tuple(sk.ANKLES): f"{_KICKED} kick", tuple(sk.WRISTS): f"{_PUNCHED} {_PUSHED} punch fist jab hook shove"}


@dataclass(frozen=True)
class BlowWords:
    lands: bool  # a blow is said to land
    yields: bool  # the reactor is said to give way, to a blow if there is one
    falls: bool
    rises: bool
    forward: bool  # on to the face
    reels: bool
    driven: bool  # pushed or sent staggering, and not only rocked
    target: int | None
    turned: float | None  # radians to the left from facing the blow
    force: float
    limbs: tuple[int, ...] | None


@lru_cache(maxsize=256)
def read_blow(prompt: str) -> BlowWords:
    text = " ".join(word for word in tokens(prompt) if word[0].isalnum())
    verb, struck = main_verb(text), re.sub(_COMES_DOWN, "", text)

    def has(pattern: str) -> bool:
        return any(not re.search(_SPARED, text[: found.start()]) for found in re.finditer(pattern, text))

    def first(table: dict[Any, str], before: str = "") -> Any:
        return next((value for value, words in table.items() if re.search(before + _any(words), struck)), None)

    reels = has(_verbs("stagger stumbl reel"))
    lands = has(_LANDS) and not has(_WARDED) and verb not in wc.DEFENCES | {"rise"}
    return BlowWords(
        lands=lands,
        yields=verb in wc.YIELDING - {"drop", "slump", "sprawl"} and not has(_NO_BLOW),
        falls=(has(_FALLS) or (lands and has(_FLOORED))) and not has(_KNEELS),
        rises=has(_any("up rises? rising recovers?")),
        forward=has(_FORWARD) or (has(_any("trips? tripped tripping")) and not has(_any(r"back\w*"))),
        reels=reels,
        driven=reels or has(_verbs("push shov") + "|" + _any(f"{_PUSHED} knock-?back")),
        target=first(_TARGETS, _PART) or first(_IMPLIED_TARGETS),
        turned=first(_SIDES),
        force=first(_FORCES) or 1.0,
        limbs=first(_LIMBS),
    )
