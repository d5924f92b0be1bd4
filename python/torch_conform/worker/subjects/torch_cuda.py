"""PyTorch's eager kernels on the first GPU."""

from __future__ import annotations

from typing import Any

import torch

from ..devices import call_on, moved
from ..errors import pytorch_failure
from ..subject import subject


@subject(
    "torch-cuda",
    all_dtypes=True,
    devices="own",
    usual_cases=500,
    obstacle=lambda: None if torch.cuda.is_available() else "this PyTorch sees no CUDA device",
    sort_error=pytorch_failure,
)
class TorchCuda:
    def hold(self, name: str, x: torch.Tensor, device: Any = None) -> torch.Tensor:
        return moved(x, "cuda:0")

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        returned = call_on("cuda:0", op, args, kwargs)
        torch.cuda.synchronize()
        return returned
