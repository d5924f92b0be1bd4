"""Makes samples better seeds: smaller, and with dimensions that their sizes tell apart."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

from torch_conform.cases import Case, copy_of
from torch_conform.seeds.admission import is_accepted
from torch_conform.seeds.selection import Candidate, tensors_of

SIZE_ARGUMENTS = ("size", "shape", "normalized_shape")


def resized_calls(case: Case) -> list[Candidate]:
    """Only for public operators: private ones may accept sizes that disagree, and overrun."""
    if case["op"].startswith("aten::_") and not case["op"].startswith("aten::_foreach"):
        return []
    best = Candidate.of(case)
    for change in (_shrink, _tell_apart):
        changed = copy_of(best.case)
        change(changed)
        candidate = Candidate.of(changed)
        if candidate.penalty < best.penalty and is_accepted(changed):
            best = candidate
    return [] if best.case is case else [best]


def _shrink(case: Case) -> None:
    """The sizes above 1 become 2, 3, 4... in the same order."""
    sizes = sorted({size for tensor in tensors_of(case) for size in tensor["sizes"]} - {0, 1})
    smaller = dict(zip(sizes, itertools.count(2), strict=False))
    _resize(case, lambda shape: [smaller.get(size, size) for size in shape])


def _tell_apart(case: Case) -> None:
    """Where a tensor repeats a size, all but the last such dimension get a size of their own."""
    used = {size for tensor in tensors_of(case) for size in tensor["sizes"]}
    unused = (size for size in itertools.count(2) if size not in used)
    fresh: dict[tuple[int, int], int] = {}

    def own_size(size: int, repeats: int) -> int:
        if size < 2 or repeats == 0:
            return size
        if (size, repeats) not in fresh:
            fresh[size, repeats] = next(unused)
        return fresh[size, repeats]

    _resize(
        case,
        lambda shape: [
            own_size(size, shape[dim + 1 :].count(size)) for dim, size in enumerate(shape)
        ],
    )


def _resize(case: Case, new_shape: Callable[[list[int]], list[int]]) -> None:
    for tensor in tensors_of(case):
        _set_sizes(tensor, new_shape(tensor["sizes"]))
    for name in SIZE_ARGUMENTS:
        if isinstance(case["args"].get(name), list):
            case["args"][name] = new_shape(case["args"][name])


def _set_sizes(tensor: dict[str, Any], sizes: list[int]) -> None:
    tensor["sizes"] = sizes
    tensor.pop("strides", None)
    if "values" in tensor:
        tensor["values"] = list(
            itertools.islice(itertools.cycle(tensor["values"]), math.prod(sizes))
        )
