"""Sampling from the paper's model (section 3.4): a trajectory, then a body that is inpainted with it."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from moreact_core.features.humanml3d import TRAJECTORY
from moreact_core.generate.diffusion import NOISE, SIGNAL, clean_from_noise, ddim, even_steps, guide
from moreact_core.models.cuda_graph import Replayed
from moreact_core.models.devices import has_bfloat16
from moreact_core.paper.networks.method import Method, Tick, guided, keeping, timesteps, twice
from moreact_core.paper.networks.moreact import Context, Memory, Network, Settings
from moreact_core.paper.networks.pairs import ACTOR, REACTOR, Pairs, Text

Predict = Callable[[Tensor, int], Tensor]

# A predicted ε reaches the result magnified by NOISE / SIGNAL, and a predicted x_0 only from the last steps.
# A step stays in float32 where half precision would round the result by more than this many standard deviations.
_ROUNDING, _LAST_STEPS = 0.0012, 2
_LARGEST_REPLAYED = 4  # clips; a larger batch keeps a GPU busy without a graph


class PlainSampler(Method):
    """The method as written: in float32, with two whole passes for each step."""

    settings: Settings
    tick: Tick = staticmethod(lambda: None)

    def sample(self, pairs: Pairs, text: Text, kept: Tensor | None = None, tick: Tick = lambda: None) -> Pairs:
        shape, device = pairs.mask.shape, pairs.mask.device
        noise = {name: torch.randn(*shape, network.channels, device=device) for name, network in self.networks.items()}
        self.tick = tick
        with torch.no_grad():
            return pairs.with_reactor_features(self.reactor(pairs, text, noise, kept))

    def reactor(
        self, pairs: Pairs, text: Text, noise: dict[str, Tensor], kept: Tensor | None = None, path: Tensor | None = None
    ) -> Tensor:
        """The last network's result, in its own units. Each one's is the `path` of the next."""
        actor, known, result = pairs.features(ACTOR), pairs.features(REACTOR), path
        for name, network in self.networks.items():
            predict = self.predictor(name, text, actor, result, pairs.mask)
            result = self._stage(network, predict, noise[name], result, known, kept)
        assert result is not None
        return result

    def _stage(
        self, network: Network, predict: Predict, noise: Tensor, path: Tensor | None, known: Tensor, kept: Tensor | None
    ) -> Tensor:
        held = network.scaler(known[..., : network.channels])
        inpainted = None if path is None else network.scaler(path)

        def denoise(noisy: Tensor, step: int) -> Tensor:
            clean = predict(noisy, step)
            if network.predicts_noise:
                clean = clean_from_noise(noisy, clean, step)
            clean = keeping(clean, held, kept)
            if inpainted is not None:
                clean[..., TRAJECTORY] = inpainted  # equation 8
            self.tick()
            return clean

        return network.scaler.restore(ddim(denoise, noise, even_steps(self.settings.sampling_steps)))

    def predictor(self, stage: str, text: Text, actor: Tensor, path: Tensor | None, mask: Tensor) -> Predict:
        """The network's guided output for a noisy sample and a step."""
        network, every = self.networks[stage], torch.ones_like(mask[:, 0])

        def predict(noisy: Tensor, step: int) -> Tensor:
            outputs = []
            for dropped in ((), self.settings.guided):
                present = {name: every & (name not in dropped) for name in ("text", "actor", "trajectory")}
                context = network.encode(text, actor, path, mask, present)
                outputs.append(network(noisy, timesteps(step, noisy), mask, context))
            return guide(outputs[0], outputs[1], self.settings.guidance)

        return predict


class Sampler(PlainSampler):
    """The same result sooner: conditions encoded once, both passes in one batch, half precision and CUDA graphs."""

    def __init__(self, settings: Settings, networks: dict[str, Any]) -> None:
        super().__init__(settings, networks)
        self.device = next(networks["body"].parameters()).device
        on_gpu = self.device.type == "cuda"
        self.half = torch.float16 if on_gpu else torch.bfloat16 if has_bfloat16(torch.device("cpu")) else None
        self.halved = {name: self._halved(network) for name, network in networks.items()} if self.half else {}
        self.replayed = Replayed() if on_gpu else None

    def _halved(self, network: Network) -> Network:
        """A copy with its blocks in half precision, which shares everything else."""
        shared = {id(module): module for module in network.children() if module is not network.blocks}
        copy = deepcopy(network, shared)
        copy.blocks.to(self.half)
        return copy

    def reactor(
        self, pairs: Pairs, text: Text, noise: dict[str, Tensor], kept: Tensor | None = None, path: Tensor | None = None
    ) -> Tensor:
        if self.replayed is None or kept is not None or path is not None or len(pairs.mask) > _LARGEST_REPLAYED:
            return super().reactor(pairs, text, noise, kept, path)
        return self.replayed(super().reactor, pairs, text, noise).clone()

    def _for_both_passes(self, context: Context, dtype: torch.dtype) -> Context:
        """A condition that guidance drops has rows for the first pass only, so the second skips its attention."""
        memories = {}
        for name, memory in context.memories.items():
            rows = Tensor.contiguous if name in self.settings.guided else twice
            keys_values = [(rows(keys).to(dtype), rows(values).to(dtype)) for keys, values in memory.keys_values]
            memories[name] = Memory(keys_values, rows(memory.mask))
        return Context(torch.cat([context.pooled, context.pooled * ("text" not in self.settings.guided)]), memories)

    def predictor(self, stage: str, text: Text, actor: Tensor, path: Tensor | None, mask: Tensor) -> Predict:
        network, masks = self.networks[stage], twice(mask)
        encoded = network.encode(text, actor, path, mask)
        contexts: dict[torch.dtype, Context] = {}
        last = even_steps(self.settings.sampling_steps)[-_LAST_STEPS:]

        def predict(noisy: Tensor, step: int) -> Tensor:
            dtype = self.half or torch.float32
            effect = NOISE[step] / SIGNAL[step] if network.predicts_noise else step in last
            if torch.finfo(dtype).eps * effect > _ROUNDING:
                dtype = torch.float32
            if dtype not in contexts:
                contexts[dtype] = self._for_both_passes(encoded, dtype)
            rough, both = dtype != torch.float32, twice(noisy)
            with torch.autocast(self.device.type, self.half, enabled=rough, cache_enabled=False):
                output = (self.halved[stage] if rough else network)(both, timesteps(step, both), masks, contexts[dtype])
            return guided(output, self.settings.guidance)

        return predict
