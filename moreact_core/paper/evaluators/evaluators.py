"""One repeat of InterGen's protocol with InterCLIP, or of ReGenNet's with ST-GCN."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.models.settings import require_positive
from moreact_core.motion.skeleton import Array
from moreact_core.paper.datasets.batches import Cut, PairBatches, in_actor_frame
from moreact_core.paper.datasets.text_tables import action_labels, text_table
from moreact_core.paper.evaluators import distribution, interclip
from moreact_core.paper.folder import EVALUATORS, ModelConfig
from moreact_core.paper.networks.clip_text import WIDTH
from moreact_core.paper.networks.pairs import Pairs

Source = Callable[[Cut], Pairs]  # a method's pairs for these actors and captions

# InterGen scales embeddings by 6 for FID, and by half of that for Diversity.
_FID_SCALE, _DIVERSITY_SCALE = 6, 3
# ReGenNet's draws, with replacement: over all samples, and within each action.
_ACTION_DIVERSITY_PAIRS, _PAIRS_PER_ACTION = 200, 20


@dataclass(frozen=True)
class Protocol:
    """The defaults are InterGen's. ST-GCN uses only `repeats`, `seed` and `split`, and `batch` to bound memory."""

    repeats: int = 20
    seed: int = 0
    batch: int = 96
    diversity_pairs: int = 300
    multimodal_captions: int = 100  # 0 leaves MultiModality out
    multimodal_samples: int = 30
    multimodal_pairs: int = 10
    split: Literal["test", "val"] = "test"

    def __post_init__(self) -> None:
        require_positive(self, "repeats", "batch", "diversity_pairs", "multimodal_pairs")
        if self.multimodal_pairs > self.multimodal_samples or min(self.seed, self.multimodal_captions) < 0:
            raise ValueError("multimodal_pairs must not exceed multimodal_samples, and nothing may be negative")


def check_fits(card: ModelConfig, data: Prepared, folder: Path) -> None:
    if card.fps != data.fps:
        raise MoReactError(f"{folder} works at {card.fps:g} fps and {data.folder} has {data.fps:g}; train one on it.")
    if card.labels and list(card.labels) != action_labels(data):
        raise MoReactError(f"{folder} knows other action labels than {data.folder} has; train one on this data.")


def _numbers(parts: Sequence[Tensor]) -> Array:
    values = torch.cat(list(parts)).double().cpu().numpy()
    if not np.isfinite(values).all():
        raise MoReactError("The motion to score is not finite; if it is a model's, its training diverged.")
    return values


class Evaluator(ABC):
    def __init__(
        self, card: ModelConfig, network: Any, data: Prepared, protocol: Protocol, device: torch.device
    ) -> None:
        self.card, self.network, self.data, self.protocol, self.device = card, network, data, protocol, device
        self.windows = PairBatches(data, protocol.split, card.settings.frames, card.settings.tile, device)
        self.count = len(self.windows)  # that are scored in a repeat

    def cuts(self) -> list[Cut]:
        return list(self.windows.shuffled(self.protocol.batch, self.count))

    @abstractmethod
    def _embed(self, pairs: Pairs) -> Tensor: ...

    def embed(self, batches: Sequence[Pairs]) -> Array:
        return _numbers([self._embed(pairs) for pairs in batches])

    def fid(self, embeddings: Array, reference: Array) -> float:
        return distribution.frechet_distance(embeddings, reference)

    @abstractmethod
    def scores(self, cuts: Sequence[Cut], embeddings: Array, random: np.random.Generator) -> dict[str, float]:
        """All but FID."""

    def variety(self, source: Source, random: np.random.Generator) -> dict[str, float]:
        """Scores that need many samples for one actor and caption."""
        return {}


class InterClip(Evaluator):
    def __init__(
        self, card: ModelConfig, network: Any, data: Prepared, protocol: Protocol, device: torch.device
    ) -> None:
        super().__init__(card, network, data, protocol, device)
        self.table = text_table(data, card.settings.text, device)
        self.count -= self.count % protocol.batch
        if self.count <= protocol.diversity_pairs:
            raise MoReactError(
                f"The {protocol.split} split has {len(self.windows)} windows, and the protocol needs more than "
                f"{protocol.diversity_pairs} in whole batches of {protocol.batch}; hold out more pairs, "
                "or train the evaluator with recipe.tile=true and fewer recipe.frames."
            )

    def _embed(self, pairs: Pairs) -> Tensor:
        return self.network.embed_motion(*interclip.motion_input(pairs))

    def fid(self, embeddings: Array, reference: Array) -> float:
        return super().fid(_FID_SCALE * embeddings, _FID_SCALE * reference)

    def scores(self, cuts: Sequence[Cut], embeddings: Array, random: np.random.Generator) -> dict[str, float]:
        texts = _numbers(
            [self.network.embed_text(interclip.text_input(c, self.table, self.card.settings)) for c in cuts]
        )
        tops = distribution.r_precision(texts, embeddings, self.protocol.batch)
        return {
            **{f"top{rank}": share for rank, share in enumerate(tops, 1)},
            "mm_dist": distribution.mean_distance(texts, embeddings),
            "diversity": _DIVERSITY_SCALE * distribution.diversity(embeddings, self.protocol.diversity_pairs, random),
        }

    def variety(self, source: Source, random: np.random.Generator) -> dict[str, float]:
        protocol = self.protocol
        if not protocol.multimodal_captions:
            return {}
        samples, spreads = protocol.multimodal_samples, []
        for cut in self.windows.shuffled(max(protocol.batch // samples, 1), protocol.multimodal_captions):
            embeddings = self.embed([source(cut.repeated(samples))])
            groups = embeddings.reshape(-1, samples, embeddings.shape[1])
            spreads += [distribution.diversity(group, protocol.multimodal_pairs, random) for group in groups]
        return {"multimodality": float(np.mean(spreads))}


class Stgcn(Evaluator):
    def _embed(self, pairs: Pairs) -> Tensor:
        return self.network.embed(in_actor_frame(pairs.joints), pairs.mask)

    def scores(self, cuts: Sequence[Cut], embeddings: Array, random: np.random.Generator) -> dict[str, float]:
        labels = _numbers([cut.label for cut in cuts])
        logits = _numbers([self.network.classify(torch.tensor(embeddings, dtype=torch.float32, device=self.device))])
        within = [
            distribution.diversity(embeddings[labels == label], _PAIRS_PER_ACTION, random, replace=True)
            for label in np.unique(labels)
        ]
        return {
            "accuracy": float((logits.argmax(1) == labels).mean()),
            "diversity": distribution.diversity(embeddings, _ACTION_DIVERSITY_PAIRS, random, replace=True),
            "multimodality": float(np.mean(within)),
        }


def load_evaluator(path: Path, data: Prepared, protocol: Protocol, device: torch.device) -> Evaluator:
    """`path` is InterGen's released checkpoint, or a folder made by `moreact train`."""
    network: torch.nn.Module
    if path.is_file():
        card = ModelConfig("interclip", interclip.Settings(), interclip.RELEASED_FPS, WIDTH, (), ())
        network = interclip.read_released(path).to(device)
    else:
        card = ModelConfig.read(path, EVALUATORS)
        network = card.networks(path, device)["evaluator"]
    check_fits(card, data, path)
    return (InterClip if card.family == "interclip" else Stgcn)(card, network, data, protocol, device)
