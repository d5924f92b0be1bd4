"""PyTorch's eager kernels on the first GPU."""

from __future__ import annotations

import torch

from ..on_device import OnDevice, sort_error
from ..subject import subject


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
class TorchCuda(OnDevice):
    device = "cuda:0"

    def __init__(self) -> None:
        use_full_precision()
