"""Choosing a device, and seeding it."""

import os
import zlib

import torch

from moreact_core.errors import MoReactError


def pick_device(name: str = "auto") -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise MoReactError("PyTorch sees no CUDA GPU; install its CUDA build, or use the device `cpu`.")
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cuda", torch.cuda.current_device())


def seeded(device: torch.device, *key: object) -> torch.Generator:
    """The device's default generator, which dropout also draws from, in a state that only `key` decides."""
    generator = torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator
    return generator.manual_seed(zlib.crc32(repr(key).encode()))


def has_bfloat16(device: torch.device) -> bool:
    """Whether it multiplies in bfloat16 natively. A CPU that does not takes up to a hundred times as long."""
    return device.type != "cpu" or torch.cpu._is_avx512_bf16_supported()
