"""The dynamo ONNX export of the call, run by ONNX Runtime."""

from __future__ import annotations

import contextlib
import re
from typing import Any

import torch

from ..errors import Gap, Reply, declined, failure, first_line_of
from ..functions import as_function
from ..onnx_export import Export, Function, Tensors, import_runtime, keep_tables, sizes_of
from ..subject import Call, subject

MOST_SIGNATURES_KEPT = 32
RUNTIME_ERROR = re.compile(r"\[ONNXRuntimeError\] : \d+ : (\w+) : |Error in execution: ")
# Node names, source lines and C++ signatures, which say nothing of the cause.
RUNTIME_NOISE = re.compile(
    r"Non-zero status code returned while running|\. Name:'[^']*'| Status Message"
    r"|This is an invalid model\. |\S+\.(?:h|cc):\d+ (?:[^(]*\(.*?\)(?: const)?(?: \[with .*?\])?)?"
)


def innermost(error: BaseException) -> BaseException:
    """The exporter wraps each error in advice that is the same for all; the cause lies inside."""
    while error.__cause__ and type(error).__module__.startswith("torch.onnx"):
        error = error.__cause__
    return error


def export_failure(error: BaseException) -> Reply:
    outcome = failure(error)
    first_line = " ".join(first_line_of(error).split())
    if first_line.startswith("No ONNX function found"):
        return {"status": "missing", "message": first_line}
    if outcome["status"] == "declined":
        return outcome
    message = outcome["message"][: len(f"{type(error).__name__}: {first_line}")]
    return {"status": "rejected", "message": f"export: {message}"}


def runtime_failure(error: BaseException) -> Reply | None:
    """Nothing unless the error is ONNX Runtime's own."""
    found = RUNTIME_ERROR.search(str(error))
    if not found:
        return None
    gist = " ".join(RUNTIME_NOISE.sub("", str(error)[found.end() :]).split())
    if found[1] == "NOT_IMPLEMENTED":
        return declined(
            Gap.UNSUPPORTED, f"the export is valid, but ONNX Runtime has no kernel for it: {gist}"
        )
    outcome = failure(RuntimeError(gist))
    return outcome | {"message": outcome["message"].replace("RuntimeError", "ONNX Runtime", 1)}


def sort_error(op: Any, error: Exception) -> Reply:
    return runtime_failure(error) or export_failure(innermost(error))


def signature(value: Any, tensors: Tensors) -> Any:
    """Arguments, less the data and all that sizes above 1 tell."""
    if isinstance(value, list):
        return [signature(item, tensors) for item in value]
    if not isinstance(value, torch.Tensor):
        return value
    return [one is value for one in tensors], value.dtype, [min(size, 2) for size in value.shape]


class Exports:
    """The exports of this process, by signature. Dynamic sizes only save time, and must cause no
    finding, so a dynamic export that fails is tried with static ones."""

    def __init__(self) -> None:
        self._kept: dict[str, list[Export]] = {}
        self._failures: dict[str, Exception] = {}
        self._last_succeeded = False

    def run_many(self, op: Any, calls: list[Call], mode: str) -> list[Any]:
        ends: list[Any] = []
        for args, kwargs, _, own in calls:
            function, inputs = as_function(own, (args, kwargs))
            key = repr(
                [getattr(own, "source", op), *kwargs, signature([*args, *kwargs.values()], inputs)]
            )
            try:
                ends.append(self._find(key, function, inputs).run(inputs))
            except Exception as error:
                ends.append(error)
        return ends

    def _find(self, key: str, function: Function, inputs: Tensors) -> Export:
        exact_key = f"{key} {sizes_of(inputs)}"
        if known := self._failures.get(key) or self._failures.get(exact_key):
            raise known
        if key not in self._kept and len(self._kept) == MOST_SIGNATURES_KEPT:
            del self._kept[next(iter(self._kept))]
        kept = self._kept.setdefault(key, [])
        if found := next((export for export in kept if export.admits(inputs)), None):
            return found
        try:
            kept.append(self._export(function, inputs))
        except Exception as error:  # an absent function or kernel is absent at any size
            is_rejected = sort_error(None, error)["status"] == "rejected"
            self._failures[exact_key if is_rejected else key] = error
            self._last_succeeded = False
            raise
        self._last_succeeded = True
        return kept[-1]

    def _export(self, function: Function, inputs: Tensors) -> Export:
        if self._last_succeeded and max(sizes_of(inputs), default=0) > 1:
            with contextlib.suppress(Exception):
                return Export(function, inputs, dynamic=True)
        return Export(function, inputs, dynamic=False)


def export_once() -> None:
    import_runtime()
    keep_tables()
    Export(lambda x: 1 - x, [torch.ones(2)], dynamic=True).run([torch.ones(3)])


@subject(
    "onnx",
    has_strides=False,
    usual_cases=480,
    compiles=True,
    packages=("onnx", "onnxscript", "onnxruntime"),
    prepare=export_once,
    sort_error=sort_error,
    run_many=Exports().run_many,
)
class OnnxRuntime:
    def __init__(self) -> None:
        import_runtime()

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        function, inputs = as_function(op, (args, kwargs))
        try:
            return Export(function, inputs, dynamic=False).run(inputs)
        except Exception as error:
            raise innermost(error) from None
