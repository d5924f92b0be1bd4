"""The dynamo ONNX export of one call, and its session in ONNX Runtime."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._guards import detect_fake_mode
from torch.export import Dim
from torch.utils._pytree import tree_leaves

from .guards import bind_if_admitted, expression_of
from .packages import keep_export_tables

Tensors = Sequence[torch.Tensor]
Function = Callable[..., Any]
FATAL_ONLY = 4


class Model(torch.nn.Module):
    """Returns the tensors among the results of a function."""

    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function = function

    def forward(self, *tensors: torch.Tensor) -> list[torch.Tensor]:
        return [result for result in tree_leaves(self.function(tensors)) if result is not None]


def import_runtime() -> Any:
    # Else the import starts a thread that reports each session to ONNX Runtime's makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import onnxscript  # noqa: F401  The exporter's own import would pass for a failed export.

    return onnxruntime


def open_session(model: str | bytes) -> Any:
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def sizes_of(tensors: Tensors) -> list[int]:
    return [size for tensor in tensors for size in tensor.shape]


class Export:
    """If dynamic, sizes above 1 are symbols: a symbol for 0 or 1 would not broadcast."""

    def __init__(self, function: Function, inputs: Tensors, dynamic: bool) -> None:
        self._sizes = sizes_of(inputs)
        self._dtypes: list[torch.dtype | None] = []

        def traced(tensors: Tensors) -> Any:
            returned = function(*tensors)
            self._dtypes = [getattr(result, "dtype", None) for result in tree_leaves(returned)]
            return returned

        free = tuple({d: Dim.AUTO for d, n in enumerate(x.shape) if n > 1} for x in inputs)
        export: Any = torch.onnx.export
        self._program = export(
            Model(traced).eval(),
            tuple(x.clone() for x in inputs),
            dynamo=True,
            dynamic_shapes=(free,) if dynamic else None,
            verbose=False,
        )
        self._program.initialize_inference_session(open_session)

    def admits(self, inputs: Tensors) -> bool:
        """Whether all that tracing assumed holds for these sizes. The ONNX graph checks none."""
        sizes = sizes_of(inputs)
        if sizes == self._sizes:
            return True
        exported = self._program.exported_program
        examples = [node.meta["val"] for node in exported.graph.find_nodes(op="placeholder")]
        traced = [expression_of(size) for size in sizes_of(examples[-len(inputs) :])]
        mode: Any = detect_fake_mode(examples)
        return bind_if_admitted(mode.shape_env, traced, sizes) is not None

    def run(self, inputs: Tensors) -> list[torch.Tensor | None]:
        """With None put back in its places, and pairs of reals as complex numbers again."""
        outputs = list(self._program(*inputs))
        results: list[torch.Tensor | None] = []
        for dtype in self._dtypes:
            output = outputs.pop(0) if dtype and outputs else None
            if dtype and dtype.is_complex and output is not None and output.shape[-1:] == (2,):
                output = torch.view_as_complex(output)
            results.append(output)
        return results + outputs


def keep_tables() -> None:
    from torch.onnx._internal.exporter import _registration

    keep_export_tables()
    registry: Any = _registration.ONNXRegistry
    registry.from_torchlib = staticmethod(functools.cache(registry.from_torchlib))
