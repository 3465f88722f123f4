"""What the networks are told for the words of one beat: its action, and the gesture that goes on meanwhile."""

import re
from dataclasses import replace
from functools import lru_cache

from moreact_core.text import word_classes as wc
from moreact_core.text.cues import named_blow, repeats
from moreact_core.text.grammar import DETERMINERS, Clause, joined, parse, tokens, word_set
from moreact_core.text.rewording import inflected
from moreact_core.text.verbs import Form, as_verb

WATCHING = "stands and watches"
_NEGATED = re.compile(
    r"(?:\w+ly |just |still )?"
    r"(?:(?:does|do|did|will|would|can|could|is|should|must) not|(?:does|do|did|wo|would|ca|is|should)n'?t|cannot|never"
    r"|not|no(?= \w+ing$)|(?:refus|declin)(?:es?|ing) to|(?:fail|forget)s? to|(?:tries|try|chooses?|decides?) not to"
    r"|resists? the urge to|without) "
    r"(?:even |want to |try to |bother to )?(?P<what>.+)"
)
_TURNED_DOWN = re.compile(
    r"(?:\w+ly )?(?:refus(?:es?|ing)|declin(?:es?|ing)|rejects?|ignores?|snubs?|turns? down|no) (?:\S+ ){0,2}"
    r"(?:hand|handshake|hug|embrace|kiss|(?:high|low)[- ]five|fist[- ]bump|wave|bow|salute|greeting|drink|dance)"
    r"(?: \w+ly)?"
)
# "Doesn't know" and "won't let go" say what does happen, and the networks know them as they stand.
_NOT_A_REFUSAL = word_set("know understand believe approve agree care let budge face stop be")
_ARMS_OR_HEAD = wc.ARMS | word_set("head face eyes ears chin hair nose mouth forehead phone")
_TOGETHER = re.compile(r"\b(?:hold|shak|link|join|slap)\w* (?:hands|arms)|\bwith (?:him|her|them)$|'s\b")
_BEFORE_A_NOUN = DETERMINERS | word_set("of by from in into with like for without")


@lru_cache(maxsize=256)
def main_verb(text: str) -> str:
    """The base form of the first verb, or of the noun that stands for one, as in "a quick bow"."""
    clauses = parse(text)
    if not clauses:
        return ""
    words, verb = clauses[0].words, clauses[0].verb
    named = [found.base for word in words if (found := as_verb(word))]
    if verb and verb.base in ("start", "begin", "keep", "continue", "do", "try", "perform") and named[1:]:
        return named[1]
    if verb and verb.base in ("take", "give", "make", "throw") and words[-1:] != ["back"]:
        return next((noun for noun in named[1:] if noun in wc.BRIEF - wc.BLOWS or verb.base == "throw"), verb.base)
    return verb.base if verb else named[-1] if named else ""


def is_passive(text: str) -> bool:
    """ "Is punched", "gets knocked down", and "takes the hit"."""
    first, second, *_ = *(word for word in text.split() if not word.endswith("ly")), "", ""
    verb, participle = as_verb(first), as_verb(second)
    if verb and verb.base in ("take", "absorb", "receive", "suffer", "eat"):
        return not wc.BLOWS.isdisjoint(text.split()[1:5])
    done_to = participle.may_be_participle if participle else second.endswith("ed")
    return verb is not None and verb.base in ("be", "get") and done_to


def answers_a_blow(text: str) -> bool:
    verb, named = main_verb(text), named_blow(text)
    if verb in wc.DEFENCES | wc.YIELDING:
        return True
    if is_passive(text):
        return any(main_verb(word) in wc.ATTACKS or word in wc.BLOWS for word in text.split()[1:5])
    if text.startswith(("throw", "land", "deliver", "strike")):
        return False  # the blow that is named is the reactor's own
    return named is not None and not named[1]["relation"] and (bool(named[0].which) or named[1][0].startswith("the "))


