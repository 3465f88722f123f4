"""A sentence as clauses, each with its link to the one before, its subject and its verb."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from moreact_core.text.verbs import Form, Verb, as_verb


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TOKEN = re.compile(r"\d+\.\d+|\w+(?:['-]\w+)*|\S")
STOPS = word_set(". ; : ! ?")
SUBORDINATORS = word_set("while whilst as when whenever once before after until till without because if")
_LINKS = STOPS | SUBORDINATORS | word_set(", & and then but or nor yet")
PRONOUNS = word_set("he she they it i we you someone somebody both")
DETERMINERS = word_set("a an the this that his her their its my your one another some")
PEOPLE = word_set(
    "person persons man woman figure sim toon character individual subject guy human robot body lady girl boy child "
    "kid male female dancer boxer fighter player actor reactor attacker defender victim partner opponent friend "
    "stranger leader follower enemy assailant"
)
BODY_PARTS = word_set(
    "hand hands arm arms leg legs foot feet head knee knees elbow elbows shoulder shoulders hip hips torso wrist "
    "wrists forearm forearms fist fists palm palms finger fingers chest back body eyes heel heels toe toes"
)
_ADVERBS = word_set(
    "also just still first next now again later soon very almost always never not even sort kind of afterwards "
    "then afterward meanwhile instead who maybe half"
)
_NOT_ADVERBS = word_set("fly belly butterfly ugly silly jelly family reply")
# "Side steps" and "power walks" are one verb each.
_COMPOUNDS = word_set(
    "side power speed tip karate back shadow cart moon break front round roundhouse high long cross "
    "slow spin crouch jump hop"
)
# Far more often nouns than verbs: they count as verbs only before an object or a particle.
_MOSTLY_NOUNS = word_set("back face hand head elbow knee shoulder side palm eye water position square double inch")
_AFTER_NOUN_VERBS = word_set("the a an him them it something away off towards toward")
_WAYS_OF_BACKING = word_set("away off up")


@dataclass
class Clause:
    link: list[str]  # such as [",", "and", "then"]
    subject: list[str]
    words: list[str]  # the rest
    verb: Verb | None = None
    verb_at: int = 0  # in `words`
    finite: bool = True  # false for "waving" in "walks, waving" and in "walks while waving"


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("’", "'"))


def joined(words: Sequence[str]) -> str:
    return re.sub(r" (?=[,.;:!?)/])|(?<=[(/]) ", "", " ".join(words)).strip(" ,.;:!")


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOT_ADVERBS)


def _at(words: Sequence[str], index: int) -> str:
    return words[index] if index < len(words) else ""


def find_verb(words: Sequence[str], start: int = 0, sure: bool = False, reach: int = 5) -> int | None:
    """The verb that opens a predicate at `start`, past its adverbs. `sure` says that a predicate is due here."""
    for index in range(start, min(start + reach, len(words))):
        word, following = words[index], _at(words, index + 1)
        if word in _COMPOUNDS and as_verb(following) and following not in BODY_PARTS:
            continue
        if verb := as_verb(word):
            if verb.base not in _MOSTLY_NOUNS or verb.form in (Form.GERUND, Form.PAST) or word in ("backs", "heads"):
                return index
            if word == "back":
                return index if following in _WAYS_OF_BACKING and (sure or following != "up") else None
            if word in BODY_PARTS:
                return index if following in _AFTER_NOUN_VERBS and (sure or following[0] in "ah") else None
            return index if sure or verb.form is Form.PRESENT else None
        if not is_adverb(word) and not (word == "and" and index > start and following.endswith("ly")):
            break
    return None


def _subject_end(words: Sequence[str], start: int, longest: int = 5) -> int:
    """Where a subject that begins at `start` ends; `start` when there is none."""
    first = _at(words, start)
    if first in PRONOUNS:
        return start + 1
    for end in range(start + 1, min(start + longest, len(words)) + 1):
        word = words[end - 1]
        if word in PEOPLE and _at(words, end) not in PEOPLE:
            return end
        if word in _LINKS or (end > start + 1 and word in DETERMINERS):
            break
        if (verb := as_verb(word)) and word != "stick":
            if verb.form is Form.PRESENT and end > start + 2 and first in ("a", "the"):
                return start if words[end - 2] in BODY_PARTS else end - 1  # "the guard ducks", and misspelt people
            if verb.form in (Form.PRESENT, Form.BASE) or (end == start + 1 and word != "standing"):
                break
        elif first not in DETERMINERS and word not in PEOPLE and word != "stick":
            break
    return start


def _opening(words: Sequence[str], start: int, link: list[str], before: Clause | None) -> Clause | None:
    """The clause that begins at `start`, up to its verb, unless these words only carry on from `before`."""
    fresh = before is None or not STOPS.isdisjoint(link)
    sure = fresh or "then" in link
    end = _subject_end(words, start)
    at = find_verb(words, end, sure or end > start)
    if at is None or not (verb := as_verb(words[at])):
        end = end if fresh and _at(words, start) != "both" else start
        return Clause(link, list(words[start:end]), []) if sure else None
    clause = Clause(link, list(words[start:end]), list(words[end : at + 1]), verb, at - end)
    if clause.subject or before is None or fresh:
        return clause
    earlier = before.verb.form if before.verb else Form.BASE
    if not SUBORDINATORS.isdisjoint(link):
        clause.finite = verb.form is Form.PRESENT
    elif verb.form is Form.GERUND:
        progressive = before.verb and before.verb.base == "be" and any(w.endswith("ing") for w in before.words[:4])
        clause.finite = sure or (before.finite and bool(earlier is Form.GERUND or progressive))
    elif verb.form is Form.PAST and not sure and earlier is not Form.PAST:
        # "With arms raised and bent" describes, and "is pushed and knocked down" shares its "is".
        return clause if not words[at].endswith(("ed", "en", "ent", "eld")) else None
    elif verb.form is Form.BASE and not sure and "to" in before.words[-6:]:
        infinitives = zip(before.words[-6:], before.words[-6:][1:], strict=False)
        if any(to == "to" and word not in _MOSTLY_NOUNS and as_verb(word) for to, word in infinitives):
            return None  # "bends to grab and lift it"
    return clause


def parse(text: str) -> list[Clause]:
    """Every word of the text is in exactly one clause. Time is linear in its length."""
    words, index = tokens(text), 0
    found: list[Clause] = []
    while index < len(words):
        start = index
        while start < len(words) and words[start] in _LINKS:
            start += 1
        link, before = words[index:start], found[-1] if found else None
        clause = _opening(words, start, link, before) if start < len(words) and (link or not found) else None
        if clause:
            found.append(clause)
            index = start + len(clause.subject) + len(clause.words)
        elif before:
            before.words += words[index : start + 1]
            index = start + 1
        else:
            break
    return found
