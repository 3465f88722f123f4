"""A prompt as main clauses, each with the clauses that depend on it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from moreact_core.text.cues import Event
from moreact_core.text.grammar import STOPS, Clause, is_adverb, joined, parse, tokens
from moreact_core.text.rewording import inflected, said_of
from moreact_core.text.roles import actors_clauses, is_subordinate
from moreact_core.text.verbs import Form

_SYNONYMS = [
    (re.compile(r"^(?:please |i(?: want| need| would like|'d like) (?:\w+ ){1,3}?to )"), ""),
    (re.compile(r"^(?:make|have) (?:him|her|them|b|the (?:other )?(?:character|partner|person|reactor)) "), ""),
    (re.compile(r"\b(a moment|\w+ seconds?|\d+ frames) later\b,?"), r"after \1,"),
    (re.compile(r"\b(?:first|next|finally|lastly),? (?=(?:he|she|they) )"), "then "),
    (re.compile(r"\b(?:start|begin|end|finishe?)s? (?:by (?=\w+ing\b)|with (?=an? ))"), "then "),
    (re.compile(r"^having\b"), "after"),
    (re.compile(r"\bneither ((?:\S+ ){1,6}?)nor\b"), r"does not \1or"),
    (re.compile(r"\b(?:instead of|rather than)\b"), "without"),
    (re.compile(r"\b(?:at the same time|meanwhile),?"), "simultaneously"),
    (re.compile(r"\b(?:as soon as|the moment(?= s?he\b)|every time|each time)\b"), "when"),
    (re.compile(r"\b(?:after (?:that|which)|followed by)\b,?|-+ ?>|→"), "then"),
]
_ORDER_WORDS = re.compile(
    r"^(?:(?:then|first|next|finally|lastly|afterwards?|later|instead|also|so),? )+| (?:first|instead|afterwards?)$"
)


@dataclass
class Sentence:
    """A main clause and those that depend on it, each with whether it is the actor's."""

    main: Clause
    actors: bool
    dependents: list[tuple[Clause, bool]] = field(default_factory=list)


def _only_describes(clause: Clause, following: Clause | None) -> bool:
    """As do the first words of "slowly, she turns" and "waving, he leaves"."""
    if clause.subject or not following or following.link != [","] or not following.verb:
        return False
    if clause.verb:
        return clause.verb.form in (Form.GERUND, Form.PAST) and following.verb.form is Form.PRESENT
    return bool(clause.words) and (clause.words[0] in ("with", "on", "at", "in") or all(map(is_adverb, clause.words)))


def read_sentences(prompt: str, actor_does: Callable[[Event], bool]) -> list[Sentence]:
    """A clause that leads its sentence, as in "when he turns, she waves", is put behind its main clause."""
    plain = joined(tokens(prompt))
    for pattern, new in _SYNONYMS:
        plain = pattern.sub(new, plain)
    clauses = parse(plain)
    sentences: list[Sentence] = []
    leading: list[tuple[Clause, bool]] = []
    for clause, actors, following in zip(
        clauses, actors_clauses(clauses, actor_does), [*clauses[1:], None], strict=False
    ):
        opens = not sentences or not (STOPS | {"then", "and", "but"}).isdisjoint(clause.link)
        if (is_subordinate(clause) and (opens or leading)) or (opens and _only_describes(clause, following)):
            leading.append((clause, actors))
        elif leading and clause.link == ["and"] and not clause.subject:
            leading.append((clause, leading[-1][1]))
        elif sentences and not leading and (is_subordinate(clause) or not clause.finite or "or" in clause.link):
            sentences[-1].dependents.append((clause, actors))
        else:
            link = ["then"] if leading else clause.link
            sentences.append(Sentence(replace(clause, link=link), actors, leading))
            leading = []
    if leading and sentences:
        sentences[-1].dependents += leading
    return sentences


def as_appended(clause: Clause) -> str:
    """A dependent clause, to be put after its main one."""
    link = [word for word in clause.link if word not in STOPS | {"then"}]
    link = link[1:] if link[1:] and link[0] in ("and", "but") else link
    return ("," if link[:1] == [","] else "") + " " + joined([*link, *clause.subject, *clause.words])


def predicate_of(clause: Clause, inflect: bool) -> str:
    """The clause without its subject and its words for order."""
    if not clause.verb:
        return joined([*clause.subject, *clause.words])
    negated = "not" in clause.words[:3] or any(word.endswith(("n't", "never")) for word in clause.words[:2])
    words = inflected(clause) if inflect and not negated else clause.words
    words = words[1:] if words[0] in ("should", "will", "must") and not negated else words
    return _ORDER_WORDS.sub("", joined([*words, *said_of(clause.subject)])).replace("each other", "them")
