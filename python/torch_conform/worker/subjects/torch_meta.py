"""PyTorch on the meta device."""

from __future__ import annotations

from typing import Any

import torch

from ..devices import call_on, moved
from ..errors import Gap, Reply, declined, failure
from ..subject import subject

DATA_DEPENDENT_TAGS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


def sort_error(op: Any, error: Exception) -> Reply:
    outcome = failure(error)
    if outcome["status"] == "missing" and DATA_DEPENDENT_TAGS & set(op.tags):
        return declined(Gap.NEEDS_DATA, "its result depends on data")
    return outcome


@subject(
    "torch-meta",
    holds_data=False,
    all_dtypes=True,
    devices="own",
    autograd="flags",
    sort_error=sort_error,
)
class TorchMeta:
    def hold(self, name: str, x: torch.Tensor, device: Any = None) -> torch.Tensor:
        return x if x.is_meta else moved(x, "meta")

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        return call_on("meta", op, args, kwargs)
