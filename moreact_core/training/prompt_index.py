"""What a model folder records of its training captions: the prompt index and example prompts."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from moreact_core.data.captions import examples
from moreact_core.data.encode_text import TEXT_FILE
from moreact_core.data.prepared import Prepared
from moreact_core.data.solo_captions import KIND as SOLO
from moreact_core.generate.folder import PROMPT_INDEX
from moreact_core.text.prompt_index import Row, build_index, read_index

MOST_EXAMPLES = 100


def _solo_rows(wordings: list[list[str]]) -> list[Row]:
    """Each take's shortest wording, which suggests the commonest wording with the same verb."""
    by_verb: dict[str, Counter[str]] = defaultdict(Counter)
    for texts in wordings:
        shortest = min(texts, key=lambda text: (not text.split()[0].endswith("s"), len(text)))
        by_verb[shortest.split()[0]][shortest] += 1
    return [Row(text, texts.most_common(1)[0][0]) for texts in by_verb.values() for text in texts]


def write_prompt_index(folder: Path, data: Prepared, base: Path | None = None) -> list[str]:
    """Write the index of the trained captions, with those of the `base` model that was fine-tuned. Returns examples."""
    table, numbers, usual = data.captions["train"], {text: row for row, text in enumerate(data.texts)}, examples()
    kinds = {span.label: span.kind for index in data.split("train") for span in data.entries[index].spans}
    shown = {label: usual.get(kind) or table[label][0] for label, kind in kinds.items() if kind != SOLO}
    listed = {
        Row(text, example, bool(base) and kinds[label] not in usual)
        for label, example in shown.items()
        for text in table[label]
    }
    rows = sorted(listed) + _solo_rows([table[label] for label, kind in kinds.items() if kind == SOLO])
    vectors = np.load(data.folder / TEXT_FILE)[[numbers[row.text] for row in rows]]
    studio = list(shown.values())
    if base:
        earlier, earlier_rows = read_index(base / PROMPT_INDEX)
        vectors, rows = np.concatenate([vectors, earlier]), rows + earlier_rows
        studio += [row.example for row in earlier_rows if row.added or not row.text]
    (folder / PROMPT_INDEX).write_bytes(save(build_index(vectors, rows)))
    known, built_in = {row.example for row in rows}, usual.values()
    own = [example for example in dict.fromkeys(studio) if example not in built_in]
    return (own + [example for example in built_in if example in known])[:MOST_EXAMPLES]
