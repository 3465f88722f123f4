"""The default model's networks on ONNX Runtime, and sampling one window of one stage."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort
from safetensors.numpy import load_file

from moreact_core.errors import MoReactError
from moreact_core.features.channels import CHANNELS, HEIGHT, POSITION, SHIFT, TILT
from moreact_core.generate.diffusion import LAST_SHARE, ddim, guide, shifted_steps
from moreact_core.generate.folder import Sampling
from moreact_core.motion.skeleton import Array

DISTILLED_STEPS = PREVIEW_STEPS, _ = (2, 4)  # the step counts that a distilled network learns
_SETTLED = 0.4  # the share of the steps after which a candidate is chosen


class Graph:
    """One part of a network. It takes the inputs that it knows, and of wider ones the first channels.

    New inputs and channels are only ever appended, so the graphs of older folders run on the same feeds.
    """

    def __init__(self, graph: Path, weights: dict[str, Array]) -> None:
        options = ort.SessionOptions()
        options.log_severity_level = 4
        # The sessions take turns, so one's idle threads must not spin while another works.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        arrays = [array.astype(np.float32) for array in weights.values()]
        values = [ort.OrtValue.ortvalue_from_numpy(array) for array in arrays]
        options.add_external_initializers(list(weights), values)
        self._session = ort.InferenceSession(graph.read_bytes(), options, providers=["CPUExecutionProvider"])
        self.widths = {
            each.name: each.shape[-1] if isinstance(each.shape[-1], int) else None
            for each in self._session.get_inputs()
        }

    def __call__(self, feed: dict[str, Array]) -> list[Array]:
        known = {name: np.asarray(feed[name][..., :width], np.float32) for name, width in self.widths.items()}
        return self._session.run(None, known)


def open_graphs(folder: Path, stage: str, parts: Sequence[str]) -> tuple[list[Graph], dict[str, Array]]:
    """Each part's graph, and all the stage's weights."""
    try:
        weights = load_file(folder / f"{stage}.safetensors")
        own = [{name.partition(".")[2]: array for name, array in weights.items() if name.startswith(p)} for p in parts]
        return [Graph(folder / f"{stage}.{p}.onnx", arrays) for p, arrays in zip(parts, own, strict=True)], weights
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise MoReactError(
            f"The {stage} files in {folder} are missing or damaged; copy the folder again, or finish training it."
        ) from error


def guidance_shares(stage: str, how: Sampling) -> Array:
    """How much of the stage's guidance each channel gets."""
    shares = np.ones(CHANNELS[stage], np.float32)
    if stage == "trajectory":
        shares[POSITION] = 0  # guidance would exaggerate nearness, and crowd the actor
        if how.height_guidance and how.trajectory_guidance != 1:
            shares[HEIGHT] = shares[TILT] = (how.height_guidance - 1) / (how.trajectory_guidance - 1)
    return shares


def distilled_input(steps: Array, guidance: Array) -> list[Array]:
    """What a distilled network is told of its sampler. Zeros ask for plain denoising."""
    return [0 * steps + 1, guidance - 2, 4 / steps - 1]


