"""A graph pass as a subject: it traces each program, rewrites it, and runs what comes out."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.fx import GraphModule
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_leaves

from ..worker.devices import moved
from ..worker.errors import Gap, Reply, declined, failure
from ..worker.functions import as_function
from ..worker.guards import bind_if_admitted, expression_of
from .blame import is_a_false_refusal
from .check import check_module, shape_environment
from .claims import claim_of
from .inputs import placeholders

Transform = Callable[[GraphModule], Any]
Tensors = Sequence[torch.Tensor]
UNCHANGED = "the pass leaves this program as it is"
#: What is added to each size above 1, for a trace that has to hold at the program's own sizes.
GROWTH = 3


class NotThePassError(Exception):
    """The program tells nothing about the pass."""


class WrongMetadataError(Exception):
    """Its arguments are the kind of finding, and what is wrong."""


def sort_error(op: Any, error: Exception) -> Reply:
    if isinstance(error, NotThePassError):
        return declined(Gap.UNSUPPORTED if str(error) == UNCHANGED else Gap.FELL_BACK, str(error))
    if isinstance(error, WrongMetadataError):
        return {"status": "rejected", "own_fault": error.args[0], "message": error.args[1]}
    reply = failure(error)
    return (
        reply
        if reply.get("gap") == Gap.OUT_OF_MEMORY
        else {"status": "rejected", "message": reply["message"]}
    )


def text_of(module: GraphModule) -> str:
    constants = [one for one in vars(module).values() if isinstance(one, torch.Tensor)]
    return f"{module.code} {constants} {list(module.buffers())}"


def is_dense(x: torch.Tensor) -> bool:
    return not x.storage_offset() and x.permute(x.dim_order()).is_contiguous()


def grown(x: torch.Tensor) -> torch.Tensor:
    sizes = [size + GROWTH if size > 1 else size for size in x.shape]
    return torch.empty_permuted(sizes, x.dim_order(), dtype=x.dtype)


def admits(module: GraphModule, inputs: Tensors) -> bool:
    def integers(tensors: Sequence[Any]) -> list[Any]:
        return [n for x in tensors for n in (*x.shape, *x.stride(), x.storage_offset())]

    claims = list(map(claim_of, placeholders(module)))
    if len(claims) != len(inputs) or not all(isinstance(x, torch.Tensor) for x in claims):
        return True  # which the check of the graph will find fault with
    traced = list(map(expression_of, integers(claims)))
    environment = shape_environment(module)
    if environment is None:
        return bool(traced == integers(inputs))
    return bind_if_admitted(environment, traced, integers(inputs)) is not None


def require_sound(module: GraphModule, function: Any, inputs: Tensors) -> None:
    """Of the graph as it is before the pass."""
    ends = []
    try:
        if findings := check_module(module, list(inputs), other_sizes=1).findings:
            raise ValueError(findings[0].message)
        for one in (module, function):
            copies = [moved(x, "cpu") for x in inputs]
            ends.append([tree_leaves(one(*copies)), copies])
        torch.testing.assert_close(ends[0], ends[1], equal_nan=True)
    except Exception as error:
        raise NotThePassError(f"it is wrong before the pass: {error}") from None


@dataclass
class Trial:
    """One pass on one program."""

    transform: Transform
    is_symbolic: bool
    functionalize: bool = False
    #: Gets the graph before the pass, and after it.
    observe: Callable[[GraphModule], object] = lambda module: None

    def traced(self, function: Any, examples: Tensors) -> GraphModule:
        function = torch.func.functionalize(function) if self.functionalize else function
        trace = make_fx(function, tracing_mode="symbolic" if self.is_symbolic else "fake")
        try:
            module: GraphModule = trace(*examples)
        except Exception as error:
            raise NotThePassError(f"it cannot be traced: {failure(error)['message']}") from None
        return module

    def traces(self, function: Any, inputs: Tensors) -> Iterator[GraphModule]:
        """First from other sizes, so that what the pass assumes of them shows."""
        if self.is_symbolic and all(map(is_dense, inputs)):
            with contextlib.suppress(NotThePassError):  # its numbers are for its own sizes
                if admits(module := self.traced(function, list(map(grown, inputs))), inputs):
                    yield module
        yield self.traced(function, inputs)

    def rewritten(self, module: GraphModule) -> GraphModule:
        self.observe(module)
        try:
            result = self.transform(module)
        except Exception as error:
            if is_a_false_refusal(error):
                raise NotThePassError(f"a fake kernel refuses a valid call: {error}") from None
            raise
        result = getattr(result, "graph_module", result)  # of a PassResult
        module = result if isinstance(result, GraphModule) else module
        module.graph.lint()
        module.recompile()
        self.observe(module)
        return module

    def run(self, program: Any, inputs: Tensors) -> Any:
        # A pass finds its fake mode through the inputs, which real graphs all have.
        function = program if inputs else lambda unused: program()
        inputs = inputs or [torch.zeros(2)]
        for module in self.traces(function, inputs):
            require_sound(module, function, inputs)
            before = text_of(module)
            module = self.rewritten(module)
            if admits(module, inputs):  # the pass may have added guards
                break
        for one in check_module(module, list(inputs)).findings:
            if one.fault != "graph":
                raise NotThePassError(f"a fake kernel is wrong: {one.message}")
            message = one.message.replace(f"node {one.node} ", "after the pass, a node ", 1)
            raise WrongMetadataError("rejects-valid" if one.kind == "crash" else one.kind, message)
        if text_of(module) == before:
            raise NotThePassError(UNCHANGED)
        return module(*inputs)


@functools.cache
def trace_once() -> None:
    """So that no fork has to load what the first trace does."""
    x = torch.ones(2, 3)
    with contextlib.suppress(NotThePassError):
        Trial(lambda module: None, is_symbolic=True).run(lambda a: (a + a).sum(0).view(-1), [x])


def runner_of(transform: Transform, functionalize: bool) -> type:
    class Runner:
        def __init__(self, mode: str = "static") -> None:
            self.trial = Trial(transform, mode == "symbolic", functionalize)

        def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
            return self.trial.run(*as_function(op, (args, kwargs)))

    return Runner


def assert_pass_keeps(
    transform: Transform,
    program: Any,
    inputs: Callable[[], Tensors],
    mode: str,
    functionalize: bool = False,
) -> None:
    """What a finding's repro calls. Raises while the pass changes what the program does."""

    def outcome(run: Any) -> Any:
        tensors = list(inputs())
        tensors += tree_leaves(run(tensors))
        storages = [x.untyped_storage()._cdata if torch.is_tensor(x) else 0 for x in tensors]
        return {"inputs and results": tensors, "storages": list(map(storages.index, storages))}

    with contextlib.suppress(NotThePassError):
        trial = Trial(transform, mode == "symbolic", functionalize)
        actual = outcome(lambda tensors: trial.run(program, tensors))
        torch.testing.assert_close(actual, outcome(lambda xs: program(*xs)), equal_nan=True)
