"""English verbs: which words are forms of one, and how to inflect them. The list says nothing about motion."""

import re
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

_IRREGULAR = """
    arise arose arisen, awake awoke, be was were been, bear bore, beat beat beaten, become became, begin began begun,
    bend bent, bite bit bitten, blow blew blown, break broke broken, bring brought, build built, buy bought,
    catch caught, cling clung, come came, creep crept, dig dug, dive dove, do did done, draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fling flung, fly flew flown, freeze froze frozen, get got gotten, give gave given, go went gone, hang hung,
    have had, hear heard, hide hid hidden, hold held, keep kept, kneel knelt, lay laid, lead led, lean leant,
    leap leapt, light lit, lose lost, make made, meet met, pay paid, ride rode ridden, rise rose risen, run ran,
    say said, see seen, send sent, shake shook shaken, shoot shot, show shown, shrink shrank, sing sang, sink sank sunk,
    sit sat, sleep slept, slide slid, speak spoke spoken, speed sped, spin spun, spring sprang, stand stood,
    steal stole stolen, stick stuck, stride strode, strike struck, sweep swept, swim swam, swing swung, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown, wake woke woken, wear wore worn,
    weep wept, withdraw withdrew, wring wrung, write wrote written
"""
_UNCHANGED_IN_THE_PAST = {"beat", "burst", "cast", "cut", "hit", "hurt", "let", "put", "set", "shut", "spread"}


class Form(Enum):
    BASE = "walk"
    PRESENT = "walks"
    GERUND = "walking"
    PAST = "walked"


class Verb(NamedTuple):
    base: str
    form: Form

    @property
    def may_be_participle(self) -> bool:
        return self.form is Form.PAST or (self.form is Form.BASE and self.base in _UNCHANGED_IN_THE_PAST)


def present(base: str) -> str:
    """The third person singular."""
    if base in ("be", "have"):
        return "is" if base == "be" else "has"
    if re.search(r"[^aeiou]y$", base):
        return base[:-1] + "ies"
    return base + ("es" if re.search(r"(s|x|z|ch|sh|[dg]o)$", base) else "s")


def gerund(base: str) -> str:
    doubled = re.sub(r"^((?:[^aeiou]|qu)*[aeiou])([bdgmnprt])$", r"\1\2\2", base)
    return re.sub(r"(?<=..[^e])e$|(?<=us)e$", "", re.sub(r"ie$", "y", doubled)) + "ing"


def _stems(base: str) -> set[str]:
    """What "-ing" and "-ed" are added to. Spellings vary, so there are more than a dictionary gives."""
    if base.endswith("ie"):
        return {base[:-2] + "y", base[:-1]}
    if base.endswith("e"):
        return {base, base[:-1]}
    if base.endswith("y"):
        return {base, base[:-1] + "i"}
    return {base, base + ("k" if base.endswith("c") else base[-1])}


@cache
def _lexicon() -> dict[str, Verb]:
    bases = Path(__file__).with_name("verbs.txt").read_text("utf-8").split()
    words: dict[str, Verb] = {}
    for base in bases:
        for stem in _stems(base):
            words |= {stem + "ing": Verb(base, Form.GERUND), stem + "ed": Verb(base, Form.PAST)}
    words |= {base: Verb(base, Form.BASE) for base in ("be", *bases)}
    words |= {present(base): Verb(base, Form.PRESENT) for base in ("be", *bases)}
    for base, *pasts in map(str.split, _IRREGULAR.split(",")):
        words |= {past: Verb(base, Form.PAST) for past in pasts if past != base}
    return words | {
        "are": Verb("be", Form.PRESENT),
        "am": Verb("be", Form.PRESENT),
        "being": Verb("be", Form.GERUND),
    }


def as_verb(word: str) -> Verb | None:
    return _lexicon().get(word)
