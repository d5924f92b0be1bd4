"""Custom operators whose fake kernels are wrong only behind several nested conditions.

Each `deep::NAME` returns a copy of `x`. Its fake kernel takes a special path for rare calls, as
kernels with fast paths do, and on that path gives a result with one dimension too many.
"""

import torch

LIBRARY = torch.library.Library("deep", "DEF")
NAMES = []


def planted(arguments):
    def define(takes_special_path):
        name = takes_special_path.__name__

        def fake(x, *rest):
            return x.new_empty((1, *x.shape) if takes_special_path(x, *rest) else x.shape)

        LIBRARY.define(f"{name}(Tensor x{arguments}) -> Tensor")
        LIBRARY.impl(name, lambda x, *_: x.clone(memory_format=torch.contiguous_format), "CPU")
        torch.library.register_fake(f"deep::{name}", fake, lib=LIBRARY)
        NAMES.append(f"deep::{name}.default")

    return define


@planted("")
def rgb_images(x):
    if x.dim() == 4:
        if x.shape[1] == 3:
            if x.dtype == torch.uint8:
                return x.is_contiguous(memory_format=torch.channels_last)


@planted(", int heads")
def attention_heads(x, heads):
    if x.dim() == 3:
        if heads == 12:
            if x.shape[2] == 96:
                return x.dtype == torch.float16


@planted(", int kernel, int stride, int padding")
def stem_window(x, kernel, stride, padding):
    if kernel == 7:
        if stride == 2:
            if padding == 3:
                return x.dim() == 4


@planted(", Tensor y")
def skinny_product(x, y):
    if x.dim() == 2 and y.dim() == 2:
        if x.shape[0] == 1:
            if y.shape[1] > 40:
                return y.stride(0) == 1


@planted(", str mode, bool align")
def named_mode(x, mode, align):
    if mode == "lanczos":
        if align:
            return x.dim() == 5


@planted(", float p, bool train")
def high_rate(x, p, train):
    if train:
        if p > 0.95:
            if p < 1.0:
                return x.dtype == torch.bfloat16


@planted(", int[] sizes")
def three_sizes(x, sizes):
    if len(sizes) == 3:
        if sizes[0] == 1:
            if sizes[2] == 20:
                return sizes[1] > 10


@planted(", int groups, Tensor? bias")
def depthwise(x, groups, bias):
    if bias is not None:
        if groups > 16:
            if x.dim() > 1:
                return x.shape[1] == groups


@planted(", int block")
def ragged_tail(x, block):
    if block == 48:
        if x.dim() > 0:
            if x.shape[-1] > 48:
                return x.shape[-1] % 48 == 1


@planted(", Tensor[] others")
def many_operands(x, others):
    if len(others) > 5:
        if others[0].dim() == 0:
            return x.dtype == torch.float64


@planted(", int dim, int k, bool largest")
def small_top(x, dim, k, largest):
    if not largest:
        if dim == -2:
            if k == 10:
                return x.dim() > 2


@planted(", Tensor scale, int bits")
def packed_bits(x, scale, bits):
    if bits == 4:
        if x.dtype == torch.int8:
            if scale.dim() == 1:
                return scale.shape[0] == 6
