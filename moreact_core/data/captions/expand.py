"""Turn compact phrases into varied sentences, the same ones on every run.

A section of a file in `train/` is named by its labels and has these keys, each a list separated by semicolons:

- `does`: what the reactor does, in the infinitive. The first word and any word after `~` are verbs.
- `cue`: what the actor may be doing meanwhile, written alike, for sentences that tell the whole scene.
- `says`: wordings that are used as they stand.
- `sided`: written like `does`, for the labels `+left` and `+right`, with `$` for the side.

`(a|b)` stands for either, `@` for the other person and `%` for one's own "his", "her" or "their".
"""

import re
from itertools import product
from random import Random

SENTENCES_PER_PHRASE = 3.4  # beyond the bare form of each alternative

_ROLES = (
    "the other person", "the second person", "the other", "the partner", "the reactor", "the character", "a person",
    "the person", "someone", "the other one", "person B", "B", "the second character", "the other character",
)  # fmt: skip
_SUBJECTS = {
    "his": ("he", "he", "he", "the man", "a man", "the other guy", "the boy", *_ROLES),
    "her": ("she", "she", "she", "the woman", "a woman", "the girl", "her friend", *_ROLES),
    "their": ("they", "they", "the opponent", "the NPC", *_ROLES),
}
_ACTORS = (
    "one person", "one person", "the first person", "the actor", "someone", "a man", "a woman", "A", "person A", "one",
    "he", "she", "the first character",
)  # fmt: skip
_OTHERS = (
    "them", "them", "him", "him", "her", "her", "the other person", "the other person", "the actor", "the first person",
    "the other", "% partner", "% friend", "the man", "the woman", "someone", "the other character", "% opponent",
)  # fmt: skip
_POSSESSIVES = {"them's": "their", "him's": "his", "her's": "her"}
_ADVERBS = (
    "quickly", "suddenly", "immediately", "then", "just", "simply", "slowly", "finally", "instinctively", "calmly",
    "promptly", "nervously", "casually", "dramatically", "carefully", "eagerly",
)  # fmt: skip
_ENDINGS = (
    "in response", "right away", "at once", "at the last moment", "quickly", "in return", "as a reaction", "a little",
    "naturally", "for a moment", "without hesitation", "after a beat", "please", "in this shot", "realistically",
)  # fmt: skip
# Each frame with its weight. `does`, `do` and `doing` are the reactor's phrase, and `cues` and `cueing` the actor's.
_FRAMES = {
    "{does}": 4, "{do}": 12, "{doing}": 9, "{who} {agrees}": 26, "{who} {is_} {doing}": 4, "{who} should {do}": 2,
    "make {whom} {do}": 2, "have {whom} {do}": 1, "I want {whom} to {do}": 1, "reacts by {doing}": 2,
    "{who} will {do}": 1, "animation of a character {doing}": 1, "responds by {doing}": 1, "starts to {do}": 1,
}  # fmt: skip
_SCENES = {
    "{actor} {cues} and the other {does}": 8, "{actor} {cues} and {who} {agrees}": 6,
    "when {actor} {cues}, {who} {agrees}": 3, "{does} when {actor} {cues}": 3, "{does} as {actor} {cues}": 3,
    "{who} {agrees} while {actor} {cues}": 2, "{actor} {cues}, so {who} {agrees}": 1, "after {actor} {cues}, {do}": 1,
    "{actor} is {cueing} and the other person responds by {doing}": 2, "{actor} {cues}, {who} {agrees}": 3,
}  # fmt: skip
_ADVERB_SHARE = _ENDING_SHARE = 0.1
_IRREGULAR = {
    "be": {"s": "is", "plural": "are", "ing": "being"},
    "have": {"s": "has"},
    "not": {"s": "does not", "plural": "do not", "base": "do not", "ing": "not trying to"},
    "panic": {"ing": "panicking"},
    "mimic": {"ing": "mimicking"},
}
_COMPOUND = re.compile(
    r"^(high|low|hi|fist|arm|side|stiff|slow|bunny|goose|chicken|ballroom) "
    r"(?=five|bump|wrestle|step|arm|clap|hop|dance)"
)


