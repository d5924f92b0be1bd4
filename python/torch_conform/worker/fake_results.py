"""Describes results that have no data, and whose sizes may be symbols."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy
import torch
from torch._subclasses.fake_tensor import FakeTensor

from .arguments import Arguments, Spec, integers_of
from .errors import Gap, Reply, declined
from .guards import bind
from .results import Describer, encode_number, flatten

LONGEST_TEXT = 400
LARGEST_SIZE = (1 << 63) - 1
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
# Stands for a size that depends on data. Any number above 1 keeps the order of strides visible.
STAND_IN = sympy.Integer(5)


def linear_form(expression: Any) -> tuple[str, int, int]:
    """As a factor times something that is not known, plus an offset."""
    offset, rest = expression.as_coeff_Add()
    factor, unknown = rest.as_coeff_Mul()
    if factor.is_Integer and offset.is_Integer:
        return str(unknown), int(factor), int(offset)
    return str(expression), 1, 0


class FakeDescriber(Describer):
    """Gives symbols the values of `bindings`. Those that have none depend on data."""

    def __init__(self, arguments: Arguments, bindings: dict[sympy.Symbol, sympy.Integer]) -> None:
        super().__init__(arguments)
        self.bindings = bindings

    def substitute(self, value: Any) -> Any:
        return sympy.sympify(value.node.expr.xreplace(self.bindings))

    def integer(self, value: Any) -> int:
        if not isinstance(value, SYMBOLIC):
            return int(value)
        expression = self.substitute(value)
        return int(expression.xreplace(dict.fromkeys(expression.free_symbols, STAND_IN)))

    def integers(self, values: Sequence[Any]) -> list[int]:
        return [value if type(value) is int else self.integer(value) for value in values]

    def device(self, tensor: torch.Tensor) -> torch.device:
        # The property goes through the whole of the fake dispatch.
        return tensor.fake_device if isinstance(tensor, FakeTensor) else tensor.device

    def open_sizes(self, sizes: Sequence[Any]) -> list[list[Any]]:
        ranges = []
        for dim, size in enumerate(sizes):
            if type(size) is torch.SymInt and (expression := self.substitute(size)).free_symbols:
                assert size.node.shape_env
                bound = size.node.shape_env.bound_sympy(expression)
                limits = int(max(bound.lower, 0)), int(min(bound.upper, LARGEST_SIZE))
                ranges.append([dim, *limits, *linear_form(expression)])
        return ranges

    def depends_on_data(self, value: Any) -> bool:
        return isinstance(value, SYMBOLIC) and bool(self.substitute(value).free_symbols)

    def number(self, value: Any) -> object:
        if not isinstance(value, SYMBOLIC):
            return encode_number(value)
        expression = self.substitute(value)
        return None if expression.free_symbols else encode_number(value.node.pytype(expression))


def integers_in(call: Spec) -> list[int]:
    return list(integers_of([call["args"], list(call["kwargs"].values())]))


def expressions_text(trace: Any, returned: Any) -> str:
    sizes = [list(leaf.shape) for leaf in flatten(returned) if isinstance(leaf, torch.Tensor)]
    names = [f"{name} = {value}" for name, value in trace.dynamic.items()]
    guards = [str(guard.expr) for guard in trace.environment.guards]
    text = f"sizes {', '.join(map(str, sizes))}" + (f", where {', '.join(names)}" if names else "")
    return (f"{text}; guards: {', '.join(guards)}" if guards else text)[:LONGEST_TEXT]


def describe_trace(trace: Any, arguments: Arguments, returned: Any, request: Spec) -> Reply:
    """The results at the call's own sizes, and at each of the other sizes that the guards admit."""
    bindings = bind(trace.traced, [*integers_in(request), *trace.scalars])
    outcome = FakeDescriber(arguments, bindings).describe(returned)

    def evaluate_at(call: Spec) -> Reply:
        try:
            if (bindings := trace.bindings_at(integers_in(call))) is not None:
                changed = list(outcome.get("after", ()))
                return FakeDescriber(arguments, bindings).describe(returned, changed)
        except ZeroDivisionError:
            return declined(Gap.UNSUPPORTED, "an expression divides by zero at these sizes")
        return declined(Gap.UNSUPPORTED, "a guard does not admit these sizes")

    outcome["pinned"] = trace.pinned()
    outcome["other_sizes"] = [evaluate_at(call) for call in request["resized"]]
    if request["resized"]:
        outcome["expressions"] = expressions_text(trace, returned)
    return outcome
