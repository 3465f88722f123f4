"""Which clauses of a whole-scene sentence are about the actor, and which about the reactor."""

from collections.abc import Sequence

from moreact_core.text.grammar import SUBORDINATORS, Clause, word_set

_ACTOR = word_set("actor attacker assailant opponent enemy first")
_REACTOR = word_set("reactor defender victim second other another b you")
_GENDERS = dict.fromkeys(word_set("he him man guy boy male"), "he") | dict.fromkeys(
    word_set("she her woman lady girl female"), "she"
)


def _gender(subject: Sequence[str]) -> str | None:
    return _GENDERS.get(subject[-1])


def _same_person(earlier: Clause, later: Clause) -> bool:
    """As are "a man" and "he", unless the man acts on "him"."""
    one, other = earlier.subject, later.subject
    if one == other or (one[-1] == other[-1] and other[0] == "the" and len(one) == len(other) == 2):
        return True
    if (
        other[0] not in ("he", "she", "they")
        or one[0] in ("he", "she", "one", "someone")
        or one[-1] == "a"
        or not _ACTOR.isdisjoint(one)
    ):
        return False
    acted_on = {"he": "him", "she": "her", "they": "them"}[other[0]]
    return _gender(one) in (None, _gender(other)) and acted_on not in earlier.words[-1:] + earlier.words[1:2]


def is_subordinate(clause: Clause) -> bool:
    return not SUBORDINATORS.isdisjoint(clause.link)


def actors_clauses(clauses: Sequence[Clause]) -> list[bool]:
    """For each clause, whether the actor does it. Of two people, the one who is named first is the actor."""
    main = [clause for clause in clauses if clause.subject and not is_subordinate(clause)]
    first = main[0] if main else None
    is_first = [first is not None and _same_person(first, clause) for clause in main]
    # "She ducks and the attacker misses", and "nods, and he leaves", put the reactor first.
    unnamed_lead = bool(clauses) and not clauses[0].subject and not is_subordinate(clauses[0]) and clauses[0].verb
    second = next((clause for clause, same in zip(main, is_first, strict=True) if not same), None)
    # "A punches B" does not say which is which, so the networks get it whole, and see what the actor does.
    unsaid = first and first.subject[0] in ("a", "one") and not {"b", "another", "other"}.isdisjoint(first.words[-1:])
    if first and (unsaid or not _ACTOR.isdisjoint(first.subject)):
        first_acts = True
    elif first and (not _REACTOR.isdisjoint(first.subject) or (second and not _ACTOR.isdisjoint(second.subject))):
        first_acts = False
    else:
        first_acts = bool(second) or bool(unnamed_lead and first and first.subject[0] not in ("they", "both"))
    reactor = second if first_acts else first

    roles, actor = [], False
    for clause in clauses:
        if not is_subordinate(clause):
            actor = (first is not None and _same_person(first, clause)) == first_acts if clause.subject else actor
            roles.append(actor)
        elif not clause.subject:
            roles.append(actor)
        else:
            own = reactor is not None and _same_person(reactor, clause) and "when" not in clause.link
            roles.append(not own and "if" not in clause.link[1:] and clause.subject != ["you"])
    return roles
