"""torch-fake: FakeTensorMode on static sizes."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from typing import Any

import sympy
import torch
from torch._ops import OpOverload
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .arguments import META, Arguments, Spec, without_data
from .errors import failure
from .results import Describer, encode_number

LARGEST_SIZE = (1 << 63) - 1
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
# Stands for a size that depends on data. Any number above 1 keeps the order of strides visible.
STAND_IN = sympy.Integer(5)


def new_mode() -> FakeTensorMode:
    # The fallback runs the real kernel and so agrees with it, and the cache hides differences.
    # The shape environment lets operators such as nonzero return sizes that depend on data.
    mode = FakeTensorMode(allow_fallback_kernels=False, shape_env=ShapeEnv())
    mode.cache_enabled = False
    return mode


device_named = functools.cache(torch.device)


@functools.cache
def static_mode() -> FakeTensorMode:
    return new_mode()


def static_tensor(spec: Spec) -> FakeTensor:
    return FakeTensor(static_mode(), without_data(spec, META), device_named(spec["device"]))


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

    def open_sizes(self, sizes: Sequence[Any]) -> list[list[int]]:
        ranges = []
        for dim, size in enumerate(sizes):
            if type(size) is torch.SymInt and (expression := self.substitute(size)).free_symbols:
                assert size.node.shape_env
                bound = size.node.shape_env.bound_sympy(expression)
                ranges.append([dim, int(max(bound.lower, 0)), int(min(bound.upper, LARGEST_SIZE))])
        return ranges

    def number(self, value: Any) -> object:
        if not isinstance(value, SYMBOLIC):
            return encode_number(value)
        expression = self.substitute(value)
        return None if expression.free_symbols else encode_number(value.node.pytype(expression))


def attempt(operator: OpOverload, arguments: Arguments) -> tuple[Any, Spec | None]:
    """What the call returned, or how it failed."""
    own = os.getpid()
    try:
        return operator(*arguments.args, **arguments.kwargs), None
    except Exception as error:
        return None, failure(error)
    finally:
        if os.getpid() != own:  # it forked, and the copy must not go on to the next call
            os._exit(0)


def run_fakes(operator: OpOverload, requests: list[Spec]) -> list[Spec]:
    """Each step is taken for all calls in turn, and so finds its code in the processor's caches."""
    # Making a mode costs as much as a call, so one serves until calls leave symbols in it.
    environment = static_mode().shape_env
    if environment and environment.var_to_range:
        static_mode.cache_clear()
    calls = [Arguments(request, static_tensor) for request in requests]
    with static_mode():
        ends = [attempt(operator, arguments) for arguments in calls]
    return [
        failed or FakeDescriber(arguments, {}).describe(returned)
        for arguments, (returned, failed) in zip(calls, ends, strict=True)
    ]


def run_fake(operator: OpOverload, request: Spec) -> Spec:
    return run_fakes(operator, [request])[0]
