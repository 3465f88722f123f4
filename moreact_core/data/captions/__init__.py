"""Model-labelled wordings for every label of the default model. A label is `kind` or `kind+detail`."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from moreact_core.data.captions.expand import expand
from moreact_core.text.encoder import normalise

_FOLDER = Path(__file__).parent
HELD_OUT = ("val", "test")
SPECIFIC_SHARE = 0.5  # of a detail's wordings, unless its section gives a `share`
SIDED_SHARE = 0.4


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _split(listed: str) -> list[str]:
    return [wording.strip() for wording in listed.split(";") if wording.strip()]


def _kind(label: str) -> str:
    return label.partition("+")[0]


def _training() -> dict[str, list[str]]:
    listed = [section for path in sorted(_FOLDER.glob("train/*.toml")) for section in _read(path).items()]
    listed += [
        (f"{name}+{side}", {"does": keys["sided"].replace("$", side), "share": keys.get("share", SIDED_SHARE)})
        for name, keys in listed
        if "sided" in keys
        for side in ("left", "right")
    ]
    sections: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, keys in listed:
        sections[name] |= keys
    own: dict[str, list[str]] = defaultdict(list)
    for name, keys in listed:
        cue = sections[_kind(name.split()[0])].get("cue", "")
        wordings = expand(name, keys.get("does", ""), cue, keys.get("says", ""))
        for label in name.split():
            own[label] += wordings
    table = dict(own)
    for label, specific in own.items():
        if label != _kind(label):
            general, share = own[_kind(label)], sections[label].get("share", SPECIFIC_SHARE)
            count = max(round(len(general) * share / (1 - share)), len(specific))
            table[label] = [specific[index % len(specific)] for index in range(count)] + general
    return table


@cache
def _held_out(split: str) -> dict[str, dict[str, list[str]]]:
    sections = _read(_FOLDER / f"{split}.toml")
    return {label: {style: _split(listed) for style, listed in keys.items()} for label, keys in sections.items()}


def caption_table() -> dict[str, dict[str, list[str]]]:
    """Split, then label, to wordings. Draw from a list evenly: a detail's own wordings are repeated to weigh them."""
    table = {"train": _training()}
    for split in HELD_OUT:
        own = {label: keys["plain"] + keys["reworded"] for label, keys in _held_out(split).items()}
        table[split] = {
            label: own[_kind(label)] + (own.get(label, []) if label != _kind(label) else []) for label in table["train"]
        }
    # The templates can hit on a held-out wording by chance.
    taken = {normalise(text) for split in HELD_OUT for texts in table[split].values() for text in texts}
    clashes = {text for text in set().union(*table["train"].values()) if normalise(text) in taken}
    table["train"] = {label: [text for text in texts if text not in clashes] for label, texts in table["train"].items()}
    return table


def reworded() -> set[str]:
    """The held-out wordings that avoid the usual name of their action. The others are plain."""
    return {text for split in HELD_OUT for keys in _held_out(split).values() for text in keys["reworded"]}


def examples() -> dict[str, str]:
    """One plain prompt for each kind, best first."""
    return _read(_FOLDER / "examples.toml")
