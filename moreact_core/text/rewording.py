"""Other people's descriptions of motion, reworded as a user would type them."""

import re
from dataclasses import replace

from moreact_core.text.grammar import (
    DETERMINERS,
    PEOPLE,
    PRONOUNS,
    STOPS,
    Clause,
    find_verb,
    joined,
    parse,
    word_set,
)
from moreact_core.text.verbs import Form, as_verb, gerund, present

# The writers saw a bare figure with no props, and hedged.
_HEDGES = [
    (r"\b(?:it |this )?(?:looks|seems|appears) (?:like|as if|as though|that) (?=(?:a|the) (?:person|man)|someone)", ""),
    (
        r"\b(?:(?:is|are|was) )?(?:look|seem|appear|act|pretend)(?:s|ing|ed)? (?:like |as if |as though |that )?"
        r"(?:(?:he|she|they|it) (?:is|are|was|were)|(?:he|she|it)'s|they're) (?=\w+ing\b)",
        "is ",
    ),
    (r"\bpretend(?:s|(ing)|ed)? (?:to be|(?:he|she|they) (?:is|are)) (?=an? )", r"act\1 like "),
    (r"\b(finally|lastly|next|said) (?:(?:the|a) )?(?:person|man|figure)\b", "then he"),
    (r"\bwhat (?:appears|seems|looks) (?:to be|like) ", ""),
    (r"\b(?:seem|appear|pretend)ing to be (?=\w+ing\b)", ""),
    (r"\b(?:(?:is|are|was) )?(?:seem|appear|pretend|look)(?:s|ed|ing)? to be (?=\w+(?:ing|ed)\b)", "is "),
    (r"\b(?:is|can be) (?:seen|shown)(?: to be)? |\b(?:may|might|could) be ", "is "),
    (r"\b(?:seemingly|apparently|possibly|probably|imaginary|invisible) ", ""),
    (r"\b(?:(?<=person)|(?<=man)|(?<=figure))(?:'s (?=\w+ing\b)|, (?=who|\w+s\b)| that (?=is|\w+s\b))", " "),
    (r"\b(?:a|the) (?:person|man|figure)'s ", ""),
    (r"\b(he|she)'s ", r"\1 is "),
    (r"(?<!er)(?<!more)(?<!less) than ", " then "),
    (
        r"\b((?:person|man|figure|who is) (?:stand|sitt|kneel|walk|runn)ing(?: up| down| still| straight| forward)*) "
        r"(?=\w+[^s]s\b(?<!wards)(?<!ways))",
        r"\1 and ",
    ),
]
# CMU's notes about its own takes.
_CATALOGUE = [
    (r"(?i)\s*cleaned ?grs|\((?:2 )?subjects[^)]*\)|\(repeated\)|(?<=[a-z])_?0\d+$", ""),
    (r"^(?:playground|vignettes|navigate|conversation) - ", ""),
    (r"^(.+?) \(human subject\)", r"acts like a \1"),
    (r"(?<=[a-z])(?=[A-Z])|_", " "),
    (r" - ", ": "),
]
_CLEANING = [(re.compile(pattern), new) for pattern, new in _CATALOGUE]
_UNHEDGING = [(re.compile(pattern), new) for pattern, new in _HEDGES]
_PANTOMIME = word_set("appear seem pretend proceed")  # before "to"
_PLAIN_SUBJECT = DETERMINERS | PEOPLE | PRONOUNS | word_set("standing stick red said same two other first second")
_POSTURES = word_set("sitting seated squatting kneeling crouching crouched lying laying hunched walking running")

_NOT_A_SIDE = (
    r"right(?=[ -](?:away|after|before|angles?|now|here|there|next|behind|beside|in front|past|through|into)\b)"
    r"|(?<=\ball )right"
)
_SIDE = re.compile(
    r"\b(?:(?:counter|anti)[- ]*)?clock[- ]?wise\b|\b(?:left|right)(?=(?:s|wards?|most|side|hand(?:ed)?)?\b)",
    re.IGNORECASE,
)
_IDIOM = re.compile(_NOT_A_SIDE, re.IGNORECASE)
_SIDE_BEFORE = re.compile(
    r"\b(?:the|his|her|their|its|your|my|to|and|then|(?:turn|step|look|lean|veer)\w*) $", re.IGNORECASE
)
_LEAVING = re.compile(r"\b(?:is|was|gets|has|had|being|be) $", re.IGNORECASE)


def is_side(text: str, start: int) -> bool:
    """Whether the "left" or "right" at `start` is a side, unlike those of "right away" and "is left alone"."""
    before = text[max(start - 12, 0) : start]
    if text[start] in "lL":
        return not _LEAVING.search(before)
    idiom = _IDIOM.match(text, start)
    return not idiom or bool(_SIDE_BEFORE.search(before) and not text[idiom.end() + 1 :].startswith("angle"))


