"""What the recipes of the paper's model, its baselines and its evaluators share."""

from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.generate.diffusion import NOISE, SIGNAL, TRAINING_STEPS
from moreact_core.motion.motion import Motion
from moreact_core.paper.datasets.batches import Cut, PairBatches
from moreact_core.paper.datasets.text_tables import action_labels, text_table
from moreact_core.paper.folder import EVALUATORS, GENERATORS, ModelConfig, read_weights
from moreact_core.paper.networks.pairs import ACTOR, REACTOR, Pairs, Text, coins
from moreact_core.training.recipe import Batch, Stage

_SCALER_WINDOWS = 1024
_EXAMPLES = 12


class ResearchStage(Stage):
    family: ClassVar[str]

    def __init__(self, settings: Any, stage: str, data: Prepared, device: torch.device) -> None:
        super().__init__()
        self.settings, self.stage, self.data, self.device = settings, stage, data, device
        self.table = text_table(data, settings.text, device)
        self.splits: dict[str, PairBatches] = {}
        self.samples = len(self.windows("train"))
        labels = tuple(action_labels(data)) if settings.text == "label" else ()
        wordings = list(data.captions["train"].values())
        examples = labels or tuple(texts[0] for texts in wordings[:: len(wordings) // _EXAMPLES + 1] if texts)
        self.card = ModelConfig(self.family, settings, data.fps, self.table.width, labels, examples)
        self.network: Any = self.card.module.Network(settings, stage, self.table.width).to(device)

    def windows(self, split: str) -> PairBatches:
        if split not in self.splits:
            self.splits[split] = PairBatches(self.data, split, self.settings.frames, self.settings.tile, self.device)
        return self.splits[split]

    def text(self, cut: Cut) -> Text:
        return cut.text(self.table, self.settings.text)

    def export(self, folder: Path) -> None:
        self.card.write(folder, self.stage, self.network)

    def initialise(self, folder: Path) -> None:
        start = ModelConfig.read(folder, {self.family: (GENERATORS | EVALUATORS)[self.family]})
        if (start.labels, start.fps) != (self.card.labels, self.card.fps):
            raise MoReactError(f"{folder} was trained at {start.fps:g} fps or on other labels; prepare data to match.")
        read_weights(self.network, folder, self.stage)


class DiffusionStage(ResearchStage):
    def __init__(self, settings: Any, stage: str, data: Prepared, device: torch.device) -> None:
        super().__init__(settings, stage, data, device)
        self.signal, self.noise = (torch.tensor(part, dtype=torch.float32, device=device) for part in (SIGNAL, NOISE))
        self.fit_scalers([cut.pairs for cut in self.windows("train").shuffled(64, _SCALER_WINDOWS)])

    def fit_scalers(self, some: list[Pairs]) -> None:
        for scaler, who in ((self.network.actor_scaler, ACTOR), (self.network.scaler, REACTOR)):
            scaler.fit(torch.cat([pairs.features(who)[pairs.mask] for pairs in some]))

    def noised(self, clean: Tensor, cut: Cut, conditions: tuple[str, ...] = ("text",)) -> Batch:
        """A batch with a random step for each standardised sample, and each condition dropped at random."""
        steps, noise = torch.randint(TRAINING_STEPS, (len(clean),), device=self.device), torch.randn_like(clean)
        shape = (-1, *[1] * (clean.ndim - 1))
        noisy = self.signal[steps].view(shape) * clean + self.noise[steps].view(shape) * noise
        present = {f"has_{name}": ~coins(len(clean), self.device, self.settings.drop_condition) for name in conditions}
        text = {f"text_{name}": part for name, part in self.text(cut)._asdict().items()}
        return {"clean": clean, "noise": noise, "noisy": noisy, "steps": steps, "mask": cut.pairs.mask} | present | text

    @staticmethod
    def text_of(batch: Batch) -> Text:
        return Text(*(batch[f"text_{name}"] for name in Text._fields))

    def preview(self, generator: torch.Generator) -> tuple[Motion, Motion] | None:
        cut = self.windows("val").draw(1)
        sampler = self.card.module.Sampler(self.settings, {self.stage: self.network})
        return cut.motions(sampler.sample(cut.pairs, self.text(cut)), 0, self.data.fps)
