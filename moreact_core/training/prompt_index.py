"""What a model folder records of its training captions: the prompt index and example prompts."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save

from moreact_core.data.captions import examples
from moreact_core.data.encode_text import TEXT_FILE
from moreact_core.data.prepared import Prepared
from moreact_core.generate.folder import PROMPT_INDEX
from moreact_core.text.prompt_index import build_index, read_index

MOST_EXAMPLES = 100


def write_prompt_index(folder: Path, data: Prepared, base: Path | None = None) -> list[str]:
    """Write the index of the trained captions, with those of the `base` model that was fine-tuned. Returns examples."""
    table, rows, usual = data.captions["train"], {text: row for row, text in enumerate(data.texts)}, examples()
    spans = {span.label: span.kind for index in data.split("train") for span in data.entries[index].spans}
    shown = {label: usual.get(kind) or table[label][0] for label, kind in spans.items()}
    trained = sorted({(rows[text], example) for label, example in shown.items() for text in table[label]})
    vectors, names = np.load(data.folder / TEXT_FILE)[[row for row, _ in trained]], [name for _, name in trained]
    if base:
        earlier, earlier_names = read_index(base / PROMPT_INDEX)
        vectors, names = np.concatenate([vectors, earlier]), names + earlier_names
    (folder / PROMPT_INDEX).write_bytes(save(build_index(vectors, names)))
    known, built_in = set(names), usual.values()
    own = [example for example in dict.fromkeys([*shown.values(), *names]) if example not in built_in]
    return (own + [example for example in built_in if example in known])[:MOST_EXAMPLES]
