"""From the publishers' files to a prepared folder, by way of a compact pack that needs no network to stage."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from moreact_core.data import solo_captions
from moreact_core.data.captions import caption_table
from moreact_core.data.captures import read_captures
from moreact_core.data.encode_text import encode_captions, encode_words
from moreact_core.data.library import Library
from moreact_core.data.prepared import SPLITS, write_pairs
from moreact_core.data.staging.schedule import stage_pairs
from moreact_core.features.channels import FPS
from moreact_core.motion.skeleton import Array
from moreact_core.text.encoder import TextEncoder, encoder_files, pooled

CLIPS, _ENCODER = "clips.npz", "encoder"
_ALIKE = 0.09  # of the cosine: how quickly two episodes' captions cease to count as the same action


def is_packed(folder: Path) -> bool:
    return (folder / CLIPS).is_file()


def pack_sources(sources: Sequence[Path], pack: Path, jobs: int | None = None) -> None:
    read_captures(sources, jobs).save(pack / CLIPS)
    for name, path in encoder_files().items():
        (pack / _ENCODER / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, pack / _ENCODER / name)


def _rarity(library: Library, encoder: TextEncoder) -> Array:
    """Half of all capture is walking, so an episode counts for less the more others are described alike."""
    said = [", ".join(solo_captions.voices(episode)[:3])[:300] for episode in library.episodes]
    if not said:
        return np.zeros(0)
    vectors = np.array([pooled(words) for words in encode_words([text or "none" for text in said], encoder)])
    return np.exp((vectors @ vectors.T - 1) / _ALIKE).sum(1) ** -0.6 * [bool(text) for text in said]


def stage_folder(pack: Path, folder: Path, pairs: int, held_out: int, seed: int, jobs: int | None) -> None:
    encoder = TextEncoder(pack / _ENCODER if (pack / _ENCODER).is_dir() else None)
    library = Library.load(pack / CLIPS)
    staged = stage_pairs(pack / CLIPS, _rarity(library, encoder), pairs, held_out, seed, jobs)
    captions, used = caption_table(), {span.label for entry, _ in staged for span in entry.spans}
    for split in SPLITS:
        episodes = [episode for episode in library.episodes if library.split(episode.take) == split]
        captions[split] |= solo_captions.table(episodes, used, held_out=split != "train")
    # A kind that no pair of a split shows needs no wordings there, and encoding them takes a while.
    for split in SPLITS:
        kinds = {span.kind for entry, _ in staged if entry.split == split for span in entry.spans}
        captions[split] = {label: texts for label, texts in captions[split].items() if label.split("+")[0] in kinds}
    encode_captions(folder, captions, encoder)
    write_pairs(folder, staged, captions, FPS)
