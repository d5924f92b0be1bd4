"""What a user would write instead of running conform: a Hypothesis test of the same property."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import torch
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten
Arguments = tuple[Any, ...]
SIZES = st.integers(1, 5)
SHAPES = st.lists(SIZES, min_size=1, max_size=4)
DTYPES = st.sampled_from([torch.float16, torch.bfloat16, torch.float32, torch.float64])
MODE = FakeTensorMode(allow_fallback_kernels=False)
MODE.cache_enabled = False


def tensor(draw: st.DrawFn, sizes: list[int], dtype: torch.dtype) -> torch.Tensor:
    order = draw(st.permutations(range(len(sizes))))
    return torch.empty_permuted(sizes, order, dtype=dtype).fill_(1)


def add(draw: st.DrawFn) -> Arguments:
    shape = draw(SHAPES)
    other = [size if draw(st.booleans()) else 1 for size in shape]
    return tensor(draw, shape, draw(DTYPES)), tensor(draw, other, draw(DTYPES))


def total(draw: st.DrawFn) -> Arguments:
    shape = draw(SHAPES)
    dims = draw(st.lists(st.integers(0, len(shape) - 1), min_size=1, unique=True))
    return tensor(draw, shape, draw(DTYPES)), dims, draw(st.booleans())


def mm(draw: st.DrawFn) -> Arguments:
    inner, dtype = draw(SIZES), draw(DTYPES)
    return tensor(draw, [draw(SIZES), inner], dtype), tensor(draw, [inner, draw(SIZES)], dtype)


def cat(draw: st.DrawFn) -> Arguments:
    shape, dtype = draw(SHAPES), draw(DTYPES)
    dim = draw(st.integers(0, len(shape) - 1))
    lengths = draw(st.lists(SIZES, min_size=1, max_size=4))
    return [tensor(draw, [*shape[:dim], n, *shape[dim + 1 :]], dtype) for n in lengths], dim


def convolution(draw: st.DrawFn) -> Arguments:
    channels, filters, kernel, dtype = (
        draw(SIZES),
        draw(SIZES),
        draw(st.integers(1, 3)),
        draw(DTYPES),
    )
    image = tensor(draw, [draw(SIZES), channels, kernel + draw(SIZES), kernel + draw(SIZES)], dtype)
    weight = tensor(draw, [filters, channels, kernel, kernel], dtype)
    bias = tensor(draw, [filters], dtype) if draw(st.booleans()) else None
    stride, padding = draw(st.integers(1, 2)), draw(st.integers(0, 1))
    return image, weight, bias, [stride] * 2, [padding] * 2, [1, 1], False, [0, 0], 1


CALLS: dict[str, tuple[Any, Callable[[st.DrawFn], Arguments]]] = {
    "add.Tensor": (aten.add.Tensor, add),
    "sum.dim_IntList": (aten.sum.dim_IntList, total),
    "mm.default": (aten.mm.default, mm),
    "cat.default": (aten.cat.default, cat),
    "convolution.default": (aten.convolution.default, convolution),
}


def cases_a_second(name: str, cases: int) -> float:
    operator, draw_arguments = CALLS[name]
    verdicts = []

    # Mismatches are counted, since a failure would have Hypothesis shrink and stop.
    @seed(1)
    @settings(
        max_examples=cases, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.composite(draw_arguments)())
    def test(real: Arguments) -> None:
        fake = tree_map_only(torch.Tensor, MODE.from_tensor, real)
        expected = operator(*real)
        with MODE:
            actual = operator(*fake)
        agree = all(
            getattr(actual, key) == getattr(expected, key) for key in ("shape", "dtype", "device")
        )
        verdicts.append(agree and actual.stride() == expected.stride())

    start = time.perf_counter()
    test()
    return len(verdicts) / (time.perf_counter() - start)
