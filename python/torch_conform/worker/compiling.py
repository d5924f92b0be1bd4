"""What the subjects share that go through torch.compile."""

from __future__ import annotations

import contextlib
import re
from typing import Any

import torch

from .backward import require_autograd_kernel
from .errors import Gap, Reply, declined, failure, first_line_of
from .functions import as_function

#: Those that only say where the compiler was when their cause was raised.
WRAPPERS = ("BackendCompilerFailed", "InductorError", "LoweringException", "TorchRuntimeError")
BREAKS = ("Unsupported", "UserError")
UNTRACEABLE = (
    "UnsupportedOperatorException",
    "DataDependentOutputException",
    "GuardOnDataDependentSymNode",
)
#: For a mode such as "static until aot", which leaves the later stages out.
BACKENDS = {"dynamo": "eager", "aot": "aot_eager", "decomposition": "aot_eager_decomp_partition"}


class StoppedEarlyError(Exception):
    """A cheap mode has got as far as it goes."""


class Compiled:
    backend: Any = "inductor"
    #: What a shared graph is run in, since that is when it and its backward pass are built.
    running: Any = contextlib.nullcontext

    def __init__(self, mode: str = "static") -> None:
        self.mode, _, last_stage = mode.partition(" until ")
        self.backend = BACKENDS.get(last_stage, self.backend)

    def compile(self, function: Any) -> Any:
        dynamic = self.mode == "dynamic"
        return torch.compile(function, backend=self.backend, dynamic=dynamic, fullgraph=True)

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        function, tensors = as_function(op, (args, kwargs))
        if any(x.requires_grad for x in tensors):
            require_autograd_kernel(op, args, kwargs)
        return self.compile(function)(*tensors)[0]


def require_compiling() -> None:
    """The environment can turn torch.compile off, and eager would then agree with itself."""
    torch._dynamo.config.suppress_errors = False
    probe = torch.compile(lambda x: x + torch.compiler.is_compiling(), backend="eager")
    if probe(torch.zeros(())) != 1:
        raise RuntimeError("torch.compile is turned off, as by TORCHDYNAMO_DISABLE")


def cause_of(error: BaseException) -> BaseException:
    inner = getattr(error, "inner_exception", None) or error.__cause__ or error.__context__
    kind = type(error).__name__
    is_wrapper = kind in WRAPPERS or ("Dynamo failed to run" in str(error) and kind not in BREAKS)
    return cause_of(inner) if inner and is_wrapper else error


def cause_of_break(error: BaseException | None) -> BaseException | None:
    """If a custom operator's kernels are to blame, and not a limit of Dynamo's."""
    while error and type(error).__name__ not in UNTRACEABLE:
        error = getattr(error, "inner_exception", None) or error.__cause__ or error.__context__
    return error


def compile_failure(op: Any, error: Exception) -> Reply:
    cause = cause_of(error)
    if isinstance(cause, StoppedEarlyError):
        return declined(Gap.UNSUPPORTED, "it was not built")
    first_line = first_line_of(cause)
    if type(cause).__name__ in BREAKS:
        if op.namespace != "aten" and (untraceable := cause_of_break(cause)):
            reply = failure(untraceable)
            return {"status": "rejected", "message": reply["message"]} if "gap" in reply else reply
        return declined(Gap.FELL_BACK, f"Dynamo breaks the graph: {first_line}")
    if found := re.search(r"\berror: .*|virtual memory exhausted", getattr(cause, "output", "")):
        return failure(cause, found[0])
    return failure(cause, first_line)
