"""The default model's folder, as PyTorch writes and reads it."""

import json
import logging
import shutil
import warnings
from dataclasses import asdict, replace
from pathlib import Path

import onnx
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional as F

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.generate.folder import CONFIG, FORMAT_VERSION, Sampling, read_config
from moreact_core.models.critic import Critic
from moreact_core.models.default import Network, Shape
from moreact_core.motion.manner import MANNER
from moreact_core.text.encoder import TEXT_WIDTH
from moreact_core.training.prompt_index import write_prompt_index

# The newest that ONNX Runtime 1.18, which Blender 4 needs on Windows, can read.
_OPSET, _IR_VERSION = 18, 9
_CLOCK = "conditions.clock.weight"
_HEADS_BEFORE_3 = {256: 4, 288: 6}  # by width, for the shipped networks of formats 1 and 2, which state no shape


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


def write_graphs(folder: Path, network: Network) -> None:
    shape, stage, plain = network.shape, network.stage, Network(network.shape, network.stage).eval()
    frames, tokens, batch = 5 * shape.patch, (3, 5, shape.width), {0: "batch"}
    inputs = {
        "context": torch.zeros(3, frames, network.context_channels),
        "texts": torch.zeros(3, 2, TEXT_WIDTH),
        "spans": torch.zeros(3, frames, 2),
        "words": torch.zeros(3, 7, TEXT_WIDTH),
        "owners": torch.zeros(3, 2, 7),
        "manner": torch.zeros(3, 2, MANNER),
    }
    rows, table = batch | {1: "rows"}, batch | {1: "rows", 2: "columns"}
    _write_graph(folder / f"{stage}.conditions.onnx", plain.conditions, inputs, [rows, rows, table, rows, table, rows])
    inputs = {
        "noisy": torch.zeros(3, frames, network.channels),
        "step": torch.zeros(3),
        "context": torch.zeros(tokens),
        "prompt": torch.zeros(tokens),
    }
    if shape.words:
        inputs |= {
            "memory": torch.zeros(3, 7, shape.width),
            "reads": torch.ones(3, 5, 7),
            "distilled": torch.zeros(3, 3),
        }
    axes = [rows, batch, rows, rows, rows, table, batch][: len(inputs)]
    _write_graph(folder / f"{stage}.denoiser.onnx", plain.denoiser, inputs, axes)


def write_weights(folder: Path, stage: str, network: Network | Critic) -> None:
    halves = {name: value.half().cpu() for name, value in network.state_dict().items()}
    (folder / f"{stage}.safetensors").write_bytes(save(halves, {"shape": json.dumps(asdict(network.shape))}))


def write_critic(folder: Path, critic: Critic) -> None:
    write_weights(folder, "critic", critic)
    plain = Critic(critic.shape).eval()
    for part, tower in (("motion", plain.motion), ("text", plain.text)):
        inputs = {"sequence": torch.zeros(3, 5 * tower.patch, tower.channels)}
        _write_graph(folder / f"critic.{part}.onnx", tower, inputs, [{0: "batch", 1: "rows"}])


def write_stage(
    folder: Path, network: Network, sampling: Sampling, data: Prepared, base: Path | None, keeps_critic: bool
) -> None:
    write_weights(folder, network.stage, network)
    write_graphs(folder, network)
    for path in base.glob("critic.*") if base and keeps_critic else ():
        shutil.copyfile(path, folder / path.name)
    config = {"format_version": FORMAT_VERSION, "family": "default", "sampling": asdict(sampling)}
    config["examples"] = write_prompt_index(folder, data, base)
    (folder / CONFIG).write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")


def _stored(folder: Path, stage: str) -> tuple[dict[str, Tensor], dict[str, str]]:
    if read_config(folder)["family"] != "default":
        raise MoReactError(f"The model in {folder} is of another family; start from a default model.")
    try:
        with safe_open(folder / f"{stage}.safetensors", "pt") as file:
            return load_file(folder / f"{stage}.safetensors"), file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise MoReactError(f"The {stage} weights in {folder} are missing or damaged; copy the folder again.") from error


def _fill(network: nn.Module, weights: dict[str, Tensor], folder: Path) -> None:
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise MoReactError(f"The weights in {folder} are of another size; use the config that trained them.") from error


def read_weights(folder: Path, stage: str, network: nn.Module) -> None:
    _fill(network, _stored(folder, stage)[0], folder)


def _upgraded(weights: dict[str, Tensor], stage: str, configured: Shape) -> tuple[Shape, dict[str, Tensor]]:
    """Formats 1 and 2. A body that was trained without a clock computes the same with a silent one."""
    width, blocks = len(weights["denoiser.norm.bias"]), sum(name.endswith(".tuning") for name in weights)
    heads = configured.heads if width == configured.width else _HEADS_BEFORE_3.get(width, configured.heads)
    shape = replace(configured, width=width, blocks=blocks, heads=heads, words=0, dropout=0.0)
    network, clock = Network(shape, stage), weights.pop(_CLOCK, None)
    if network.conditions.clock is not None:
        weights[_CLOCK] = torch.zeros_like(network.conditions.clock.weight) if clock is None else clock
    return shape, weights


def _grown(network: Network, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weights with which `network` computes what one that reads no words did: all that is new starts silent."""
    grown, patch = network.state_dict(), network.shape.patch
    for name, fresh in grown.items():
        if name in weights:
            old, axis = weights[name], 0 if name.startswith("denoiser.out") else -1
            if missing := fresh.shape[axis] - old.shape[axis]:  # each frame of a token has gained channels
                old = F.pad(old.movedim(axis, -1).unflatten(-1, (patch, -1)), (0, missing // patch))
                old = old.flatten(-2).movedim(-1, axis)
            grown[name] = old
        elif ".reading.out." in name or ".manner.2." in name:
            grown[name] = 0 * fresh
    return grown


def read_network(folder: Path, stage: str, configured: Shape) -> Network:
    """Of the folder's own shape, or grown to read words if that is all that `configured` adds.

    A config whose network reads no words is from an earlier run, and keeps its shape.
    """
    weights, metadata = _stored(folder, stage)
    if "shape" in metadata:
        shape = Shape(**json.loads(metadata["shape"]))
    else:
        shape, weights = _upgraded(weights, stage, configured)
    grows = configured.words > shape.words == 0 and replace(configured, words=0, dropout=0.0) == shape
    network = Network(configured if grows or not configured.words else shape, stage)
    _fill(network, _grown(network, weights) if grows else weights, folder)
    return network
