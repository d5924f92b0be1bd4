"""The operator's entry in PyTorch's decomposition table, on real tensors."""

from __future__ import annotations

from typing import Any

from torch._decomp import decomposition_table

from ..errors import pytorch_failure
from ..subject import subject


@subject(
    "torch-decomp",
    all_dtypes=True,
    devices="real",
    needs_tag="decomposed",
    sort_error=pytorch_failure,
)
def torch_decomp(op: Any, args: Any, kwargs: Any) -> Any:
    return decomposition_table[op](*args, **kwargs)