def _inflect(verb: str, form: str) -> str:
    if form in _IRREGULAR.get(verb, ()):
        return _IRREGULAR[verb][form]
    if form == "s":
        return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if re.search(r"(s|sh|ch|x|z|o)$", verb) else "s")
    if form == "ing":
        doubled = re.sub(r"^((?:[^aeiou]|qu)*[aeiou])([bdgmnprt])$", r"\1\2\2", verb)
        return re.sub(r"(?<=[^e])e$", "", re.sub(r"^(.)ie$", r"\1y", doubled)) + "ing"
    return verb


def _conjugate(phrase: str, form: str) -> str:
    marked = _COMPOUND.sub(r"\1 ~", phrase) if _COMPOUND.match(phrase) else f"~{phrase}"
    return re.sub(r"~(\w+)", lambda verb: _inflect(verb[1], form), marked)


def phrases(listed: str) -> list[list[str]]:
    """For each phrase of a list, all its alternatives."""
    pieces = (re.split(r"[()]", " ".join(phrase.split())) for phrase in listed.split(";") if phrase.strip())
    return [["".join(choice) for choice in product(*(piece.split("|") for piece in each))] for each in pieces]


def _people(sentence: str, own: str, random: Random) -> str:
    sentence = sentence.replace("@", random.choice(_OTHERS), 1).replace("@", "them").replace("%", own)
    return re.sub(r"\b(them|him|her)'s", lambda found: _POSSESSIVES[found[0]], sentence)


def _sentence(phrase: str, cues: list[list[str]], random: Random) -> str:
    own = random.choice(list(_SUBJECTS))
    who = random.choice(_SUBJECTS[own])
    adverb = f"{random.choice(_ADVERBS)} " if random.random() < _ADVERB_SHARE else ""
    ending = f" {random.choice(_ENDINGS)}" if random.random() < _ENDING_SHARE else ""
    forms = {"does": "s", "do": "base", "doing": "ing", "agrees": "plural" if who == "they" else "s"}
    frames = _FRAMES | _SCENES if cues else _FRAMES
    cue = random.choice(random.choice(cues)).replace("@", "them") if cues else ""
    sentence = random.choices(list(frames), list(frames.values()))[0].format(
        **{name: adverb + _conjugate(phrase, form) + ending for name, form in forms.items()},
        who=who,
        whom={"he": "him", "she": "her", "they": "them"}.get(who, who),
        is_="are" if who == "they" else "is",
        actor=random.choice([actor for actor in _ACTORS if actor != who]),
        cues=_conjugate(cue, "s"),
        cueing=_conjugate(cue, "ing"),
    )
    return _people(sentence, own, random)


def expand(name: str, does: str, cue: str, says: str) -> list[str]:
    """The wordings of one section. The plainest, its first phrases, are used most."""
    random = Random(name)
    actions, cues = phrases(does), phrases(cue)
    wordings = [wording for phrase in phrases(says) for wording in phrase]
    wordings += [
        _people(_conjugate(action, "s"), random.choice(list(_SUBJECTS)), random)
        for phrase in actions
        for action in phrase
    ]
    if actions:
        wordings += [_people(_conjugate(actions[0][0], form), "their", random) for form in ("base", "ing")]
        weights = [len(phrase) ** 0.5 * (1 + 6 / (1 + rank)) for rank, phrase in enumerate(actions)]
        count = round(SENTENCES_PER_PHRASE * sum(len(phrase) ** 0.5 for phrase in actions))
        wordings += [_sentence(random.choice(p), cues, random) for p in random.choices(actions, weights, k=count)]
    return list(dict.fromkeys(wordings))