def mirrored(text: str) -> str:
    """The words for the same motion seen in a mirror."""

    def other(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word in ("left", "right"):
            new = {"left": "right", "right": "left"}[word] if is_side(text, match.start()) else word
        else:
            new = "counterclockwise" if word.startswith("clock") else "clockwise"
        return new.capitalize() if match[0][0].isupper() else new

    return _SIDE.sub(other, text)


def inflected(clause: Clause, form: Form = Form.PRESENT) -> list[str]:
    """The clause's predicate with its verb in that form: `Form.BASE` gives a command."""
    if not clause.verb:
        return clause.words
    words, at, base = [word for word in clause.words if word != "who"], clause.verb_at, clause.verb.base
    at -= clause.words[:at].count("who")
    if base in ("be", "have") and (main := find_verb(words, at + 1, sure=True)) and (verb := as_verb(words[main])):
        if verb.form is Form.GERUND or (base == "have" and verb.form is Form.PAST):
            rest = [*words[:at], *words[at + 1 :]]
            return inflected(replace(clause, words=rest, verb=verb, verb_at=main - 1), form)
        if base == "be" and verb.may_be_participle and form is Form.BASE:
            base = "get"
    spelt = present(base) if as_verb(words[at]) else words[at]  # a verb that was guessed from its "s" keeps it
    return [*words[:at], {Form.BASE: base, Form.GERUND: gerund(base)}.get(form, spelt), *words[at + 1 :]]


def _without_pantomime(clause: Clause) -> Clause:
    """ "Is pretending to swim" -> "swims"."""
    if not clause.verb or "to" not in clause.words[: clause.verb_at + 3]:
        return clause
    words = clause.words
    to = words.index("to")
    hedge, main = as_verb(words[to - 1]), find_verb(words, to + 1, sure=True)
    if not hedge or hedge.base not in _PANTOMIME or not main or words[main] == "be":
        return clause
    lead = words[: clause.verb_at]
    verb_at = len(lead) + main - to - 1
    return replace(clause, words=lead + words[to + 1 :], verb=as_verb(words[main]), verb_at=verb_at, finite=True)


def _read(caption: str) -> list[Clause]:
    for pattern, new in _CLEANING:
        caption = pattern.sub(new, caption)
    caption = caption.lower().replace("’", "'")
    for pattern, new in _UNHEDGING:
        caption = pattern.sub(new, caption)
    return [_without_pantomime(clause) if clause.finite else clause for clause in parse(caption)]


def said_of(subject: list[str]) -> list[str]:
    """What "a drunk man" or "a seated person" says about the motion, as words to follow the verb's."""
    traits = [word for word in subject[:-1] if word not in _PLAIN_SUBJECT]
    if not traits:
        return []
    return ["while", *traits] if traits[0] in _POSTURES else ["like", *subject]


def _reworded(caption: str, form: Form) -> str:
    words: list[str] = []
    for clause in _read(caption):
        link = clause.link if words else [word for word in clause.link if word not in STOPS]
        if clause.subject and words and not {"as", "if", "while", "when", "until", "before", "after"}.isdisjoint(link):
            words += [*link, *clause.subject, *clause.words]  # "as he turns" needs its subject
        else:
            finite = clause.finite and not (link and not words and clause.verb and clause.verb.form is Form.GERUND)
            words += [*link, *(inflected(clause, form) if finite else clause.words)]
            words += said_of(clause.subject)
    return joined(words)


def reactor_voice(caption: str) -> str:
    """ "A man is walking slowly and then sat down." -> "walks slowly and then sits down"."""
    return _reworded(caption, Form.PRESENT)


def command(caption: str) -> str:
    """ "A man is walking slowly and then sat down." -> "walk slowly and then sit down"."""
    return _reworded(caption, Form.BASE)


def clauses(caption: str) -> list[str]:
    """The caption's successive actions, in order and in the reactor's voice. What goes on meanwhile stays attached."""
    actions: list[list[str]] = []
    ordered = False
    for clause in _read(caption):
        link = set(clause.link)
        ordered = not link.isdisjoint({"before", "after"}) or (ordered and "and" in link)
        meanwhile = not link.isdisjoint({"while", "whilst", "as", "if", "when", "without", "or", "until", "because"})
        if actions and (not clause.verb or (not ordered and (meanwhile or not clause.finite))):
            actions[-1] += [*clause.link, *clause.subject, *clause.words]
            continue
        earlier = bool(actions) and "after" in link and link.isdisjoint(STOPS | {"then", "and"})
        actions.insert(len(actions) - earlier, [*inflected(clause), *said_of(clause.subject)])
    return [text for words in actions if (text := joined(words))]
