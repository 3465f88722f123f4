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
_LINKS = STOPS | SUBORDINATORS | word_set(", & and then but or nor yet so")
PRONOUNS = word_set("he she they it i we you someone somebody both")
DETERMINERS = word_set("a an the this that his her their its my your one another some")
PEOPLE = word_set(
    "person persons man woman figure sim toon character individual subject guy human robot body lady girl boy child "
    "kid male female dancer boxer fighter player actor reactor attacker defender victim partner opponent friend "
    "people men women friends stranger leader follower enemy assailant"
)
BODY_PARTS = word_set(
    "hand hands arm arms leg legs foot feet head knee knees elbow elbows shoulder shoulders hip hips torso wrist "
    "wrists forearm forearms fist fists palm palms finger fingers chest back body eyes heel heels toe toes"
)
_THINGS = BODY_PARTS | word_set(
    "ball hook haymaker impact bullet music few couple same two three moment time process period"
)
_ADVERBS = word_set(
    "also just still first next now again later soon very almost always never not even sort kind of afterwards "
    "then afterward meanwhile instead who maybe half please "
    "will would should must can could cannot doesn't don't didn't won't wouldn't can't isn't shouldn't doesnt dont wont"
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
_OBJECT_OPENERS = word_set("the a an his her their him them away off")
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


def _guessed_verb(word: str) -> Verb | None:
    if not re.fullmatch(r"[a-z]{2,}[^su']s(?<!wards)(?<!ways)", word) or word in BODY_PARTS | DETERMINERS:
        return None
    return Verb(re.sub(r"(?<=[sc]h)es$|s$", "", word), Form.PRESENT)


def _is_present(word: str) -> bool:
    verb = as_verb(word) or _guessed_verb(word)
    return verb is not None and verb.form is Form.PRESENT and word not in PEOPLE


def _subject_end(words: Sequence[str], start: int, longest: int = 5) -> int:
    """Where a subject that begins at `start` ends; `start` when there is none."""
    first = _at(words, start)
    if first in PRONOUNS:
        return start + 1
    if first in ("a", "b", "one") and _is_present(_at(words, start + 1)):
        return start + 1
    if first in ("person", "character") and _at(words, start + 1) in ("a", "b"):
        return start + 2
    if first == "the" and _at(words, start + 1) == "other" and _at(words, start + 2) not in PEOPLE:
        end = start + 2 + (_at(words, start + 2) == "one")
        return end if find_verb(words, end) or _guessed_verb(_at(words, end)) else start
    first = "a" if first == "two" and _at(words, start + 1) in PEOPLE else first
    for end in range(start + 1, min(start + longest, len(words)) + 1):
        word = words[end - 1]
        if word in PEOPLE and _at(words, end) not in PEOPLE:
            return end
        if word in _LINKS or (end > start + 1 and word in DETERMINERS):
            break
        if (verb := as_verb(word)) and word not in ("stick", "guard"):
            if verb.form is Form.PRESENT and end > start + 2 and first in ("a", "the"):
                return start if words[end - 2] in _THINGS else end - 1  # "the thief ducks", and misspelt people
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
    # A verb that is not in the list shows by its "s", after a subject or before an object.
    guessed = end > start or (_at(words, end + 1) in _OBJECT_OPENERS and SUBORDINATORS.isdisjoint(link))
    verb = as_verb(words[at]) if at is not None else _guessed_verb(_at(words, end)) if guessed else None
    at = end if at is None else at
    if not verb:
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


def _main_clause(words: Sequence[str], start: int) -> Clause | None:
    """One that follows its subordinate with no comma, as in "when he turns she waves"."""
    clause = _opening(words, start, [","], None)
    if not clause or not clause.verb or words[start - 1] in DETERMINERS:
        return None
    return clause if clause.subject or (clause.verb.form is Form.PRESENT and not clause.verb_at) else None


def _is_link(words: Sequence[str], index: int) -> bool:
    """The last words of "jumps once, then" and "waits a while and" are not."""
    word, following = _at(words, index), _at(words, index + 1)
    dangling = word in SUBORDINATORS and (not following or following in _LINKS - SUBORDINATORS)
    return word in _LINKS and not dangling and not (word == "while" and words[index - 1] == "a")


def parse(text: str) -> list[Clause]:
    """Every word of the text is in exactly one clause. Time is linear in its length."""
    words, index = tokens(text), 0
    found: list[Clause] = []
    awaiting_main, last_comma = False, max((index for index, word in enumerate(words) if word == ","), default=-1)
    while index < len(words):
        start = index
        while _is_link(words, start):
            start += 1
        link, before = words[index:start], found[-1] if found else None
        clause = _opening(words, start, link, before) if start < len(words) and (link or not found) else None
        if not link and awaiting_main and index > last_comma:
            clause = _main_clause(words, start)
        if clause:
            leads = not before or not (STOPS | {"then", "and"}).isdisjoint(link)
            awaiting_main = leads and not SUBORDINATORS.isdisjoint(link)
            found.append(clause)
            index = start + len(clause.subject) + len(clause.words)
        elif before:
            before.words += words[index : start + 1]
            index = start + 1
        else:
            break
    return found
