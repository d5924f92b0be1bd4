"""Once imported, the fake kernel of every custom operator gives its results a further dimension.

One that returns no tensor raises.
"""

from __future__ import annotations

from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_leaves, tree_map_only

dispatch = FakeTensorMode.dispatch


def broken(mode: Any, op: Any, *rest: Any) -> Any:
    results = dispatch(mode, op, *rest)
    if getattr(op, "namespace", "aten") in ("aten", "prim", "prims"):
        return results
    if not any(map(torch.is_tensor, tree_leaves(results))):
        raise RuntimeError("this kernel has no tensor that could be wrong")
    with mode:
        return tree_map_only(torch.Tensor, lambda x: x.new_empty([*x.shape, 2]), results)


FakeTensorMode.dispatch = broken  # type: ignore[method-assign, assignment]
