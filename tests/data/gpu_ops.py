"""Custom operators with a kernel for each device. One lays its result out otherwise on CUDA."""

import os

import torch

if os.environ.get("START_CUDA"):
    torch.ones(1, device="cuda")


def doubled(x: torch.Tensor) -> torch.Tensor:
    return (x + x).clone(memory_format=torch.contiguous_format)


def define(name, on_cuda):
    op = torch.library.custom_op(f"gpu::{name}", doubled, mutates_args=(), device_types="cpu")
    op.register_kernel("cuda", on_cuda)
    op.register_fake(lambda x: x.new_empty(x.shape))
    op.register_autograd(lambda ctx, gradient: gradient + gradient)


define("right", doubled)
define("wrong", lambda x: x + x)
