"""From a dataset's clips to a prepared folder, with a report of what was left out."""

import json
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from rich.progress import track

from moreact_core.data.encode_text import encode_captions
from moreact_core.data.prepared import SPLITS, Entry, Span, distinct_texts, pack, write_pairs
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import new_folder
from moreact_core.motion import limits
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.paper.datasets.lists import mirrored_caption
from moreact_core.rigs import ground
from moreact_core.text.encoder import MAX_PROMPT_LENGTH

FPS = 30
MIN_FRAMES = 15
REPORT_FILE, FORMAT_VERSION = "dataset.json", 1
Z_UP_TO_Y_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)], dtype=np.float32)


class MissingPiece(MoReactError):
    """Something that many clips need, so skipping them would quietly change the dataset."""


@dataclass(frozen=True)
class Recording:
    name: str
    split: str
    label: str  # "action+clip" where the dataset has actions
    read: Callable[[], tuple[Motion, Motion, list[str]]]  # both people, with Y up, and the captions
    actor: int | None = None


@dataclass
class Dataset:
    clips: list[Recording]
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by clip


def with_axes(motion: Motion, axes: Array) -> Motion:
    rotations = motion.rotations.copy()
    rotations[:, 0] = axes @ rotations[:, 0]
    return replace(motion, rotations=rotations, root=(axes @ motion.root.T).T)


def _read(clip: Recording) -> tuple[Sequence[Motion], list[str]]:
    """The actor and the reactor, on their common floor."""
    first, second, captions = clip.read()
    limits.check_numbers(first.rotations, first.root, second.rotations, second.root)
    if len(first) != len(second):
        raise MoReactError(f"Its two people have {len(first)} and {len(second)} frames.")
    if first.seconds * FPS < MIN_FRAMES:
        raise MoReactError(f"It is shorter than {MIN_FRAMES} frames.")
    if not captions:
        raise MoReactError("It has no caption.")
    people = [person.resampled(FPS) for person in ((second, first) if clip.actor else (first, second))]
    floor = min(ground.find_floor(person.joints / person.size, FPS) * person.size for person in people)
    return [person.moved(shift=(0, -floor, 0)) for person in people], captions


def write_dataset(dataset: Dataset, out: Path, mirror: bool = True, clip_text: bool = True) -> str:
    """Returns a summary for the user."""
    pairs, unordered, skipped = [], [], dict(dataset.skipped)
    captions: dict[str, dict[str, list[str]]] = {split: {} for split in SPLITS}
    with new_folder(out) as folder:
        if clip_text:  # first, so that a missing piece is found before the long part
            from moreact_core.paper.datasets.text_tables import write_clip_features
            from moreact_core.paper.networks.clip_text import ClipText

            encoder = ClipText()
        for clip in track(dataset.clips, "Reading clips"):
            try:
                people, texts = _read(clip)
            except MissingPiece:
                raise
            except (MoReactError, OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
                skipped[clip.name] = str(error) if isinstance(error, MoReactError | OSError) else repr(error)
                continue
            versions = {"": (people, texts)}
            if mirror and clip.split == "train":
                versions["+mirrored"] = [person.mirrored() for person in people], list(map(mirrored_caption, texts))
            for suffix, (both, wordings) in versions.items():
                name, label = clip.name + suffix, clip.label + suffix
                pairs.append((Entry(name, clip.split, (Span(0, len(both[0]), label),)), pack(*both)))
                captions[clip.split][label] = [text[:MAX_PROMPT_LENGTH] for text in wordings]
                unordered += [name] * (clip.actor is None)
        if not pairs:
            first = next((f" ({name}: {reason})" for name, reason in skipped.items()), "")
            raise MoReactError(f"No clip could be read{first}; name the dataset's top folder, as it was unpacked.")
        write_pairs(folder, pairs, captions, FPS)
        encode_captions(folder, captions)
        if clip_text:
            write_clip_features(folder, distinct_texts(captions), encoder)
        report = {"format_version": FORMAT_VERSION, "notes": dataset.notes, "skipped": skipped, "unordered": unordered}
        (folder / REPORT_FILE).write_text(json.dumps(report, indent=1), encoding="utf-8")
    counts = Counter(entry.split for entry, _ in pairs)
    lines = [f"Prepared {', '.join(f'{counts[split]} {split}' for split in SPLITS)} pairs in {out}.", *dataset.notes]
    if unordered:
        lines.append(f"{len(unordered)} pairs have no roles, so either person may be drawn as the actor.")
    if skipped:
        lines.append(f"Skipped {len(skipped)} clips; {out / REPORT_FILE} gives the reasons.")
    return "\n".join(lines)


def unordered_names(folder: Path) -> set[str]:
    """The pairs in which either person may be the actor."""
    if not (folder / REPORT_FILE).exists():
        return set()
    report = json.loads((folder / REPORT_FILE).read_bytes())
    if report["format_version"] > FORMAT_VERSION:
        raise MoReactError(f"{folder} was prepared by a newer MoReact; upgrade, or prepare it again.")
    return set(report["unordered"])
