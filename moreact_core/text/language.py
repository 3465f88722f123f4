"""Whether a prompt is in another language than English."""

import math
import re
import unicodedata
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer

from moreact_core.text.encoder import normalise

# Words that mark a sentence as English, and words that English shares with other languages.
_ENGLISH = re.compile(
    "the|and|with|them|their|they|him|his|she|from|back|away|up|down|does|says|gets|while|when|other|out|you|like"
)
_SHARED = re.compile("[a-z]|an|as|at|am|die|do|hand|he|her|in|is|me|no|of|on|so|to|was|den|hat|for|man|pie|sin|con")


@cache
def _foreign_words() -> frozenset[str]:
    lines = Path(__file__).with_name("foreign_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _in_vocabulary(word: str, tokenizer: Tokenizer) -> bool:
    stem = re.sub("(es|ed|ing)$", "", word)
    return any(tokenizer.token_to_id(form) is not None for form in (word, word.removesuffix("s"), stem, f"{stem}e"))


def _counts(text: str, tokenizer: Tokenizer) -> tuple[float, int, int]:
    """How many words are English, of another language or script, and unknown, as names and typos are."""
    words = [word for word in normalise(text).split() if word.isalpha() and not _SHARED.fullmatch(word)]
    if any(_ENGLISH.fullmatch(word) for word in words):
        return math.inf, 0, 0
    latin = [word for word in words if all("LATIN" in unicodedata.name(letter, "") for letter in word)]
    unlisted = [word for word in latin if word not in _foreign_words()]
    english = sum(_in_vocabulary(word, tokenizer) for word in unlisted)
    return english, len(words) - len(unlisted), len(unlisted) - english


def is_foreign(text: str, tokenizer: Tokenizer) -> bool:
    english, foreign, _ = _counts(text, tokenizer)
    return foreign > english


def may_be_foreign(text: str, tokenizer: Tokenizer) -> bool:
    """At most half of the words are known to be English."""
    english, foreign, unknown = _counts(text, tokenizer)
    return foreign + unknown >= max(english, 1)
