"""Whether "and" or a comma joins two actions, or two parts of one that the networks know as a whole."""

import re

from moreact_core.text import word_classes as wc
from moreact_core.text.actions import at_once, is_passive, is_refusal, main_verb, posture_after
from moreact_core.text.cues import named_blow
from moreact_core.text.grammar import Clause, is_adverb, parse, word_set
from moreact_core.text.manner_words import read_manner

_PAIRS = ("bob weave", "twist turn", "toss turn", "duck cover", "duck weave", "roll stand", "huff puff")
_COMPLETING = re.compile(
    r"(?:\w+ly )?(?:(?:come|pop|bounce)s? back up|recover|regain|land|straighten|stay|remain|resist|holds? (?:it|back)"
    r"|(?:catch|lose)(?:es|s)? \w+ (?:balance|footing)|go(?:es)? (?:down|to sleep)|(?:drop|lower)s? (?:it|them)"
    r"|\w+ (?:it|them) (?:back )?down)"
)
_MISHAPS = wc.YIELDING | word_set("trip slip lose sway")
_NEARER = word_set("up over in to toward towards closer forward past by")
_PREPARING = word_set(
    "reach take grab grasp "
    "extend offer raise lift bend lean wind accept clasp hook seize stoop put hold open plant slam"
)
_PREPARED = wc.TOUCHES | word_set("pick wave throw get stand rise strike lead haul release")
_IN_HOLD = word_set("hold take link clasp loop join")
_VOICED = word_set("sing sob cry weep laugh talk chat argue beg plead shout yell")


def _follows_from(earlier: str, later: str) -> bool:
    """What befalls the reactor, and what comes of it."""
    second = main_verb(later)
    if is_passive(earlier):
        afresh = second in (wc.TRAVEL | wc.ATTACKS | {"get", "stand", "rise"}) - wc.YIELDING
        return is_passive(later) or not (afresh or second in wc.GESTURES)
    return second in _MISHAPS or is_passive(later)


def one_action(earlier: str, clause: Clause, later: str) -> bool:
    """`later` is the text of `clause`."""
    parts = earlier.split(" and ")
    last = next((part for part in reversed(parts) if main_verb(part) not in wc.UNSEEN), parts[-1])
    words = [word for word in last.split() if not is_adverb(word)] or [""]
    first, second = main_verb(" ".join(words)), main_verb(later)
    if is_refusal(earlier) or is_refusal(later) or (named_blow(later) and named_blow(earlier)):
        return False
    if not wc.UNSEEN.isdisjoint((first, second)) or f"{first} {second}" in _PAIRS or _COMPLETING.match(later):
        return True
    if "simultaneously" in later.split() or (words[0] in ("tries", "try") and "but" in clause.link):
        return True
    if is_passive(earlier) or first in _MISHAPS:
        return _follows_from(earlier, later)
    comes = first == "approach" or (first in wc.TRAVEL and (not words[1:] or not _NEARER.isdisjoint(words[1:3])))
    if comes and (second in wc.TOUCHES or (words[1:] and second in ("stop", "stand"))):
        return True
    if "and" not in clause.link:
        return False
    if second in wc.YIELDING and first not in wc.WHOLE_BODY | wc.GESTURES:
        return True  # "catches a toe and stumbles"
    if first in _IN_HOLD and second in wc.TRAVEL and not wc.ARMS.isdisjoint(words):
        return read_manner(later).away <= 0 and "up" not in words
    if first in _PREPARING and not named_blow(earlier):
        return second in _PREPARED or not words[1:] or is_passive(later) or "it" in later.split()[1:2]
    if first == "turn" and len(words) <= 2 and words[-1] not in ("left", "right"):
        return second in wc.TRAVEL or second in ("face", "look")
    if first in ("stand", "stop") and "up" not in words:
        return second in wc.LOOKING_ON or (first == "stand" and second not in wc.WHOLE_BODY)
    if posture_after(earlier) and second in ("propose", "sleep", "meditate", "worship"):
        return True
    if first in _VOICED and not words[1:] and second in wc.GESTURES | {"dance"}:
        return True
    if first in ("get", "go") and words[1:] == ["down"]:
        return second in wc.POSTURES
    if second in _VOICED and (first not in wc.WHOLE_BODY or (first in wc.TRAVEL and not words[1:])):
        return True
    if words[1:] and words[-1] in ("punches", "kicks", "jabs") and " " not in later:
        return True  # "dodges the punches and kicks"
    return at_once(parse(earlier)[-1], clause)
