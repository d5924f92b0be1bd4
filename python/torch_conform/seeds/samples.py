"""Records PyTorch's own test samples: OpInfo for operators and ModuleInfo for modules."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Callable
from typing import Any

import numpy
import torch
from torch.testing._internal import common_methods_invocations as opinfo
from torch.testing._internal.common_modules import module_db
from torch.utils._pytree import tree_leaves, tree_map_only

from torch_conform.seeds.recorder import record
from torch_conform.seeds.selection import MAX_ELEMENTS, Candidate

DTYPES_BY_PREFERENCE = (torch.float32, torch.int64, torch.complex64, torch.float64, torch.bool)
SAMPLES_PER_OPERATOR = 150
SAMPLES_PER_MODULE = 24

Source = Callable[[], list[Candidate]]


def sample_sources() -> list[Source]:
    foreach = (
        *opinfo.foreach_unary_op_db,
        *opinfo.foreach_binary_op_db,
        *opinfo.foreach_pointwise_op_db,
        *opinfo.foreach_reduce_op_db,
        *opinfo.foreach_other_op_db,
    )
    return [
        *(functools.partial(_record_operator, info) for info in opinfo.op_db),
        *(functools.partial(_record_operator, info, num_input_tensors=[2]) for info in foreach),
        *(functools.partial(_record_module, info, training=True) for info in module_db),
        *(functools.partial(_record_module, info, training=False) for info in module_db),
    ]


def _reseed() -> None:
    random.seed(0)
    numpy.random.seed(0)
    torch.default_generator.manual_seed(0)


def _record(function: Any, args: Any, kwargs: Any) -> list[Candidate]:
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    if function is None or any(tensor.numel() > MAX_ELEMENTS for tensor in tensors):
        return []
    return record(lambda: function(*args, **kwargs))


def _record_operator(info: Any, **options: Any) -> list[Candidate]:
    _reseed()
    supported = info.supported_dtypes("cpu")
    dtype = next((dtype for dtype in DTYPES_BY_PREFERENCE if dtype in supported), torch.float32)
    samples = info.sample_inputs("cpu", dtype, set_seed=False, **options)
    candidates = []
    for sample in itertools.islice(samples, SAMPLES_PER_OPERATOR):
        for spelling in (info, *info.aliases):
            for variant in (spelling.op, spelling.method_variant, spelling.inplace_variant):
                first = tree_map_only(torch.Tensor, torch.clone, sample.input)
                candidates += _record(variant, (first, *sample.args), sample.kwargs)
    return candidates


def _record_module(info: Any, training: bool) -> list[Candidate]:
    _reseed()
    samples = info.module_inputs_func(
        info, device="cpu", dtype=torch.float32, requires_grad=False, training=training
    )
    candidates = []
    for sample in samples[:: 1 + len(samples) // SAMPLES_PER_MODULE]:
        constructor, call = sample.constructor_input, sample.forward_input
        module = info.module_cls(*constructor.args, **constructor.kwargs).train(training)
        candidates += _record(module, call.args, call.kwargs)
    return candidates
