"""A prompt as successive steps, read by its grammar. Which motion a step stands for is left to the networks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from moreact_core.text import word_classes as wc
from moreact_core.text.actions import (
    answers_a_blow,
    is_gesture,
    is_passive,
    is_refusal,
    main_verb,
    negated,
    posture_after,
)
from moreact_core.text.cues import (
    BLOW_EVENTS,
    Cue,
    Event,
    Relation,
    Time,
    actor_cue,
    named_blow,
    take_clock,
    take_delay,
    take_duration,
    with_blow_named,
)
from moreact_core.text.grammar import STOPS, joined, parse, tokens
from moreact_core.text.joining import one_action
from moreact_core.text.references import as_taken, filled_in, with_it_named
from moreact_core.text.rewording import inflected
from moreact_core.text.sentences import Sentence, as_appended, predicate_of, read_sentences
from moreact_core.text.verbs import Form

_DEEDS = (wc.GESTURES | wc.LEAPS | wc.TURNS | {"bow"}) - wc.BLOWS  # "after a bow"
_EXCLUDED = re.compile(r",? (?:but |and )?not (?:the|his|her|with) .*")


@dataclass(frozen=True)
class Step:
    """One beat before it has frames. Its text alone says what is done; the rest says when."""

    text: str
    cue: Cue | None = None  # on which it starts
    until: Cue | None = None
    clock: Time | None = None  # at which it starts
    delay: Time | None = None
    duration: Time | None = None


def _with_cue(step: Step, cue: Cue, predicate: str) -> Step:
    """The reactor's step, given what the actor does first. It takes over the words that it needs from the actor's."""
    text = step.text
    if re.fullmatch(r"does (?:the same|too|likewise)|joins in", text):
        text = predicate
    elif cue.event in BLOW_EVENTS and main_verb(text) in wc.YIELDING and not is_passive(text):
        text = f"{as_taken(predicate)} and {text}"
    else:
        text = with_it_named(text + " it" * (text in ("accepts", "reciprocates")), predicate)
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


def _steps_of(sentence: Sentence, text: str) -> tuple[list[Step], int]:
    """The main clause's step among those that "before" and "after" put round it, and which one it is."""
    main = Step(text)
    earlier: list[Step] = []
    later: list[Step] = []
    target: list[Step] | None = None
    for clause, actors in sentence.dependents:
        link, words = set(clause.link), as_appended(clause).strip(", ")
        if actors:
            if link <= {"and", ","}:
                continue
            relation: Relation = "after" if "after" in link else "before" if "before" in link else "when"
            cue = actor_cue(joined(clause.words), relation, words)
            if not cue.event and not link.isdisjoint({"while", "whilst", "as", "because"}):
                cue = replace(cue, words="")  # "nods while he talks" needs no moment
            in_time = relation == "before" and main_verb(text) not in wc.WHOLE_BODY and not answers_a_blow(text)
            ends = in_time or not link.isdisjoint({"until", "till"})
            if "until" in link and is_refusal(main.text) and negated(main.text):
                main, ends = Step(negated(main.text)), False  # "doesn't sit until he does"
            main = replace(main, until=cue) if ends else _with_cue(main, cue, predicate_of(clause, True))
        elif "without" in link and clause.verb:
            target = []
        elif clause.verb and not link.isdisjoint({"before", "after"}) and clause.verb.base not in ("be", "get"):
            target = earlier if "after" in link else later
            target.append(Step(predicate_of(clause, True)))
        elif re.fullmatch(r"after an? (?:\w+ )?\w+", words) and main_verb(clause.words[-1]) in _DEEDS:
            earlier.append(Step(joined(clause.words)))
        elif target is not None and clause.verb and link <= {"and", "or", ","}:
            target.append(Step(predicate_of(clause, True)))
        elif clause.subject and clause.verb and "if" not in link:
            main = replace(main, text=f"{main.text} while {joined(inflected(clause, Form.GERUND))}")
        else:
            main = replace(main, text=main.text + as_appended(clause))
    return [*earlier, main, *later], len(earlier)


def _waits(sentence: Sentence) -> bool:
    return any(actors and {"as", "while"}.isdisjoint(clause.link) for clause, actors in sentence.dependents)


def _needless_refusal(text: str) -> bool:
    """Beside another action, a refusal needs no beat of its own, unless it is for a certain blow."""
    named = named_blow(text)
    return is_refusal(text) and not (named and named[0].which)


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


def read_steps(prompt: str, actor_does: Callable[[Event], bool] = lambda _: True) -> list[Step]:
    """At least one step. Words that the grammar makes nothing of come back as they were typed."""
    typed = " ".join(prompt.split())
    steps: list[Step] = []
    cue: tuple[Cue, str] | None = None
    inflect = False
    for sentence in read_sentences(typed, actor_does):
        clause, earlier = sentence.main, steps[-1].text if steps else ""
        inflect = inflect or bool(clause.subject)
        gerund = bool(steps and clause.verb and clause.verb.form is Form.GERUND)
        text = _EXCLUDED.sub("", predicate_of(clause, inflect or gerund))
        if sentence.actors:
            cue = actor_cue(text, "after" if "then" in clause.link else "when", ""), text
            continue
        if not re.search(r"\w", text):
            continue
        if not clause.verb and steps:
            text = filled_in(text, earlier)
        own, at = _steps_of(sentence, with_blow_named(text, earlier))
        if cue and not own[0].cue:
            own[0] = _with_cue(own[0], replace(cue[0], relation="after" if "then" in clause.link else "when"), cue[1])
        together = bool(steps) and not (cue or at or _waits(sentence)) and (STOPS | {"then"}).isdisjoint(clause.link)
        if together and one_action(earlier, clause, own[0].text):
            link = " but " if "but" in clause.link else " and "
            steps[-1] = replace(steps[-1], text=earlier + link + own.pop(0).text)
        elif together and _needless_refusal(own[0].text):
            own.pop(0)  # "waves but doesn't bow"
        elif together and _needless_refusal(earlier):
            # "Doesn't duck but blocks".
            own[0] = replace(own[0], text=with_it_named(own[0].text, earlier), cue=steps.pop().cue)
        elif not cue:
            own[at] = replace(own[at], text=with_it_named(own[at].text, earlier))
        steps, cue = steps + own, None
    if cue and not steps and cue[0].event in BLOW_EVENTS and re.match(r"\w+ (?:him|her|them)\b", cue[1]):
        steps = [Step(as_taken(cue[1]))]  # "the attacker punches him"
    steps = _in_posture([_timed(step) for step in steps])
    if not steps or (len(steps) == 1 and steps[0].text == joined(tokens(typed))):
        return [replace(steps[0], text=typed) if steps else Step(typed)]
    return steps
