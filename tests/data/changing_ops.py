"""A library in several versions, of which the variable VERSION picks one."""

import os

import torch

VERSION = os.environ.get("VERSION", "old")


@torch.library.custom_op("changing::twice", mutates_args=())
def twice(x: torch.Tensor) -> torch.Tensor:
    return torch.stack([x, x])


@twice.register_fake
def _(x):
    is_wrong = {"old": x.dim() == 3, "worse": x.dim() in (2, 3), "mended": False}[VERSION]
    return x.new_empty([2 + is_wrong, *x.shape])


@torch.library.custom_op("changing::never_right", mutates_args=())
def never_right(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return twice(x), x.new_zeros(1, dtype=torch.int32)


never_right.register_fake(lambda x: (twice(x), x.new_empty(1, dtype=torch.int64)))


@torch.library.custom_op("changing::copy", mutates_args=())
def copy(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


@copy.register_fake
def _(x):
    torch._check(VERSION != "worse" or x.dim() == 2, lambda: "x must be a matrix")
    return x.clone()


@torch.library.custom_op("changing::total", mutates_args=())
def total(x: torch.Tensor) -> torch.Tensor:
    return x.new_zeros(1)


total.register_fake(lambda x: x.new_empty({"old": 2, "worse": 3, "mended": 1}[VERSION]))
