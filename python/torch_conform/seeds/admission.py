"""Admits a candidate as a seed: in its plainest form that eager PyTorch accepts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from torch_conform.cases import Case, copy_of
from torch_conform.seeds.operators import outs_of
from torch_conform.seeds.rebuild import arguments_of
from torch_conform.seeds.selection import MAX_ELEMENTS, is_inexact, tensors_in, tensors_of
from torch_conform.worker.catalog import find_operator

MAX_RESULT_ELEMENTS = 16 * MAX_ELEMENTS


def run(case: Case) -> tuple[dict[str, Any], Any]:
    """The arguments, as the call left them, and its result."""
    arguments = arguments_of(case)
    torch.default_generator.manual_seed(0)
    return arguments, find_operator(case["op"])(**arguments)


def is_accepted(case: Case) -> bool:
    try:
        _, result = run(case)
    except Exception:
        return False
    tensors = [leaf for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)]
    return all(tensor.numel() <= MAX_RESULT_ELEMENTS for tensor in tensors)


def admit(case: Case) -> Case | None:
    """Crashes where the kernel does: call it in a child."""
    seed = next(filter(is_accepted, _forms(case)), None)
    if seed is None:
        return None
    _drop_needless_values(seed)
    if outs_of(seed["op"]) and not _fit_outs(seed):
        return None
    return seed


def _forms(case: Case) -> Iterator[Case]:
    """The plainest first: contiguous, and with default data in floating-point tensors."""
    tried = []
    for dropped in (("strides", "offset", "values"), ("strides", "offset"), ("values",), ()):
        form = copy_of(case)
        for tensor in tensors_of(form):
            for key in dropped:
                if key != "values" or is_inexact(tensor):
                    tensor.pop(key, None)
        for tensor in tensors_in([form["args"][name] for name in outs_of(form["op"])]):
            tensor.pop("values", None)
        if form not in tried:
            tried.append(form)
            yield form


def _drop_needless_values(seed: Case) -> None:
    for tensor in tensors_of(seed):
        if is_inexact(tensor) and "values" in tensor:
            values = tensor.pop("values")
            if not is_accepted(seed):
                tensor["values"] = values


def _fit_outs(seed: Case) -> bool:
    """Gives out= tensors the sizes that the operator resizes them to; large ones start empty."""
    outs = outs_of(seed["op"])
    arguments, _ = run(seed)
    specs = tensors_in([seed["args"][name] for name in outs])
    resized = False
    for spec, tensor in zip(specs, tree_leaves([arguments[name] for name in outs]), strict=True):
        sizes = list(tensor.shape) if tensor.numel() <= MAX_ELEMENTS else [0]
        if spec["sizes"] != sizes:
            spec["sizes"], resized = sizes, True
            spec.pop("strides", None)
    return not resized or is_accepted(seed)
