"""One stage of the default model on ONNX Runtime."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort
from safetensors.numpy import load_file

from moreact_core.errors import MoReactError
from moreact_core.features.channels import CHANNELS, HEIGHT, POSITION, SHIFT
from moreact_core.generate.diffusion import ddim, guide, shifted_steps
from moreact_core.generate.folder import Sampling
from moreact_core.motion.skeleton import Array

_SETTLED = 0.4  # the share of the steps after which a candidate is chosen


def _session(graph: Path, weights: dict[str, Array]) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.log_severity_level = 4
    # The sessions take turns, so one's idle threads must not spin while another works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    arrays = [array.astype(np.float32) for array in weights.values()]
    values = [ort.OrtValue.ortvalue_from_numpy(array) for array in arrays]
    options.add_external_initializers(list(weights), values)
    return ort.InferenceSession(graph.read_bytes(), options, providers=["CPUExecutionProvider"])


class StageRunner:
    def __init__(self, folder: Path, stage: str, how: Sampling) -> None:
        self.channels = CHANNELS[stage]
        if stage == "trajectory":
            steps, self.temperature, self.eta = how.trajectory_steps, how.trajectory_temperature, how.trajectory_eta
            self.guidance = np.full(self.channels, how.trajectory_guidance, np.float32)
            self.guidance[POSITION] = 1  # guidance would exaggerate nearness, and crowd the actor
            self.guidance[HEIGHT] = how.height_guidance or how.trajectory_guidance
            self.candidates = how.trajectory_candidates
        else:
            steps, self.temperature, self.eta, self.candidates = how.body_steps, 1.0, 0.0, 1
            self.guidance = np.full(self.channels, how.body_guidance, np.float32)
        self.steps: Sequence[int] = shifted_steps(np.linspace(1, 0.4 / steps, steps), SHIFT[stage]).astype(int).tolist()
        self.guided = self.steps[: how.guided_steps if (self.guidance != 1).any() else 0]
        try:
            weights = load_file(folder / f"{stage}.safetensors")
            self.patch = len(weights["denoiser.out.bias"]) // self.channels
            self.conditions, self.denoiser = (
                _session(
                    folder / f"{stage}.{part}.onnx",
                    {name.partition(".")[2]: array for name, array in weights.items() if name.startswith(part)},
                )
                for part in ("conditions", "denoiser")
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise MoReactError(
                f"The {stage} files in {folder} are missing or damaged; copy the folder again, or finish training it."
            ) from error

    def _conditions(self, context: Array, texts: Array, spans: Array) -> tuple[Array, dict[str, Array]]:
        """The frames padded to whole tokens, and the denoiser's inputs that stay the same at every step."""
        padded = np.minimum(np.arange(-(-len(context) // self.patch) * self.patch), len(context) - 1)
        feed = {"context": context[padded], "texts": texts, "spans": spans[padded]}
        tokens, prompt = self.conditions.run(None, {k: v[None].astype(np.float32) for k, v in feed.items()})
        return padded, {"context": tokens, "prompt": prompt}

    def _estimates(self, noisy: Array, step: int, inputs: dict[str, Array]) -> Array:
        """(prompts, draws, T, channels), for `noisy` draws (draws, T, channels)."""
        prompts = len(inputs["prompt"])
        batch = {name: np.repeat(value, len(noisy), 0) for name, value in inputs.items()}
        batch |= {"noisy": np.tile(noisy, (prompts, 1, 1)), "step": np.full(prompts * len(noisy), step, np.float32)}
        return self.denoiser.run(None, batch)[0].reshape(prompts, *noisy.shape)

    def expected(self, context: Array, texts: Array, spans: Array) -> Array:
        """(T, channels): the mean of all that `sample` might give, which is the estimate from pure noise."""
        padded, inputs = self._conditions(context, texts, spans)
        noise = np.random.default_rng(0).standard_normal((1, len(padded), self.channels), np.float32)
        return self._estimates(noise, self.steps[0], inputs)[0, 0, : len(context)]

    def sample(
        self, context: Array, texts: Array, spans: Array, inpaint: Callable[[Array], Array], rng: np.random.Generator
    ) -> Array:
        """(T, channels) for one window. `inpaint` puts what is known into each estimate.

        Several candidates are denoised until what they do is settled, and the one most like the others is finished.
        """
        frames, (padded, plain) = len(context), self._conditions(context, texts, spans)
        both = {name: np.concatenate([value, value * (name != "prompt")]) for name, value in plain.items()}
        running, settled = list(range(self.candidates)), self.steps[int(_SETTLED * len(self.steps))]

        def denoise(noisy: Array, step: int) -> Array:
            clean = self._estimates(noisy[running], step, both if step in self.guided else plain)
            estimate = guide(clean[0], clean[1], self.guidance) if len(clean) == 2 else clean[0]
            estimate = inpaint(estimate[:, :frames])[:, padded].astype(np.float32)
            if step == settled and len(running) > 1:
                running[:] = [int(np.linalg.norm(estimate[:, None] - estimate, axis=-1).sum((1, 2)).argmin())]
                return estimate[running]
            return estimate

        shape = len(self.steps) if self.eta else 1, self.candidates, len(padded), self.channels
        noise, *draws = rng.standard_normal(shape, np.float32)
        return ddim(denoise, self.temperature * noise, self.steps, self.eta, draws)[0, :frames]
