"""From CMU's files to a prepared folder, by way of a compact pack that needs no network to stage."""

import json
import shutil
from pathlib import Path

from moreact_core.data.captions import caption_table
from moreact_core.data.captures import read_captures
from moreact_core.data.encode_text import TEXT_FILE, encode_captions
from moreact_core.data.prepared import write_pairs
from moreact_core.data.staging.schedule import stage_pairs
from moreact_core.features.channels import FPS

_CLIPS, _CAPTIONS = "clips.npz", "captions.json"


def is_packed(folder: Path) -> bool:
    return (folder / _CLIPS).is_file()


def pack_sources(cmu: Path, pack: Path) -> None:
    read_captures([cmu]).save(pack / _CLIPS)
    captions = caption_table()
    (pack / _CAPTIONS).write_text(json.dumps(captions), encoding="utf-8")
    encode_captions(pack, captions)


def stage_folder(pack: Path, folder: Path, pairs: int, held_out: int, seed: int, jobs: int | None) -> None:
    captions = json.loads((pack / _CAPTIONS).read_bytes())
    shutil.copyfile(pack / TEXT_FILE, folder / TEXT_FILE)
    write_pairs(folder, stage_pairs(pack / _CLIPS, pairs, held_out, seed, jobs), captions, FPS)