def posture_after(text: str) -> str:
    """Words for the posture that the beat ends in, such as "sitting on the floor"; empty for standing."""
    if not (clauses := parse(text)):
        return ""
    last = joined(clauses[-1].words)
    verb, seat = main_verb(last), re.search(r" (?:on|in) (?:the|a|one|both) \w+", last)
    if re.search(r"\b(?:almost|nearly)\b", last):
        return ""
    if verb in ("get", "go", "drop", "sink") and re.search(r"\b(?:on|onto|to) \w+ knees?$", last):
        return wc.POSTURES["kneel"]
    if verb in ("fall", "collapse", "crumple", "faint") or re.search(r"\bknocked (?:down|out|over)\b", last):
        return wc.POSTURES["kneel" if "knee" in last else "lie"]
    if verb not in wc.POSTURES or " up" in last or (verb == "lay" and " down" not in last) or repeats(text) > 1:
        return ""
    return wc.POSTURES[verb] + (seat[0] if seat else "")


def negated(text: str) -> str:
    """ "Duck", for "doesn't duck"."""
    match = _NEGATED.fullmatch(text)
    return match["what"] if match else ""


def is_refusal(text: str) -> bool:
    """Whether the words only say what does not happen."""
    what = negated(text)
    verb = as_verb(what.partition(" ")[0])
    passive = what.startswith("get ") and is_passive(what)
    if verb and verb.base not in _NOT_A_REFUSAL and not passive and not what.endswith(" hanging"):
        return True
    return bool(_TURNED_DOWN.fullmatch(text))


def _instead(text: str) -> str:
    """What happens when the words say what does not. A text encoder hardly sees a "not"."""
    what = negated(text)
    verb, _, rest = what.partition(" ")
    if verb == "stop":
        return f"keeps {rest or 'going'}"
    if verb in ("be", "get") and is_passive(what):
        return f"resists being {rest}" if verb == "be" else f"avoids getting {rest}"
    if not is_refusal(text) and not re.fullmatch(r"stops? \w+ing", text):
        return text
    if befalls := re.search(r" when (?:being )?((?:\w+ed|hit|struck)\b.*)", what):
        return f"is {befalls[1]}"  # "doesn't fall when pushed"
    if re.search(r"^stands? up|\b(?:chair|seat)$", what) and main_verb(what) not in ("sit", "take"):
        return "stays seated"
    return "stays down on the ground" if re.match(r"gets? (?:back )?up|rise", what) else WATCHING


def is_gesture(clause: Clause) -> bool:
    if not clause.verb or _TOGETHER.search(joined(clause.words)):
        return False
    base = clause.verb.base
    with_arms = not _ARMS_OR_HEAD.isdisjoint(clause.words[clause.verb_at + 1 : clause.verb_at + 5])
    return base in wc.GESTURES or (with_arms and (base not in wc.WHOLE_BODY or base in ("move", "turn", "tilt")))


def _moves_the_body(clause: Clause) -> bool:
    return main_verb(joined(clause.words)) in wc.WHOLE_BODY and not is_gesture(clause)


def _halves(clause: Clause) -> list[Clause]:
    """ "Walks away waving" as two clauses."""
    words = clause.words
    for index in range(clause.verb_at + 1, len(words)):
        verb = as_verb(words[index])
        if (
            verb
            and verb.form is Form.GERUND
            and words[index - 1] not in _BEFORE_A_NOUN | _ARMS_OR_HEAD | wc.OTHER_PERSON
        ):
            return [replace(clause, words=words[:index]), Clause(["while"], [], words[index:], verb, finite=False)]
    return [clause]


def at_once(one: Clause, other: Clause) -> bool:
    """ "Walks and waves" means both together, where "walks away and waves" means one after the other."""
    return len(one.words) == 1 and one.verb is not None and one.verb.base in wc.TRAVEL | {"dance"} and is_gesture(other)


def action_and_gesture(text: str) -> tuple[str, str | None]:
    """Of two things at once, the one that moves the whole body is the action."""
    plain = joined(tokens(text))
    if (instead := _instead(plain)) != plain:
        return instead, None
    clauses = parse(text)
    clauses = _halves(clauses[0]) if len(clauses) == 1 and clauses[0].verb else clauses
    if len(clauses) < 2 or is_passive(text):
        return text, None
    first, *rest = clauses
    meanwhile = {"while", "whilst", "as", ","}.issuperset(rest[0].link) or "simultaneously" in text
    if not (meanwhile or at_once(first, rest[0])):
        return text, None
    body = [clause for clause in clauses if _moves_the_body(clause)]
    arms = [clause for clause in clauses if is_gesture(clause)]
    if not body or not arms or len(body) + len(arms) < len(clauses):
        return text, None
    action, gesture = (" and ".join(joined(inflected(clause)) for clause in part) for part in (body, arms))
    return action, gesture
