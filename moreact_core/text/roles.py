"""Which clauses of a whole-scene sentence are about the actor, and which about the reactor."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from moreact_core.text.cues import Event, actor_cue
from moreact_core.text.grammar import PEOPLE, SUBORDINATORS, Clause, joined, word_set

_ACTOR = word_set("actor attacker assailant opponent enemy first")
_REACTOR = word_set("reactor defender victim second other another b you")
_PERSONS = (PEOPLE - {"body"}) | word_set("he she they you someone somebody a b one other")
_ANYONE = word_set("person figure character")
_OBJECTS = {"he": "him", "she": "her", "they": "them"}
_OWN_PARTS = word_set("face head eyes ears arms hands")
_PLAIN_TO_SEE: tuple[Event, ...] = ("move", "turn", "lower", "jump")
_GENDERS = dict.fromkeys(word_set("he man guy boy male"), "he") | dict.fromkeys(
    word_set("she woman lady girl female"), "she"
)


def is_subordinate(clause: Clause) -> bool:
    return not SUBORDINATORS.isdisjoint(clause.link)


def _same_person(earlier: Clause, later: Clause) -> bool:
    """As are "a man" and "he", unless the man acts on "him"."""
    one, other = earlier.subject, later.subject
    if one == other:
        return True
    if any(not marks.isdisjoint(subject) for marks in (_ACTOR, _REACTOR) for subject in (one, other)):
        return False
    if other[0] not in _OBJECTS:
        return other[0] != "a" and (one[-1] == other[-1] or other[-1] in _ANYONE)
    if one[0] in ("he", "she", "one") or one[-1] == "a" or (one[0] == "someone" and other[0] != "they"):
        return False
    return _GENDERS.get(one[-1]) in (None, _GENDERS.get(other[0])) and _OBJECTS[other[0]] not in earlier.words[1:2]


def _people(clauses: Sequence[Clause]) -> list[Clause]:
    """The main clauses whose subject is someone. "The thief" counts beside "the guard", but not beside "a man"."""
    named = [clause for clause in clauses if clause.subject and not is_subordinate(clause)]
    listed = bool(named) and named[0].subject[-1] in _PERSONS
    return [c for c in named if c.subject[-1] in _PERSONS or (not listed and c.subject[0] == named[0].subject[0])]


def _first_is_the_actor(first: Clause, second: Clause | None) -> bool:
    # "A punches B" does not say which is which, so the networks get it whole, and see what the actor does.
    unsaid = first.subject[0] in ("a", "one") and not {"b", "another", "other"}.isdisjoint(first.words[-1:])
    if unsaid or not _ACTOR.isdisjoint(first.subject):
        return True
    return second is not None and _REACTOR.isdisjoint(first.subject) and _ACTOR.isdisjoint(second.subject)


def actors_clauses(clauses: Sequence[Clause], actor_does: Callable[[Event], bool]) -> list[bool]:
    """For each clause, whether the actor does it. Of two people, the one who is named first is the actor."""
    people = _people(clauses)
    is_first = {id(clause): _same_person(people[0], clause) for clause in people}
    second = next((clause for clause in people if not is_first[id(clause)]), None)
    first_acts = bool(people) and _first_is_the_actor(people[0], second)
    reactor = second if first_acts else next(iter(people), None)
    # "Covers her face as she cries" is about one person.
    pairs = (pair for clause in clauses[:1] for pair in pairwise(clause.words))
    owners = {"she" if word == "her" else "he" for word, part in pairs if word in ("his", "her") and part in _OWN_PARTS}

    roles, actor = [], False
    for clause in clauses:
        if id(clause) in is_first:
            actor = is_first[id(clause)] == first_acts
        if not clause.subject or not is_subordinate(clause):
            roles.append(actor)
        elif "if" in clause.link[1:] or clause.subject in (["you"], ["it"]):
            roles.append(False)
        elif reactor:
            roles.append("when" in clause.link or not _same_person(reactor, clause))
        elif clause.subject[0] in _OBJECTS and not {"as", "while", "before"}.isdisjoint(clause.link):
            # "Waves as she walks away" is about the reactor, unless the actor is seen to walk.
            event = actor_cue(joined(clause.words), "when", "").event
            unseen = event is not None and event in _PLAIN_TO_SEE and not actor_does(event)
            roles.append(not unseen and clause.subject[0] not in owners)
        else:
            roles.append(True)
    return roles
