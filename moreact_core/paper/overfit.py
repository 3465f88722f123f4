"""The overfitting check: a small copy of a model must learn a few real pairs, and sampling must give them back."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from moreact_core.data.encode_text import TEXT_FILE
from moreact_core.data.prepared import Entry, Prepared, Span, distinct_texts, pack, write_pairs
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import new_folder
from moreact_core.models.devices import pick_device, seeded
from moreact_core.motion.skeleton import PELVIS
from moreact_core.paper.datasets.batches import PairBatches
from moreact_core.paper.datasets.text_tables import text_table
from moreact_core.paper.folder import GENERATORS, ModelConfig
from moreact_core.paper.networks.pairs import REACTOR
from moreact_core.training.config import load_config
from moreact_core.training.trainer import train

PAIRS = 8
TOLERANCE = 0.05  # metres: the mean distance of a sample's joints from the real reactor's
_SAMPLES = 4  # of each pair
# The model's own losses, sampler and guidance stay; only its size and its optimiser change.
SMALL = (
    "recipe={text: minilm, frames: 32, width: 128, blocks: 2, heads: 4, hidden: 256, dropout: 0}",
    "fit={steps: 2000, batch: 16, optimizer: muon, learning_rate: 3e-3, warm_up: 0.02, decay: linear, ema: 0.99}",
    "fit={precision: float32, cuda_graph: true, log_every: 500}",
)
# With roles swapped in training a caption has two right answers, and inpainting the actor does not choose between them.
# InterGen also learns both people, which takes twice the steps.
_FOR_FAMILY = {"intergen": ("recipe.swap=false", "fit.steps=4000")}


def write_few_pairs(data: Prepared, frames: int, folder: Path) -> None:
    """The middle `frames` of real training pairs from all over `data`, each with one caption and no two alike."""
    wordings = data.captions["train"]
    spans = {
        wordings[span.label][0]: (index, span)
        for index in data.split("train")
        for span in data.entries[index].spans
        if not data.entries[index].staged and span.end - span.start >= frames and wordings.get(span.label)
    }
    if len(spans) < PAIRS:
        raise MoReactError(
            f"{data.folder} has {len(spans)} real training pairs of {frames} frames with captions of their own, and "
            f"the check needs {PAIRS}; prepare more, or lower recipe.frames."
        )
    texts = list(spans)[:: len(spans) // PAIRS][:PAIRS]
    pairs = []
    for text in texts:
        index, span = spans[text]
        start = (span.start + span.end - frames) // 2
        people = (person[start : start + frames] for person in data.pair(index))
        pairs.append((Entry(data.entries[index].name, "train", (Span(0, frames, text),)), pack(*people)))
    captions = {"train": {text: [text] for text in texts}}
    write_pairs(folder, pairs, captions, data.fps)
    rows = [data.texts.index(text) for text in distinct_texts(captions)]
    np.save(folder / TEXT_FILE, np.load(data.folder / TEXT_FILE)[rows])


def sampling_errors(model: Path, data: Prepared, device: torch.device) -> Tensor:
    """(samples, T, 22) metres from the real reactor's joints, for fresh samples of each training pair."""
    card = ModelConfig.read(model, GENERATORS)
    seeded(device, "overfit")
    windows = PairBatches(data, "train", card.settings.frames, tile=False, device=device)
    cut = windows.cut(torch.arange(len(windows), device=device)).repeated(_SAMPLES)
    text = cut.text(text_table(data, card.settings.text, device), card.settings.text)
    made = card.method(model, device).sample(cut.pairs, text)
    return (made.joints - cut.pairs.joints)[:, REACTOR].norm(dim=-1)


def overfit(source: str, data: Path, out: Path, changes: Sequence[str] = ()) -> dict[str, float]:
    """Train `source` at small size in `out`. Errors in metres, of which "worst sample" must be within `TOLERANCE`."""
    if (family := load_config(source).family) not in GENERATORS:
        raise MoReactError(f"{source} is of the family {family}; the check is for {', '.join(GENERATORS)}.")
    config = load_config(source, [*SMALL, *_FOR_FAMILY.get(family, ()), *changes])
    few, model = out / "data", out / "model"
    if not few.exists():
        with new_folder(few) as folder:
            write_few_pairs(Prepared(data), config.recipe.frames, folder)
    train(config, few, model)
    errors = sampling_errors(model, Prepared(few), pick_device(config.device))
    return {
        "pelvis": float(errors[..., PELVIS].mean()),
        "all joints": float(errors.mean()),
        "worst sample": float(errors.mean((1, 2)).max()),
    }
