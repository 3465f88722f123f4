"""A prompt as successive steps, read by its grammar. Which motion a step stands for is left to the networks."""

import re
from dataclasses import dataclass, field, replace

from moreact_core.text import word_classes as wc
from moreact_core.text.actions import (
    answers_a_blow,
    is_gesture,
    is_passive,
    is_refusal,
    main_verb,
    posture_after,
)
from moreact_core.text.cues import (
    BLOW_EVENTS,
    Cue,
    Relation,
    Time,
    actor_cue,
    named_blow,
    take_clock,
    take_delay,
    take_duration,
    with_blow_named,
)
from moreact_core.text.grammar import BODY_PARTS, STOPS, Clause, is_adverb, joined, parse, tokens, word_set
from moreact_core.text.joining import one_action
from moreact_core.text.rewording import inflected, mirrored, said_of
from moreact_core.text.roles import actors_clauses, is_subordinate
from moreact_core.text.verbs import Form

_SYNONYMS = [
    (re.compile(r"^(?:please |i(?: want| need| would like|'d like) (?:\w+ ){1,3}?to )"), ""),
    (re.compile(r"^(?:make|have) (?:him|her|them|b|the (?:other )?(?:character|partner|person|reactor)) "), ""),
    (re.compile(r"\b(a moment|\w+ seconds?|\d+ frames) later\b,?"), r"after \1,"),
    (re.compile(r"\bneither ((?:\S+ ){1,6}?)nor\b"), r"does not \1or"),
    (re.compile(r"\b(?:instead of|rather than)\b"), "without"),
    (re.compile(r"\b(?:at the same time|meanwhile),?"), "simultaneously"),
    (re.compile(r"\b(?:as soon as|the moment(?= s?he\b)|every time|each time)\b"), "when"),
    (re.compile(r"\b(?:after (?:that|which)|followed by)\b,?|-+ ?>|→"), "then"),
]
_ORDER_WORDS = re.compile(
    r"^(?:(?:then|first|next|finally|lastly|afterwards?|later|instead|also|so),? )+| (?:first|instead|afterwards?)$"
)
_EXCLUDED = re.compile(r",? (?:but |and )?not (?:the|his|her|with) .*")
_FRAGMENT_OPENERS = word_set(
    "left right to towards toward the his her their with back backwards backward forward forwards up down away around "
    "again fast faster slower higher lower twice clockwise counterclockwise"
)
_SIDE_ONLY = BODY_PARTS | word_set("left right to the his her their with on one other side way")
_BLOWS_TAKEN = {
    "punch": "punched",
    "kick": "kicked",
    "push": "pushed",
    "shove": "shoved",
    "slap": "slapped",
    "stab": "stabbed",
}


@dataclass(frozen=True)
class Step:
    """One beat before it has frames. Its text alone says what is done; the rest says when."""

    text: str
    cue: Cue | None = None  # on which it starts
    until: Cue | None = None
    clock: Time | None = None  # at which it starts
    delay: Time | None = None
    duration: Time | None = None


@dataclass
class _Sentence:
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


def _sentences(clauses: list[Clause]) -> list[_Sentence]:
    """A clause that leads its sentence, as in "when he turns, she waves", is put behind its main clause."""
    sentences: list[_Sentence] = []
    leading: list[tuple[Clause, bool]] = []
    for clause, actors, following in zip(clauses, actors_clauses(clauses), [*clauses[1:], None], strict=False):
        opens = not sentences or not (STOPS | {"then", "and", "but"}).isdisjoint(clause.link)
        if (is_subordinate(clause) and (opens or leading)) or (opens and _only_describes(clause, following)):
            leading.append((clause, actors))
        elif leading and clause.link == ["and"] and not clause.subject:
            leading.append((clause, leading[-1][1]))
        elif sentences and not leading and (is_subordinate(clause) or not clause.finite or "or" in clause.link):
            sentences[-1].dependents.append((clause, actors))
        else:
            link = ["then"] if leading else clause.link
            sentences.append(_Sentence(replace(clause, link=link), actors, leading))
            leading = []
    if leading and sentences:
        sentences[-1].dependents += leading
    return sentences


