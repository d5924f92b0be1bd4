"""Custom operators whose faults share a kernel or not, and harm compiled programs or not."""

import os

import torch

LIBRARY = torch.library.Library("origins", "DEF")


def zeros(x, *_):
    return x.new_zeros(x.shape)


def define(name, real, fake, signature="(Tensor x) -> Tensor"):
    LIBRARY.define(name + signature)
    LIBRARY.impl(name, real, "CPU")
    torch.library.register_fake(f"origins::{name}", fake, lib=LIBRARY)


def twice_wrong(x, first=False, second=False):
    return x.new_empty([*x.shape, *[2] * first, *[3] * second])


def check_rank(x):
    torch._check(x.dim() != 2)


def fussy(x):
    check_rank(x)
    return zeros(x)


def dies_on_matrices(x):
    return os.abort() if x.dim() == 2 else zeros(x)


def of_any_strides(x):
    return torch.empty_like(x)


def at_least_two(x):
    return x.new_empty(torch.library.get_ctx().new_dynamic_size(min=2))


def passes_on(x):
    return torch.ops.origins.strided(x).neg()


define("twice", zeros, twice_wrong, "(Tensor x, bool first=False, bool second=False) -> Tensor")
define("fussy", zeros, fussy)
define("strided", zeros, of_any_strides)
define("guarded", dies_on_matrices, fussy)
define("unguarded", dies_on_matrices, zeros)
define("ranged", lambda x: x.new_zeros(1), at_least_two)
define("empty_only", zeros, lambda x: zeros(x) if x.numel() else x.new_empty(1))
LIBRARY.define("composite(Tensor x) -> Tensor")
LIBRARY.impl("composite", passes_on, "CompositeImplicitAutograd")
