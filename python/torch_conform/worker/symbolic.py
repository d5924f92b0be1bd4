"""torch-symbolic: FakeTensorMode with a symbol for every size, as torch.compile(dynamic=True)."""

from __future__ import annotations

import contextlib
from typing import Any

import sympy
import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._dynamo.source import LocalSource
from torch._ops import OpOverload
from torch.fx.experimental.symbolic_shapes import DimDynamic, StatelessSymbolicContext

from .arguments import CPU, Arguments, Spec, integers_of, without_data
from .errors import declined, failure
from .fake import FakeDescriber, new_mode, static_tensor
from .results import flatten

Bindings = dict[sympy.Symbol, sympy.Integer]
MOST_ALLOCATED = 1 << 24
LONGEST_TEXT = 400


class Trace:
    """One symbolic call: its inputs, and the guards that it leaves on them."""

    def __init__(self, request: Spec) -> None:
        self.mode = new_mode()
        assert self.mode.shape_env
        self.environment = self.mode.shape_env
        # In the order of integers_of. Kept here, since a call may resize its arguments.
        self.inputs: list[Any] = []
        self.dynamic: dict[str, Any] = {}
        self.arguments = Arguments(request, self._tensor, self._symint)
        self._symbols = [getattr(getattr(n, "node", None), "expr", None) for n in self.inputs]
        self._pinned_at_start = self._constants()

    def _source(self) -> LocalSource:
        return LocalSource(f"input{len(self.inputs)}")

    def _tensor(self, spec: Spec) -> torch.Tensor:
        is_plain = spec["device"] == "cpu" and spec["length"] <= MOST_ALLOCATED
        example = without_data(spec, CPU) if is_plain else static_tensor(spec)
        # Left to itself, PyTorch gives sizes that happen to be equal one symbol.
        context: Any = StatelessSymbolicContext(dynamic_sizes=[DimDynamic.DYNAMIC] * example.dim())
        tensor = self.mode.from_tensor(example, source=self._source(), symbolic_context=context)
        self.inputs += [*tensor.shape, *tensor.stride(), tensor.storage_offset()]
        self.dynamic |= {f"{spec['name']}.size({d})": size for d, size in enumerate(tensor.shape)}
        return tensor

    def _symint(self, spec: Spec) -> object:
        value, source = spec["symint"], self._source()
        if value > 1:
            symbol = self.environment.create_symbol(value, source, DimDynamic.DYNAMIC)
            value = self.environment.create_symintnode(symbol, hint=value, source=source)
        self.inputs.append(value)
        self.dynamic[spec["name"]] = value
        return value

    def _constants(self) -> set[str]:
        return {
            name
            for name, value in self.dynamic.items()
            if not isinstance(value, torch.SymInt) or not value.node.expr.free_symbols
        }

    def pinned(self) -> list[str]:
        return sorted(self._constants() - self._pinned_at_start)

    def bind(self, values: list[int]) -> Bindings:
        pairs = zip(self._symbols, values, strict=True)
        return {s: sympy.Integer(value) for s, value in pairs if isinstance(s, sympy.Symbol)}

    def admits(self, values: list[int], bindings: Bindings) -> bool:
        """Whether code compiled from this trace would run on inputs with these integers."""
        for traced, value in zip(self.inputs, values, strict=True):
            symbolic = isinstance(traced, torch.SymInt)
            if (traced.node.expr.xreplace(bindings) if symbolic else traced) != value:
                return False
        if not all(value in self.environment.var_to_range[s] for s, value in bindings.items()):
            return False
        # An assertion that is left to run time may speak of data, and is then no obstacle.
        deferred = flatten(list(self.environment.deferred_runtime_asserts.values()))
        return all(
            guard.expr.xreplace(bindings) == sympy.true for guard in self.environment.guards
        ) and all(check.expr.xreplace(bindings) != sympy.false for check in deferred)

    def text(self, returned: Any) -> str:
        sizes = [list(leaf.shape) for leaf in flatten(returned) if isinstance(leaf, torch.Tensor)]
        names = [f"{name} = {value}" for name, value in self.dynamic.items()]
        guards = [str(guard.expr) for guard in self.environment.guards]
        text = f"sizes {', '.join(map(str, sizes))}, where {', '.join(names)}"
        return (f"{text}; guards: {', '.join(guards)}" if guards else text)[:LONGEST_TEXT]


def integers_in(call: Spec) -> list[int]:
    return list(integers_of([call["args"], list(call["kwargs"].values())]))


def evaluate_at(trace: Trace, returned: Any, changed: list[str], call: Spec) -> Spec:
    values = integers_in(call)
    bindings = trace.bind(values)
    try:
        if trace.admits(values, bindings):
            return FakeDescriber(trace.arguments, bindings).describe(returned, changed)
    except ZeroDivisionError:
        return declined("an expression divides by zero at these sizes")
    return declined("a guard does not admit these sizes")


def run_symbolic(operator: OpOverload, request: Spec) -> Spec:
    trace = Trace(request)
    dispatcher = (
        enable_python_dispatcher if request["python_dispatcher"] else contextlib.nullcontext
    )
    try:
        with trace.mode, dispatcher():
            returned = operator(*trace.arguments.args, **trace.arguments.kwargs)
    except Exception as error:
        return failure(error)
    outcome = FakeDescriber(trace.arguments, trace.bind(integers_in(request))).describe(returned)
    outcome["pinned"] = trace.pinned()
    changed, resized = list(outcome.get("after", ())), request["resized"]
    outcome["other_sizes"] = [evaluate_at(trace, returned, changed, call) for call in resized]
    if resized:
        outcome["expressions"] = trace.text(returned)
    return outcome