def _said(clause: Clause) -> str:
    link = [word for word in clause.link if word not in STOPS | {"then"}]
    link = link[1:] if link[1:] and link[0] in ("and", "but") else link
    return ("," if link[:1] == [","] else "") + " " + joined([*link, *clause.subject, *clause.words])


def _predicate(clause: Clause, inflect: bool) -> str:
    if not clause.verb:
        return joined([*clause.subject, *clause.words])
    negated = "not" in clause.words[:3] or any(word.endswith(("n't", "never")) for word in clause.words[:2])
    words = inflected(clause) if inflect and not negated else clause.words
    words = words[1:] if words[0] in ("should", "will", "must") and not negated else words
    return _ORDER_WORDS.sub("", joined([*words, *said_of(clause.subject)])).replace("each other", "them")


def _filled_in(fragment: str, earlier: str) -> str:
    """ "Then right", after "steps left", is "steps right"."""
    words, before = fragment.split(), parse(earlier)
    if not before or not before[0].verb or not (words[0] in _FRAGMENT_OPENERS or is_adverb(words[0])):
        return fragment
    if fragment == "again":
        return earlier
    other_side = {"left", "right", "other"}.intersection(words) - set(earlier.split())
    if set(words) <= _SIDE_ONLY and other_side and mirrored(earlier) != earlier:
        return mirrored(earlier)
    return f"{before[0].words[before[0].verb_at]} {fragment}"


def _as_taken(blow: str) -> str:
    """ "Punches her in the jaw" -> "is punched in the jaw"."""
    where = re.search(r" (?:in|on) the \w+", blow)
    return f"is {_BLOWS_TAKEN.get(main_verb(blow), 'hit')}{where[0] if where else ''}"


def _with_it_named(text: str, earlier: str) -> str:
    """Each beat reaches the networks alone, so "throws it back" needs the ball of "catches the ball"."""
    thing = re.search(r"\b(?:an?|the|his|her|their) (?:\w+ )??(\w+)(?= (?:to|at|for|with|up|from) |$)", earlier)
    noun = thing[1] if thing else main_verb(earlier)
    if not thing and noun not in wc.BLOWS:
        return text
    return re.sub(
        r"^((?:\w+ly )?\w+(?: under| over)?) it\b", rf"\1 {'their' if noun in wc.ARMS else 'the'} {noun}", text
    )


def _with_cue(step: Step, cue: Cue, predicate: str) -> Step:
    """The reactor's step, given what the actor does first. It takes over the words that it needs from the actor's."""
    text = step.text
    if re.fullmatch(r"does (?:the same|too|likewise)|joins in", text):
        text = predicate
    elif cue.event in BLOW_EVENTS and main_verb(text) in wc.YIELDING and not is_passive(text):
        text = f"{_as_taken(predicate)} and {text}"
    else:
        text = _with_it_named(text + " it" * (text in ("accepts", "reciprocates")), predicate)
    if cue.which and cue.event in BLOW_EVENTS and answers_a_blow(text) and not named_blow(text):
        text += " at the " + re.findall(r"first|second|third|fourth|fifth|sixth|last|final|\d\w\w", predicate)[0]
        text += f" {cue.event}"
    return replace(step, text=text, cue=cue)


def _timed(step: Step) -> Step:
    """With the words for its time moved out of its text."""
    text, duration = take_duration(step.text)
    text, delay = take_delay(text)
    text, clock = take_clock(text)
    if (named := named_blow(text)) and named[1]["relation"]:
        cue, match = named
        rest = joined(tokens(text[: match.start()] + text[match.end() :]))
        if match["relation"] == "until":
            text, step = rest, replace(step, until=replace(cue, relation="when"))
        elif not answers_a_blow(rest):
            text, step = rest, replace(step, cue=cue)
    return replace(step, text=text, duration=duration, delay=delay, clock=clock) if text else step


