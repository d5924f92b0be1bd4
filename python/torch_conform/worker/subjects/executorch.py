"""The call exported to ExecuTorch, and run by its runtime."""

from __future__ import annotations

import contextlib
import copy
import functools
import os
import re
import tempfile
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ..errors import first_line_of
from ..packages import keep_export_tables
from ..runtime import Runtime
from ..subject import subject

#: In every byte of the runtime's memory before a call. As any dtype, it is far from zero.
PATTERN = 0x55
ALIGNMENT = 64
LEAST_ARENA_BITS = 18
UNSUPPORTED = re.compile(
    r"Unhandled dtype|kernel '.*' not found|not supported|[Uu]nsupported|not implemented"
    r"|[Oo]nly (?:[\w -]+ )?support|does not support"
    r"|Expected to find an? \w+ type|Failed to generate dim_order"
)
LOG_PREFIX = re.compile(r"^(?:[EFW] [\d:.]+ executorch:|\[)\S+?:\d+\] (?:In function \S+ )?")
#: A symptom leaves out what is in brackets, so all such checks of a kernel would be one finding.
BARE_CHECK = re.compile(r"(?<=^Check failed) \((.*)\):$")


@functools.cache
def filling(size: int) -> Any:
    """All methods of a program share one arena, which this one's result covers."""
    from executorch import exir

    class Filling(torch.nn.Module):
        def forward(self) -> torch.Tensor:
            return torch.full([size], PATTERN, dtype=torch.uint8)

    return exir.to_edge(torch.export.export(Filling(), ())).exported_program()


def arena_size(tensors: list[torch.Tensor]) -> int:
    sizes = [x.numel() * x.itemsize for x in tensors]
    if not all(isinstance(size, int) for size in sizes):
        raise NotImplementedError("a size depends on data")
    return 1 << max(sum(size + ALIGNMENT for size in sizes).bit_length(), LEAST_ARENA_BITS)


def is_computed(node: Any) -> bool:
    """Else the export has left an input, a constant or a view of one, and no kernel runs."""
    if not isinstance(node, torch.fx.Node) or node.op != "call_function":
        return False
    is_written_to = not node.all_input_nodes  # the memory for a kernel that returns nothing
    return (
        is_written_to
        or hasattr(node.target, "_schema")
        or any(map(is_computed, node.all_input_nodes))
    )


def error_from(log: list[str], error: RuntimeError, is_complex: bool) -> Exception:
    lines = [LOG_PREFIX.sub("", x).strip() for x in log if "cpuinfo" not in x]
    # A kernel may log a check that it then gets round.
    for line in filter(UNSUPPORTED.search, (*lines, str(error))):
        return NotImplementedError(line)
    checks = [BARE_CHECK.sub(r": \1", x) for x in lines if x.startswith("Check failed")]
    reason = [*checks, *lines, str(error)][0]
    # Few kernels have a complex form, and the others just fail their check of dtypes.
    if is_complex and "type" in reason.lower():
        return NotImplementedError(f"it has no complex form: {reason}")
    return RuntimeError(reason)


@contextlib.contextmanager
def with_runtimes_log(is_complex: bool = False) -> Iterator[None]:
    """Its errors are bare numbers, and only its log has the reason."""
    usual = os.dup(2)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        os.dup2(log.fileno(), 2)
        try:
            yield
        except RuntimeError as error:
            log.seek(0)
            raise error_from(list(log), error, is_complex) from None
        finally:
            os.dup2(usual, 2)
            os.close(usual)


@contextlib.contextmanager
def declining_what_is_not_its_fault(
    module: torch.nn.Module, inputs: tuple[torch.Tensor, ...]
) -> Iterator[None]:
    """For the export: what it says that it lacks, and what PyTorch cannot export without it."""
    from torch._export.verifier import SpecViolationError

    try:
        yield
    except SpecViolationError as error:
        raise NotImplementedError(f"the Edge dialect does not have it: {error}") from None
    except Exception as error:
        if UNSUPPORTED.search(gist := first_line_of(error)):
            raise NotImplementedError(gist) from None
        try:
            torch.export.export(module, inputs).run_decompositions()
        except Exception as alone:
            raise NotImplementedError(
                f"torch.export fails by itself: {first_line_of(alone)}"
            ) from None
        raise


def result_types(program: Any, count: int) -> list[Any]:
    nodes = program.graph.output_node().args[0][-count:]
    values = [node.meta.get("val") if isinstance(node, torch.fx.Node) else node for node in nodes]
    return [(x.dtype, str(x.shape)) if torch.is_tensor(x) else None for x in values]


def spoilt_by_pytorch(exported: Any, edge: Any, count: int) -> list[bool]:
    """Which results get another dtype or other sizes from PyTorch's own decompositions."""
    right, lowered = result_types(exported, count), result_types(edge, count)
    alone = right if lowered == right else result_types(exported.run_decompositions(), count)
    return [a != b == c for a, b, c in zip(right, lowered, alone, strict=True)]


def build_once() -> None:
    from executorch.extension.pybindings import portable_lib

    portable_lib._unsafe_reset_threadpool(1)  # a fork would wait for threads that it lacks
    keep_export_tables()
    ExecuTorch()(torch.ops.aten.neg.default, [torch.ones(2)], {})


@subject("executorch", packages=("executorch",), prepare=build_once)
class ExecuTorch(Runtime):
    def build(self, module: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> Any:
        from executorch import exir, runtime

        bypassed = NotImplementedError("the export leaves the runtime no kernel to run")
        with declining_what_is_not_its_fault(module, inputs):
            exported = torch.export.export(module, inputs)
            edge = exir.to_edge(exported).exported_program()
        if not (count := len(edge.graph_signature.user_outputs)):
            raise bypassed
        values = tree_leaves([node.meta.get("val") for node in edge.graph.nodes])
        held = list(filter(torch.is_tensor, values))
        methods = {"forward": edge, "fill": copy.deepcopy(filling(arena_size(held)))}
        with declining_what_is_not_its_fault(module, inputs):
            are_spoilt = spoilt_by_pytorch(exported, edge, count)
            built = exir.EdgeProgramManager(methods).to_executorch()
        outputs = built.exported_program().graph.output_node().args[0][-count:]
        spoilt = NotImplementedError("torch.export by itself gives another dtype or other sizes")
        excuses = [
            spoilt if is_spoilt else None if is_computed(node) else bypassed
            for node, is_spoilt in zip(outputs, are_spoilt, strict=True)
        ]
        with with_runtimes_log():
            program = runtime.Runtime.get().load_program(built.buffer)

        def run(*tensors: torch.Tensor) -> list[Any]:
            with with_runtimes_log(any(x.is_complex() for x in held)):
                # A method does not keep its program's bytes alive.
                program.load_method("fill").execute([])
                results = program.load_method("forward").execute(tensors)[-count:]
            return [excuse or x for x, excuse in zip(results, excuses, strict=True)]

        return run
