"""Turns what users call an operator and an example into names and case files."""

from __future__ import annotations

import contextlib
import fnmatch
import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch._library.custom_ops import CustomOpDef
from torch._library.simple_registry import singleton as registry
from torch._ops import OpOverload, OpOverloadPacket
from torch.utils._pytree import tree_leaves

from .cases import Case, UnrepresentableError, by_name, case_of, operator_name
from .worker.catalog import find_operator, is_native
from .worker.kernels import code_of, is_users
from .worker.reach import own_kernels

Operator = str | OpOverload | OpOverloadPacket | CustomOpDef
MOST_VALUES = 1 << 20


@dataclass(frozen=True)
class Example:
    """A call with keyword arguments. One without may be given as a tuple."""

    args: Sequence[Any] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)


def pattern_of(op: Operator) -> str:
    if isinstance(op, str):
        return op
    if isinstance(op, CustomOpDef):
        return operator_name(op._opoverload)
    if isinstance(op, OpOverload):
        return operator_name(op)
    if isinstance(op, OpOverloadPacket):
        return str(op._qualified_op_name)
    raise TypeError(f"{op!r} is no operator: give its name, or what torch.ops has under that name")


def overloads_of(pattern: str) -> list[OpOverload]:
    """None for a pattern that does not name one operator."""
    words = pattern.removeprefix("torch.ops.").replace("::", ".").split(".")
    for path in (words, ["aten", *words]):
        with contextlib.suppress(AttributeError, IndexError, RuntimeError):
            packet = getattr(getattr(torch.ops, path[0]), path[1])
            return [getattr(packet, overload) for overload in path[2:] or packet.overloads()]
    return []


def files_behind(operator: OpOverload) -> list[str]:
    """Where its schema and its kernels were registered."""
    places = re.findall(r"registered at (.+?):\d", torch._C._dispatch_dump(operator.name()))
    codes = [code_of(one) for one in own_kernels(operator) if callable(one)]
    entry: Any = registry.find(operator.name())
    if fake := getattr(entry, "fake_impl", None) and entry.fake_impl.kernel:
        places.append(fake.source.rpartition(":")[0])
    return places + [code.co_filename for code in codes if code]


def defining_modules(pattern: str, by_name: bool = False) -> list[str]:
    """What repro.py or another interpreter must load to have these custom operators."""
    names = fnmatch.filter(torch._C._dispatch_get_all_op_names(), pattern) if "*" in pattern else []
    operators = overloads_of(pattern) or list(map(find_operator, names))
    operators = [one for one in operators if one.namespace != "aten"]
    files = {file for one in operators for file in files_behind(one) if is_users(file)}
    targets = []
    for name, module in list(sys.modules.items()) if files else ():
        file = getattr(module, "__dict__", {}).get("__file__")
        if file in files and os.path.isfile(file):
            is_named = name != "__main__" and (by_name or "-packages" in file)
            targets.append(name if is_named else file)
    loose = [file for file in sorted(files) if file.endswith(".py") and os.path.isfile(file)]
    if not targets and any(is_native(one.name()) for one in operators):
        return sorted(torch.ops.loaded_libraries) + loose
    return list(dict.fromkeys(targets)) or loose


def takes(operator: OpOverload, example: Example) -> bool:
    match = torch._C._check_schema_allow_fake_script_object
    try:
        return bool(match(operator._schema, *example.args, **example.kwargs))
    except RuntimeError:
        return False


def with_gradients(case: Case, arguments: Mapping[str, Any], operator: OpOverload) -> Case:
    # Autograd refuses to write to a leaf, and on a device that is only a label it aborts.
    tensors = [x for x in tree_leaves(dict(arguments)) if torch.is_tensor(x)]
    if operator._schema.is_mutable or not all(x.is_cpu for x in tensors):
        return case
    for name, spec in case["args"].items():
        pairs = zip(spec, arguments[name], strict=True) if isinstance(spec, list) else ()
        for one, x in pairs or [(spec, arguments[name])]:
            if torch.is_tensor(x) and x.requires_grad and "sizes" in one:
                one["requires_grad"] = True
    return case


def case_for(pattern: str, given: object) -> Case:
    if isinstance(given, Example):
        example = given
    elif isinstance(given, Mapping):
        example = Example(kwargs=given)
    else:
        example = Example(given if isinstance(given, tuple | list) else (given,))
    overloads = overloads_of(pattern)
    if not overloads:
        raise ValueError(f"examples need the name of one operator, and there is no {pattern!r}")
    fitting = [operator for operator in overloads if takes(operator, example)]
    if not fitting:
        schemas = "\n".join(f"  {operator._schema}" for operator in overloads)
        raise ValueError(f"an example fits no schema of {pattern}:\n{schemas}")
    tensors = [x for x in tree_leaves([example.args, dict(example.kwargs)]) if torch.is_tensor(x)]
    most = MOST_VALUES
    while sum(x.numel() for x in tensors if x.numel() <= most) > MOST_VALUES:
        most //= 2
    if any(x.numel() > most for x in tensors):
        warnings.warn(
            f"an example of {pattern} is run at its own sizes, but its tensors of more than {most} "
            "elements get other values",
            stacklevel=3,
        )
    try:
        arguments = by_name(fitting[0], example.args, example.kwargs)
        return with_gradients(case_of(fitting[0], arguments, most), arguments, fitting[0])
    except UnrepresentableError as error:
        raise ValueError(f"an example of {pattern} cannot be used: {error}") from None
