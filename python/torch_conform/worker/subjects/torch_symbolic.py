"""FakeTensorMode with a symbol for every size, as torch.compile(dynamic=True)."""

from __future__ import annotations

import contextlib
import math
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._dynamo.source import LocalSource
from torch.fx.experimental.symbolic_shapes import DimDynamic, StatelessSymbolicContext

from ..errors import pytorch_failure
from ..fake_results import describe_trace
from ..guards import bind_if_admitted, expression_of
from ..subject import Mode, subject
from .torch_fake import TorchFake, call_as_dynamo, new_fake_mode


@subject(
    "torch-symbolic",
    holds_data=False,
    all_dtypes=True,
    devices="labels",
    usual_cases=50,
    autograd="flags",
    modes=[
        Mode("dynamo", symbolic=True),
        Mode("python dispatcher on", symbolic=True, period=5),
        Mode("python dispatcher off", symbolic=True, period=3),
    ],
    cheaper_modes=[Mode("as torch-fake")],
    sort_error=pytorch_failure,
    describe=describe_trace,
)
class TorchSymbolic:
    def __init__(self, mode: str = "python dispatcher on") -> None:
        is_off = mode == "python dispatcher off"
        self.dispatcher = contextlib.nullcontext if is_off else enable_python_dispatcher
        self.as_dynamo = mode == "dynamo"
        self.fake_mode = new_fake_mode(self.as_dynamo)
        self.environment: Any = self.fake_mode.shape_env
        #: Each size, stride, offset and SymInt. Kept here, since a call may resize its arguments.
        self.traced: list[Any] = []
        self.dynamic: dict[str, Any] = {}
        #: The values of the last of `traced`, which are the same at any sizes.
        self.scalars: list[Any] = []

    def hold(self, name: str, x: Any, device: Any = None) -> Any:
        source = LocalSource(f"input{len(self.traced)}")
        if isinstance(x, torch.Tensor):
            # Left to itself, PyTorch gives sizes that happen to be equal one symbol.
            context: Any = StatelessSymbolicContext(dynamic_sizes=[DimDynamic.DYNAMIC] * x.dim())
            example = TorchFake().hold(name, x, device)
            x = self.fake_mode.from_tensor(example, source=source, symbolic_context=context)
            self.traced += map(expression_of, [*x.shape, *x.stride(), x.storage_offset()])
            named = {f"{name}.size({dim})": size for dim, size in enumerate(x.shape)}
        else:
            if x > 1:
                symbol = self.environment.create_symbol(x, source, DimDynamic.DYNAMIC)
                x = self.environment.create_symintnode(symbol, hint=x, source=source)
            self.traced.append(expression_of(x))
            named = {name: x}
        self.dynamic |= {key: n for key, n in named.items() if expression_of(n).free_symbols}
        return x

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        if not self.as_dynamo:
            with self.fake_mode, self.dispatcher():
                return op(*args, **kwargs)
        parameters = op._schema.arguments
        types = {one.name: str(one.real_type) for one in parameters}
        args = [
            self.symbol_for(x, types[one.name]) for x, one in zip(args, parameters, strict=False)
        ]
        kwargs = {name: self.symbol_for(x, types[name]) for name, x in kwargs.items()}
        return call_as_dynamo(self.fake_mode, op, args, kwargs)

    def symbol_for(self, x: Any, kind: str) -> Any:
        """Dynamo makes symbols of the numbers that a program is given, but for 0 and 1."""
        if isinstance(x, list):
            return [self.symbol_for(item, kind) for item in x]
        is_number = type(x) is int or (type(x) is float and math.isfinite(x))
        if not is_number or x in (0, 1) or not ("number" in kind or "SymInt" in kind):
            return x
        source = LocalSource(f"input{len(self.traced)}")
        symbol = self.environment.create_unspecified_symbol(x, source, DimDynamic.DYNAMIC)
        self.traced.append(symbol)
        self.scalars.append(x)
        if type(x) is int:
            return self.environment.create_symintnode(symbol, hint=x, source=source)
        return self.environment.create_symfloatnode(symbol, hint=x, source=source)

    def pinned(self) -> list[str]:
        return sorted(key for key, n in self.dynamic.items() if not expression_of(n).free_symbols)

    def bindings_at(self, integers: list[int]) -> Any:
        return bind_if_admitted(self.environment, self.traced, integers + self.scalars)
