"""FakeTensorMode on static sizes, as Dynamo sets it up and as graph passes do."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._functorch import config as functorch_config
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv, compute_unbacked_bindings

from ..devices import moved
from ..errors import pytorch_failure
from ..subject import Mode, subject


def new_fake_mode(as_dynamo: bool) -> FakeTensorMode:
    # The shape environment lets operators such as nonzero return sizes that depend on data.
    with functorch_config.patch(fake_tensor_allow_unsafe_data_ptr_access=not as_dynamo):
        mode = FakeTensorMode(allow_fallback_kernels=as_dynamo, shape_env=ShapeEnv())
    mode.cache_enabled = False  # it hides differences
    return mode


#: Making a mode costs as much as a call, so one serves until calls leave symbols in it.
kept_fake_mode = functools.cache(new_fake_mode)


def call_as_dynamo(mode: Any, op: Any, args: Any, kwargs: Any) -> Any:
    mode.shape_env.pending_fresh_unbacked_symbols.clear()
    with mode, enable_python_dispatcher():
        returned = op(*args, **kwargs)
    if mode.shape_env.pending_fresh_unbacked_symbols and isinstance(op, torch._ops.OpOverload):
        compute_unbacked_bindings(mode.shape_env, returned)  # raises if one is not returned
    return returned


@subject(
    "torch-fake",
    holds_data=False,
    all_dtypes=True,
    devices="labels",
    autograd="flags",
    modes=[Mode("dynamo"), Mode("graph pass", period=4)],
    sort_error=pytorch_failure,
)
class TorchFake:
    def __init__(self, mode: str = "graph pass") -> None:
        self.as_dynamo = mode == "dynamo"
        environment = kept_fake_mode(self.as_dynamo).shape_env
        if environment and environment.var_to_range:
            kept_fake_mode.cache_clear()
        self.fake_mode = kept_fake_mode(self.as_dynamo)

    def hold(self, name: str, x: torch.Tensor, device: Any = None) -> torch.Tensor:
        return FakeTensor(self.fake_mode, x if x.is_meta else moved(x, "meta"), device or x.device)

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        if self.as_dynamo:
            return call_as_dynamo(self.fake_mode, op, args, kwargs)
        with self.fake_mode:
            return op(*args, **kwargs)
