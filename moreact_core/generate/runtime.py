"""One stage of the default model on ONNX Runtime."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort
from safetensors.numpy import load_file

from moreact_core.errors import MoReactError
from moreact_core.generate.diffusion import ddim, guide, shifted_steps
from moreact_core.generate.features import CHANNELS, PLACE, SHIFT
from moreact_core.motion.skeleton import Array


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
    def __init__(
        self, folder: Path, stage: str, steps: int, guidance: float, guided_steps: int, temperature: float = 1.0
    ) -> None:
        self.channels, self.temperature = CHANNELS[stage], temperature
        self.guidance = np.full(self.channels, guidance, np.float32)
        if stage == "trajectory":
            self.guidance[PLACE] = 1  # guidance would exaggerate nearness, and crowd the actor
        self.steps: Sequence[int] = shifted_steps(np.linspace(1, 0.4 / steps, steps), SHIFT[stage]).astype(int).tolist()
        self.guided = self.steps[: guided_steps if guidance != 1 else 0]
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

    def sample(
        self, context: Array, texts: Array, spans: Array, inpaint: Callable[[Array], Array], rng: np.random.Generator
    ) -> Array:
        """(T, channels) for one window. `inpaint` puts what is known into each estimate."""
        frames = len(context)
        padded = np.minimum(np.arange(-(-frames // self.patch) * self.patch), frames - 1)
        feed = {"context": context[padded], "texts": texts, "spans": spans[padded]}
        tokens, prompt = self.conditions.run(None, {k: v[None].astype(np.float32) for k, v in feed.items()})
        plain = {"context": tokens, "prompt": prompt}
        both = {"context": np.concatenate([tokens, tokens]), "prompt": np.concatenate([prompt, 0 * prompt])}

        def denoise(noisy: Array, step: int) -> Array:
            inputs = both if step in self.guided else plain
            size = len(inputs["prompt"])
            batch = {"noisy": np.repeat(noisy[None], size, 0), "step": np.full(size, step, np.float32)}
            (clean,) = self.denoiser.run(None, inputs | batch)
            estimate = guide(clean[0], clean[1], self.guidance) if size == 2 else clean[0]
            return inpaint(estimate[:frames])[padded].astype(np.float32)

        noise = self.temperature * rng.standard_normal((len(padded), self.channels), dtype=np.float32)
        return ddim(denoise, noise, self.steps)[:frames]
