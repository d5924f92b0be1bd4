"""Once imported, the fake kernel of every custom operator gives its results a further dimension.

One that has none raises.
"""

from __future__ import annotations

from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_map_only

dispatch = FakeTensorMode.dispatch


def broken(mode: Any, op: Any, *rest: Any) -> Any:
    results = dispatch(mode, op, *rest)
    if getattr(op, "namespace", "aten") in ("aten", "prim", "prims"):
        return results
    if results is None:
        raise RuntimeError("this kernel has no result that could be wrong")
    with mode:
        return tree_map_only(torch.Tensor, lambda x: x.new_empty([*x.shape, 2]), results)


FakeTensorMode.dispatch = broken  # type: ignore[method-assign, assignment]
