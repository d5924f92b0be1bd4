"""The calls that one seed leads to: those inside its kernel, and those that autograd makes."""

from __future__ import annotations

import contextlib
import functools

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from torch_conform.cases import Case
from torch_conform.seeds.rebuild import arguments_of
from torch_conform.seeds.recorder import record
from torch_conform.seeds.selection import Candidate, is_inexact, tensors_in
from torch_conform.worker.catalog import find_operator

CPU = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)


def inner_calls(seed: Case) -> list[Candidate]:
    """One level of the decomposition. The next level comes when these are seeds in their turn."""
    arguments = arguments_of(seed)
    calls = record(lambda: find_operator(seed["op"]).redispatch(CPU, **arguments))
    return [call for call in calls if not _may_hold_garbage(call.case)]


def _may_hold_garbage(case: Case) -> bool:
    """Kernels view and fill their results before those hold anything, and seeds keep integers."""
    name, first = next(iter(case["args"].items()), (None, None))
    receiver = find_operator(case["op"])._schema.arguments[:1]
    is_aliased = any(one.name == name and one.alias_info is not None for one in receiver)
    return is_aliased and any(not is_inexact(tensor) for tensor in tensors_in(first))


def gradient_calls(seed: Case) -> list[Candidate]:
    """For a seed of a backward operator, these are the calls of double backward."""
    operator = find_operator(seed["op"])
    if operator._schema.is_mutable:
        return []
    # Some operators refuse a gradient for their later arguments, such as class weights.
    for count in (None, 1):
        arguments = arguments_of(seed)
        inputs = [leaf for leaf in tree_leaves(arguments) if _is_differentiable(leaf)][:count]
        with contextlib.suppress(Exception):
            for tensor in inputs:
                tensor.requires_grad_()
            results = tree_leaves(operator(**arguments))
            outputs = [leaf for leaf in results if _is_differentiable(leaf) and leaf.requires_grad]
            if not outputs:
                return []
            gradients = tree_map_only(torch.Tensor, torch.ones_like, outputs)
            return record(functools.partial(torch.autograd.grad, outputs, inputs, gradients))
    return []


def _is_differentiable(value: object) -> bool:
    return isinstance(value, torch.Tensor) and (value.is_floating_point() or value.is_complex())
