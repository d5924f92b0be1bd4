"""onnx: runs a call by an export that it has already, or by a new one."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

import torch
from torch._ops import OpOverload

from .arguments import Arguments, Spec, data_of, with_data
from .errors import declined, failure
from .onnx_export import Export, Function, Tensors, keep_tables, sizes_of
from .results import Describer

MOST_SIGNATURES_KEPT = 32
RUNTIME_ERROR = re.compile(r"\[ONNXRuntimeError\] : \d+ : (\w+) : |Error in execution: ")
# Node names, source lines and C++ signatures, which say nothing of the cause.
RUNTIME_NOISE = re.compile(
    r"Non-zero status code returned while running|\. Name:'[^']*'| Status Message"
    r"|This is an invalid model\. |\S+\.(?:h|cc):\d+ (?:[^(]*\(.*?\)(?: const)?(?: \[with .*?\])?)?"
)


def export_failure(error: BaseException) -> Spec:
    """The exporter wraps each error in advice that is the same for all; the cause lies inside."""
    while error.__cause__ and type(error).__module__.startswith("torch.onnx"):
        error = error.__cause__
    outcome = failure(error)
    first_line = " ".join(str(error).strip().partition("\n")[0].split())
    if first_line.startswith("No ONNX function found"):
        return {"status": "missing", "message": first_line}
    if outcome["status"] == "declined":
        return outcome
    message = outcome["message"][: len(f"{type(error).__name__}: {first_line}")]
    return {"status": "rejected", "message": f"export: {message}"}


def runtime_failure(error: BaseException) -> Spec | None:
    """Nothing unless the error is ONNX Runtime's own."""
    found = RUNTIME_ERROR.search(str(error))
    if not found:
        return None
    gist = " ".join(RUNTIME_NOISE.sub("", str(error)[found.end() :]).split())
    if found[1] == "NOT_IMPLEMENTED":
        return declined(f"the export is valid, but ONNX Runtime has no kernel for it: {gist}")
    outcome = failure(RuntimeError(gist))
    return outcome | {"message": outcome["message"].replace("RuntimeError", "ONNX Runtime", 1)}


def signature(value: Any) -> Any:
    """Encoded arguments, less the data and all that sizes above 1 tell."""
    if isinstance(value, list):
        return [signature(item) for item in value]
    if isinstance(value, dict) and "sizes" in value:
        return [value["dtype"], [min(size, 2) for size in value["sizes"]]]
    return {k: signature(v) for k, v in value.items()} if isinstance(value, dict) else value


class Exports:
    """The exports of this process, by signature.

    Dynamic sizes only save time, and must cause no finding. So a fresh process, which is what
    confirms a finding, exports with static sizes, and a dynamic export that fails is tried so too.
    """

    def __init__(self) -> None:
        self._kept: dict[str, list[Export]] = {}
        self._failures: dict[str, Spec] = {}
        self._last_succeeded = False

    def find(self, key: str, function: Function, inputs: Tensors) -> Export | Spec:
        """An export that takes these inputs, or else the outcome that says why there is none."""
        exact_key = f"{key} {sizes_of(inputs)}"
        if known := self._failures.get(key) or self._failures.get(exact_key):
            return known
        if key not in self._kept and len(self._kept) == MOST_SIGNATURES_KEPT:
            del self._kept[next(iter(self._kept))]
        kept = self._kept.setdefault(key, [])
        found = next((export for export in kept if export.admits(inputs)), None)
        if found:
            return found
        made = self._export(function, inputs)
        self._last_succeeded = isinstance(made, Export)
        if isinstance(made, Export):
            kept.append(made)
        else:  # an absent function or kernel is absent at any size
            self._failures[exact_key if made["status"] == "rejected" else key] = made
        return made

    def _export(self, function: Function, inputs: Tensors) -> Export | Spec:
        if self._last_succeeded and max(sizes_of(inputs), default=0) > 1:
            with contextlib.suppress(Exception):
                return Export(function, inputs, dynamic=True)
        try:
            return Export(function, inputs, dynamic=False)
        except Exception as error:
            return runtime_failure(error) or export_failure(error)


EXPORTS = Exports()


def run_onnx(operator: OpOverload, request: Spec) -> Spec:
    def function(tensors: Tensors) -> Any:
        given = iter(tensors)
        traced = Arguments(request, lambda _: next(given))
        return operator(*traced.args, **traced.kwargs)

    arguments = Arguments(request, lambda spec: with_data(spec, data_of(spec)).clone())
    inputs = list(arguments.tensors.values())
    key = json.dumps(signature([request["op"], request["args"], request["kwargs"]]))
    export = EXPORTS.find(key, function, inputs)
    if not isinstance(export, Export):
        return export
    try:
        results = export.run(inputs)
    except Exception as error:
        if outcome := runtime_failure(error):
            return outcome
        raise
    return Describer(arguments, request["values"]).describe(results) | {"after": {}}


def warm_up() -> None:
    keep_tables()
    Export(lambda tensors: 1 - tensors[0], [torch.ones(2)], dynamic=True).run([torch.ones(3)])
