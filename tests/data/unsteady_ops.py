"""Custom operators that write values which come of more than their arguments, and a wrong one."""

import ctypes

import torch

ENTRIES = 256


@torch.library.custom_op("unsteady::noise_", mutates_args=["x"])
def noise_(x: torch.Tensor) -> None:
    x.uniform_()


@torch.library.custom_op("unsteady::look_up_", mutates_args=["x"])
def look_up_(x: torch.Tensor, table: torch.Tensor) -> None:
    """Trusts the table to be long enough, as a kernel behind ctypes does."""
    torch._check(table.is_contiguous() and table.numel() > 0)
    x.fill_(sum(ctypes.string_at(table.data_ptr(), ENTRIES)))


@torch.library.custom_op("unsteady::search_", mutates_args=["x"])
def search_(x: torch.Tensor, table: torch.Tensor) -> None:
    """Only a large number beyond the table ends its search."""
    torch._check(table.is_contiguous() and table.numel() > 0)
    entries = (ctypes.c_float * ENTRIES).from_address(table.data_ptr())
    x.fill_(next((i for i, entry in enumerate(entries) if entry > 1e6), ENTRIES))


LIBRARY = torch.library.Library("unsteady", "FRAGMENT")
LIBRARY.define("wrongly_traced_(Tensor(a!) x) -> ()")


def adding(number):
    def kernel(x):
        x.add_(number)

    return kernel


LIBRARY.impl("wrongly_traced_", adding(1), "CPU")
LIBRARY.impl("wrongly_traced_", adding(2), "CompositeImplicitAutograd")