class StageRunner:
    def __init__(self, folder: Path, stage: str, how: Sampling) -> None:
        (self.conditions, self.denoiser), weights = open_graphs(folder, stage, ("conditions", "denoiser"))
        self.stage, self.how, self.channels = stage, how, self.denoiser.widths["noisy"] or 0
        self.patch = len(weights["denoiser.out.bias"]) // self.channels
        self.scale = getattr(how, f"{stage}_guidance")
        self.guidance = (1 + (self.scale - 1) * guidance_shares(stage, how))[: self.channels]
        self.temperature, self.eta, self.candidates = 1.0, 0.0, 1
        if stage == "trajectory":
            self.temperature, self.candidates = how.trajectory_temperature, how.trajectory_candidates
            self.eta = 0.0 if how.distilled else how.trajectory_eta

    def _steps(self, most: int | None = None) -> list[int]:
        count = DISTILLED_STEPS[-1] if self.how.distilled else getattr(self.how, f"{self.stage}_steps")
        count = min(count, most or count)
        return shifted_steps(np.linspace(1, LAST_SHARE / count, count), SHIFT[self.stage]).astype(int).tolist()

    def _conditions(self, context: Array, prompts: dict[str, Array], spans: Array) -> tuple[Array, dict[str, Array]]:
        """The frames padded to whole tokens, and the inputs that stay the same at every step, for each of `spans`."""
        padded = np.minimum(np.arange(-(-len(context) // self.patch) * self.patch), len(context) - 1)
        feed = {
            name: np.stack([value] * len(spans)) for name, value in (prompts | {"context": context[padded]}).items()
        }
        made = self.conditions(feed | {"spans": spans[:, padded]})
        return padded, dict(zip(("context", "prompt", "memory", "reads"), made, strict=False))

    def _estimates(self, noisy: Array, step: int, inputs: dict[str, Array], distilled: Sequence[float]) -> Array:
        """(prompts, draws, T, channels), for `noisy` draws (draws, T, channels)."""
        prompts = len(inputs["prompt"])
        size = prompts * len(noisy)
        batch = {name: np.repeat(value, len(noisy), 0) for name, value in inputs.items()}
        batch |= {"noisy": np.tile(noisy, (prompts, 1, 1)), "step": np.full(size, step)}
        return self.denoiser(batch | {"distilled": np.tile(distilled, (size, 1))})[0].reshape(prompts, *noisy.shape)

    def _widened(self, channels: Array) -> Array:
        """With zeros for the channels that an older network lacks."""
        missing = CHANNELS[self.stage] - self.channels
        return np.pad(channels, [(0, 0)] * (channels.ndim - 1) + [(0, missing)]) if missing else channels

    def expected(self, context: Array, prompts: dict[str, Array]) -> Array:
        """(T, channels): the mean of all that `sample` might give, which is the estimate from pure noise."""
        padded, inputs = self._conditions(context, prompts, prompts["spans"][None])
        noise = np.random.default_rng(0).standard_normal((1, len(padded), self.channels), np.float32)
        return self._widened(self._estimates(noise, self._steps()[0], inputs, (0, 0, 0))[0, 0, : len(context)])

    def sample(
        self,
        context: Array,
        prompts: dict[str, Array],
        inpaint: Callable[[Array], Array],
        rng: np.random.Generator,
        quick: bool = False,
        free: bool = False,
    ) -> Array:
        """(T, channels) for one window. `inpaint` puts what is known into each estimate.

        Several candidates are denoised until what they do is settled, and the one most like the others is finished.
        """
        frames, spans = len(context), prompts["spans"]
        steps = self._steps(PREVIEW_STEPS if quick else self.how.free_steps if free else None)
        guided = [] if self.how.distilled or self.scale == 1 else steps[: self.how.guided_steps]
        padded, inputs = self._conditions(context, prompts, np.stack([spans, 0 * spans] if guided else [spans]))
        told = {name: value[:1] for name, value in inputs.items()}
        distilled = distilled_input(len(steps), self.scale) if self.how.distilled else (0, 0, 0)
        running, settled = list(range(1 if quick else self.candidates)), steps[int(_SETTLED * len(steps))]

        def denoise(noisy: Array, step: int) -> Array:
            clean = self._estimates(noisy[running], step, inputs if step in guided else told, distilled)
            estimate = guide(clean[0], clean[1], self.guidance) if step in guided else clean[0]
            estimate = inpaint(self._widened(estimate[:, :frames]))[:, padded, : self.channels].astype(np.float32)
            if step == settled and len(running) > 1:
                running[:] = [int(np.linalg.norm(estimate[:, None] - estimate, axis=-1).sum((1, 2)).argmin())]
                return estimate[running]
            return estimate

        shape = len(steps) if self.eta else 1, len(running), len(padded), self.channels
        noise, *draws = rng.standard_normal(shape, np.float32)
        return self._widened(ddim(denoise, self.temperature * noise, steps, self.eta, draws)[0, :frames])
