"""The default model's folder, as PyTorch writes and reads it."""

import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.generate.folder import CONFIG, FORMAT_VERSION, Sampling, read_config
from moreact_core.models.default import Network
from moreact_core.text.encoder import TEXT_WIDTH
from moreact_core.training.prompt_index import write_prompt_index

# The newest that ONNX Runtime 1.18, which Blender 4 needs on Windows, can read.
_OPSET, _IR_VERSION = 18, 9
_CLOCK = "conditions.clock.weight"


def _write_graph(path: Path, module: nn.Module, inputs: dict[str, Tensor], axes: list[dict[int, str]]) -> None:
    """Each weight is left as a reference, to be handed to the runtime by name."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            tuple(inputs.values()),
            input_names=list(inputs),
            dynamic_shapes=[dict.fromkeys(names, torch.export.Dim.DYNAMIC) for names in axes],
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model, weights = program.model_proto, module.state_dict()
    model.ir_version = _IR_VERSION
    for item in (
        model,
        model.graph,
        *model.graph.node,
        *model.graph.value_info,
        *model.graph.input,
        *model.graph.output,
    ):
        item.ClearField("metadata_props")  # type: ignore[attr-defined]  # stack traces, with the exporting machine's paths
    for tensor in model.graph.initializer:
        del tensor.metadata_props[:]
        if tensor.name in weights:
            tensor.ClearField("raw_data")
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="given-by-name")
    path.write_bytes(model.SerializeToString())


def write_graphs(folder: Path, stage: str, network: Network) -> None:
    shape, channels = network.shape, network.denoiser.channels
    plain = Network(shape, channels, network.context_channels).eval()
    frames, tokens = 5 * shape.patch, (3, 5, shape.width)
    inputs = {
        "context": torch.zeros(3, frames, network.context_channels),
        "texts": torch.zeros(3, 2, TEXT_WIDTH),
        "spans": torch.zeros(3, frames, 2),
    }
    axes = [{0: "batch", 1: "frames"}, {0: "batch", 1: "texts"}, {0: "batch", 1: "frames", 2: "texts"}]
    _write_graph(folder / f"{stage}.conditions.onnx", plain.conditions, inputs, axes)
    inputs = {
        "noisy": torch.zeros(3, frames, channels),
        "step": torch.zeros(3),
        "context": torch.zeros(tokens),
        "prompt": torch.zeros(tokens),
    }
    axes = [{0: "batch", 1: "frames"}, {0: "batch"}, *[{0: "batch", 1: "tokens"}] * 2]
    _write_graph(folder / f"{stage}.denoiser.onnx", plain.denoiser, inputs, axes)


def write_weights(folder: Path, stage: str, network: Network) -> None:
    halves = {name: value.half().cpu() for name, value in network.state_dict().items()}
    (folder / f"{stage}.safetensors").write_bytes(save(halves))


def write_stage(
    folder: Path, stage: str, network: Network, sampling: Sampling, data: Prepared, base: Path | None = None
) -> None:
    write_weights(folder, stage, network)
    write_graphs(folder, stage, network)
    config = {"format_version": FORMAT_VERSION, "family": "default", "sampling": asdict(sampling)}
    config["examples"] = write_prompt_index(folder, data, base)
    (folder / CONFIG).write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")


def read_network(folder: Path, stage: str, network: Network) -> None:
    if read_config(folder)["family"] != "default":
        raise MoReactError(f"The model in {folder} is of another family; start from a default model.")
    try:
        weights = load_file(folder / f"{stage}.safetensors")
        # The clock is optional on both sides. A body that was trained without one computes the same with a silent one.
        clock = weights.pop(_CLOCK, None)
        if network.conditions.clock is not None:
            weights[_CLOCK] = torch.zeros_like(network.conditions.clock.weight) if clock is None else clock
        network.load_state_dict(weights)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise MoReactError(
            f"The {stage} weights in {folder} are missing or of another size; use the config that trained them."
        ) from error
