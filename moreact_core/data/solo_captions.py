"""Wordings for captioned one-person takes: as people wrote them, and as a user would type them for a reactor."""

import re
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

from moreact_core.data.library import Episode, annotations
from moreact_core.text.encoder import MAX_PROMPT_LENGTH
from moreact_core.text.rewording import clauses, command, mirrored, reactor_voice

KIND = "solo"
# Ways to say where travel goes, against the actor.
RELATIONS = {
    "away": ("away", "away", "away", "off", "away from them", "away from him", "away from her", "out of the scene"),
    "towards": ("towards them", "toward him", "over", "over to her", "up to them", "closer", "to the other person"),
    "around": ("around them", "round them", "around him", "around her", "in a circle around them", "round him"),
}
_DETAIL = re.compile(r",| (?:with|while|as if|as though|as|using|in front|in a|at a|for|before|but|and) ")
_BEARING = re.compile(
    r" (?:straight )?(?:forwards?|ahead|straight|in a (?:straight )?line|diagonally|across the \w+)\b"
    r"|,? and (?:then )?stops\b.*"
)
_VAGUE = re.compile(r"(?:moves|uses|does|makes|takes|has|is|holds|puts|gets|acts|starts|stands|raises|lifts)\b")
_SIDED = re.compile(r"\b(?:left|right|turn\w*|circle|\w*clockwise)\b")
_MOST_WORDS = 9  # of a phrase that a relation is added to


@cache
def _synonyms() -> list[tuple[re.Pattern[str], list[str]]]:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("; ") for line in lines if not line.startswith("#")]
    return [(re.compile(rf"\b{first}\b"), others) for first, *others in rows]


@cache
def _rewrites() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), words) for pattern, words in annotations()["descriptions"].items()]


def _reworded(text: str, random: Random) -> str:
    found = [(pattern, others) for pattern, others in _synonyms() if pattern.search(text)]
    for pattern, others in random.sample(found, min(len(found), random.choice([1, 2]))):
        text = pattern.sub(random.choice(others), text, 1)
    return text


def _gist(voice: str) -> str:
    """One action without its trimmings, as most prompts are."""
    head = _DETAIL.split(voice, 1)[0]
    unclear = not re.match(r"(?:\w+ly )?\w+s\b", head) or (_VAGUE.match(head) and len(head.split()) < 4)
    return voice if unclear or len(clauses(voice)) > 1 else head


def label(episode: Episode, mirror: bool, relation: str = "") -> str:
    return f"{KIND}+{episode.take}@{episode.start}-{episode.end}{'m' * mirror}{relation and '+' + relation}"


def voices(episode: Episode) -> list[str]:
    about = reactor_voice(episode.description) if episode.description else ""
    for pattern, words in _rewrites():
        about = pattern.sub(words, about)
    said = [*episode.captions, *filter(None, [about])]
    return [voice for text in said if re.search("[a-z]{3}", voice := reactor_voice(text[:MAX_PROMPT_LENGTH]))]


def gaits(episode: Episode) -> list[str]:
    """The wordings that say only how the person travels, so that where to can be added."""
    phrases = (_BEARING.sub("", _gist(voice)) for voice in voices(episode))
    return [p for p in phrases if len(clauses(p)) == 1 and len(p.split()) <= _MOST_WORDS and not _SIDED.search(p)]


def wordings(episode: Episode, mirror: bool, relation: str, held_out: bool) -> list[str]:
    """Draw from the list evenly. A held-out episode keeps only what people wrote."""
    random, texts = Random(label(episode, False, relation)), [text[:MAX_PROMPT_LENGTH] for text in episode.captions]
    if relation:
        texts = []
        for gait in gaits(episode):
            for phrase in (gait, gait, _reworded(gait, random)):
                verb, _, rest = phrase.partition(" ")
                where = random.choice(RELATIONS[relation])
                texts.append(f"{verb} {where} {rest}" if rest.startswith("like") else f"{phrase} {where}")
    elif not held_out:
        for voice in voices(episode):
            gist = _gist(voice)
            texts += [voice, voice, gist, gist, _reworded(voice, random), _reworded(gist, random)]
            texts.append(command(random.choice([voice, gist])) or voice)
    return [mirrored(text) if mirror else text for text in texts if re.search("[a-zA-Z]", text)]


def table(episodes: list[Episode], used: set[str], held_out: bool) -> dict[str, list[str]]:
    """The wordings of each label in `used`."""
    forms = product(episodes, (False, True), ("", *RELATIONS))
    return {name: wordings(*form, held_out) for form in forms if (name := label(*form)) in used}
