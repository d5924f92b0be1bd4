"""PyTorch's eager kernels on the first GPU."""

from __future__ import annotations

import torch

from ..errors import pytorch_failure
from ..gpu import was_started_too_early
from ..on_device import OnDevice
from ..subject import subject


def use_full_precision() -> None:
    matmul = torch.backends.cuda.matmul
    torch.backends.cudnn.allow_tf32 = matmul.allow_tf32 = False
    matmul.allow_fp16_reduced_precision_reduction = False
    matmul.allow_bf16_reduced_precision_reduction = False


def obstacle() -> str | None:
    if was_started_too_early():
        return (
            "an import or the calling process has started CUDA, which the forks that run the calls "
            "then cannot use: use the command, and start CUDA in kernels only"
        )
    return None if torch.cuda.is_available() else "this PyTorch sees no CUDA device"


@subject(
    "torch-cuda",
    all_dtypes=True,
    devices="cuda",
    usual_cases=500,
    autograd="backward",
    obstacle=obstacle,
    prepare=use_full_precision,
    sort_error=pytorch_failure,
)
class TorchCuda(OnDevice):
    device = "cuda:0"

    def __init__(self) -> None:
        use_full_precision()