def _steps_of(sentence: _Sentence, text: str) -> tuple[list[Step], int]:
    """The main clause's step among those that "before" and "after" put round it, and which one it is."""
    main = Step(text)
    earlier: list[Step] = []
    later: list[Step] = []
    target: list[Step] | None = None
    for clause, actors in sentence.dependents:
        link, words = set(clause.link), _said(clause).strip(", ")
        if actors:
            if link <= {"and", ","}:
                continue
            relation: Relation = "after" if "after" in link else "before" if "before" in link else "when"
            cue = actor_cue(joined(clause.words), relation, words)
            if not cue.event and not link.isdisjoint({"while", "whilst", "as", "because"}):
                cue = replace(cue, words="")  # "nods while he talks" needs no moment
            in_time = relation == "before" and main_verb(text) not in wc.WHOLE_BODY and not answers_a_blow(text)
            ends = in_time or not link.isdisjoint({"until", "till"})
            main = replace(main, until=cue) if ends else _with_cue(main, cue, _predicate(clause, True))
        elif "without" in link and clause.verb:
            target = []
        elif clause.verb and not link.isdisjoint({"before", "after"}) and clause.verb.base not in ("be", "get"):
            target = earlier if "after" in link else later
            target.append(Step(_predicate(clause, True)))
        elif target is not None and clause.verb and link <= {"and", "or", ","}:
            target.append(Step(_predicate(clause, True)))
        elif clause.subject and clause.verb and "if" not in link:
            main = replace(main, text=f"{main.text} while {joined(inflected(clause, Form.GERUND))}")
        else:
            main = replace(main, text=main.text + _said(clause))
    return [*earlier, main, *later], len(earlier)


def _waits(sentence: _Sentence) -> bool:
    return any(actors and {"as", "while"}.isdisjoint(clause.link) for clause, actors in sentence.dependents)


def _in_posture(steps: list[Step]) -> list[Step]:
    """Whoever "sits down, then claps" is still sitting."""
    posture, kept = "", []
    for step in steps:
        clauses = parse(step.text)
        if posture and is_refusal(step.text):
            continue
        if (
            posture
            and len(clauses) == 1
            and (is_gesture(clauses[0]) or main_verb(step.text) in wc.LOOKING_ON | wc.TOUCHES)
        ):
            step = replace(step, text=f"{step.text} while {posture}")
        else:
            posture = posture_after(step.text)
        kept.append(step)
    return kept


def read_steps(prompt: str) -> list[Step]:
    """At least one step. Words that the grammar makes nothing of come back as they were typed."""
    typed = " ".join(prompt.split())
    plain = joined(tokens(typed))
    for pattern, new in _SYNONYMS:
        plain = pattern.sub(new, plain)
    steps: list[Step] = []
    cue: tuple[Cue, str] | None = None
    inflect = False
    for sentence in _sentences(parse(plain)):
        clause, earlier = sentence.main, steps[-1].text if steps else ""
        inflect = inflect or bool(clause.subject)
        gerund = bool(steps and clause.verb and clause.verb.form is Form.GERUND)
        text = _EXCLUDED.sub("", _predicate(clause, inflect or gerund))
        if sentence.actors:
            cue = actor_cue(text, "after" if "then" in clause.link else "when", ""), text
            continue
        if not re.search(r"\w", text):
            continue
        if not clause.verb and steps:
            text = _filled_in(text, earlier)
        own, at = _steps_of(sentence, with_blow_named(text, earlier))
        if cue and not own[0].cue:
            own[0] = _with_cue(own[0], replace(cue[0], relation="after" if "then" in clause.link else "when"), cue[1])
        together = bool(steps) and not (cue or at or _waits(sentence)) and (STOPS | {"then"}).isdisjoint(clause.link)
        if together and one_action(earlier, clause, own[0].text):
            link = " but " if "but" in clause.link else " and "
            steps[-1] = replace(steps[-1], text=earlier + link + own.pop(0).text)
        elif together and is_refusal(own[0].text) and not named_blow(own[0].text):
            own.pop(0)  # "waves but doesn't bow"
        elif together and is_refusal(earlier) and not named_blow(earlier):
            own[0] = replace(own[0], cue=steps.pop().cue)  # "doesn't duck but blocks"
        elif not cue:
            own[at] = replace(own[at], text=_with_it_named(own[at].text, earlier))
        steps, cue = steps + own, None
    if cue and not steps and cue[0].event in BLOW_EVENTS and re.match(r"\w+ (?:him|her|them)\b", cue[1]):
        steps = [Step(_as_taken(cue[1]))]  # "the attacker punches him"
    steps = _in_posture([_timed(step) for step in steps])
    if not steps or (len(steps) == 1 and steps[0].text == joined(tokens(typed))):
        return [replace(steps[0], text=typed) if steps else Step(typed)]
    return steps
