"""PyTorch's eager kernels on the first GPU."""

from __future__ import annotations

from typing import Any

import torch

from ..devices import call_on, moved
from ..errors import Reply, failure
from ..subject import subject

SPOILS_THE_CONTEXT = ("device-side assert", "illegal memory access", "misaligned address")


def sort_error(op: Any, error: Exception) -> Reply:
    """After some errors, every later call in the process fails too."""
    spoils = any(words in str(error) for words in SPOILS_THE_CONTEXT)
    return failure(error) | ({"spoils": True} if spoils else {})


def use_full_precision() -> None:
    matmul = torch.backends.cuda.matmul
    torch.backends.cudnn.allow_tf32 = matmul.allow_tf32 = False
    matmul.allow_fp16_reduced_precision_reduction = False
    matmul.allow_bf16_reduced_precision_reduction = False


@subject(
    "torch-cuda",
    all_dtypes=True,
    devices="cuda",
    usual_cases=500,
    autograd="backward",
    obstacle=lambda: None if torch.cuda.is_available() else "this PyTorch sees no CUDA device",
    prepare=use_full_precision,
    sort_error=sort_error,
)
class TorchCuda:
    def __init__(self) -> None:
        use_full_precision()

    def hold(self, name: str, x: torch.Tensor, device: Any = None) -> torch.Tensor:
        return x if x.is_cuda else moved(x, "cuda:0")

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        returned = call_on("cuda:0", op, args, kwargs)
        torch.cuda.synchronize()
        return returned
