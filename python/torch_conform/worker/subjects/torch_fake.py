"""FakeTensorMode on static sizes."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from ..devices import moved
from ..errors import pytorch_failure
from ..subject import subject


def new_fake_mode() -> FakeTensorMode:
    # The fallback runs the real kernel and so agrees with it, and the cache hides differences.
    # The shape environment lets operators such as nonzero return sizes that depend on data.
    mode = FakeTensorMode(allow_fallback_kernels=False, shape_env=ShapeEnv())
    mode.cache_enabled = False
    return mode


#: Making a mode costs as much as a call, so one serves until calls leave symbols in it.
kept_fake_mode = functools.cache(new_fake_mode)


@subject(
    "torch-fake", holds_data=False, all_dtypes=True, devices="labels", sort_error=pytorch_failure
)
class TorchFake:
    def __init__(self) -> None:
        environment = kept_fake_mode().shape_env
        if environment and environment.var_to_range:
            kept_fake_mode.cache_clear()
        self.fake_mode = kept_fake_mode()

    def hold(self, name: str, x: torch.Tensor, device: Any = None) -> torch.Tensor:
        return FakeTensor(self.fake_mode, x if x.is_meta else moved(x, "meta"), device or x.device)

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        with self.fake_mode:
            return op(*args, **kwargs)
