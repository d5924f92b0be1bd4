"""A custom operator, and the fake kernel that torch.compile asks about its result."""

import torch


def check_arguments(x: torch.Tensor, weight: torch.Tensor) -> None:
    torch._check(x.is_floating_point() and weight.is_floating_point(), lambda: "floats only")
    torch._check(
        x.dim() > 0 and weight.dim() == 1, lambda: "x needs a dimension, and weight just one"
    )
    torch._check(x.shape[-1] == weight.shape[0], lambda: "weight needs an entry for each feature")


@torch.library.custom_op("example::rms_norm", mutates_args=())
def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    check_arguments(x, weight)
    wide = x.float()
    scaled = wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + eps) * weight.float()
    return scaled.to(x.dtype).contiguous()


@rms_norm.register_fake
def _(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    check_arguments(x, weight)
    # With torch.empty_like(x) here, the test fails: that keeps the strides of a transposed x.
    return x.new_empty(x.shape)
