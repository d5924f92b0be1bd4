"""Custom operators that take only the few calls that their checks describe, as GPU kernels do.

Each fake kernel has a mistake that shows only once the search has found a call and then varied it.
"""

import torch

LIBRARY = torch.library.Library("picky", "DEF")


def define(signature, fake):
    def register(kernel):
        LIBRARY.define(kernel.__name__ + signature)
        LIBRARY.impl(kernel.__name__, kernel, "CPU")
        torch.library.register_fake(f"picky::{kernel.__name__}", fake, lib=LIBRARY)

    return register


def check(holds, message):
    if not holds:
        raise ValueError(message)


@define("(Tensor q, Tensor k, Tensor v) -> Tensor", lambda q, k, v: q.new_empty(q.shape))
def attention(q, k, v):
    check(q.dim() == k.dim() == v.dim() == 4, "q, k and v must be 4D")
    check(q.dtype == k.dtype == v.dtype == torch.bfloat16, "only bf16 is supported")
    check(k.shape[:3] == v.shape[:3] and q.shape[3] == k.shape[3], "shape mismatch")
    check(q.shape[3] % 8 == 0, "the head size must be a multiple of 8")
    return q.new_zeros(*q.shape[:3], v.shape[3])


@define(
    "(Tensor a, Tensor b, Tensor row_scale, Tensor column_scale) -> Tensor",
    lambda a, b, rows, columns: rows.new_empty(a.shape),
)
def scaled_product(a, b, row_scale, column_scale):
    assert a.dim() == 2 and b.dim() == 2
    assert a.dtype == torch.int8 and b.dtype == torch.int8
    assert row_scale.dtype == column_scale.dtype == torch.float32
    assert a.shape[1] == b.shape[0]
    assert row_scale.shape == a.shape[:1]
    assert column_scale.shape == b.shape[1:]
    return row_scale.new_zeros(a.shape[0], b.shape[1])


@define("(Tensor x, int group_size) -> Tensor", lambda x, _: x.new_empty(len(x), x.shape[1] // 32))
def group_scales(x, group_size):
    check(x.dim() == 2 and x.dtype == torch.half, "x must be a matrix of kHalf")
    check(group_size in (32, 64, 128), "group_size must be 32, 64 or 128")
    check(x.shape[1] % group_size == 0, "the columns must be divisible by group_size")
    return x.new_zeros(len(x), x.shape[1] // group_size)
