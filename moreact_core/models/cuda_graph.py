"""A function of tensors, replayed as a CUDA graph so that Python's time no longer counts."""

import gc
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map


class Replayed:
    """Runs a function plainly for `settling` calls with one set of shapes, then captures and replays it.

    Arguments are tensors in lists, tuples and dicts. A replay's result is valid until the next call.
    Give every call the same function. It is not kept: its owner's method would tie the two in a reference cycle, and
    the graph's memory would outlive them.
    """

    def __init__(self, settling: int = 1) -> None:
        self.settling = settling
        self.stream = torch.cuda.Stream()
        self.shapes: list[torch.Size] = []
        self.calls = 0
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        given = tree_leaves(arguments)
        if (shapes := [tensor.shape for tensor in given]) != self.shapes:
            self.shapes, self.calls, self.graph = shapes, 0, None
        self.calls += 1
        if self.calls <= self.settling:
            torch.cuda.synchronize()
            with torch.cuda.stream(self.stream):
                result = function(*arguments)
            torch.cuda.synchronize()
            return result
        if self.graph is None:
            gc.collect()  # freeing an abandoned graph during the capture would abort it
            inputs = tree_map(torch.clone, arguments)
            self.held, graph = tree_leaves(inputs), torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=self.stream):
                self.result = function(*inputs)
            self.graph = graph
        for held, tensor in zip(self.held, given, strict=True):
            held.copy_(tensor)
        self.graph.replay()
        return self.result
