"""Turns what users call an operator and an example into names and case files."""

from __future__ import annotations

import contextlib
import inspect
import os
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


def defining_file(pattern: str) -> str | None:
    """Where a custom operator comes from, for repro.py to import."""
    for operator in overloads_of(pattern):
        if operator.namespace == "aten":
            continue
        definition = torch._library.custom_ops.OPDEFS.get(operator.name())
        entry: Any = registry.find(operator.name())
        fake = getattr(entry, "fake_impl", None) and entry.fake_impl.kernel
        with contextlib.suppress(TypeError):
            path = inspect.getfile(definition._init_fn) if definition else fake and fake.source
            if path and os.path.isfile(path := path.rpartition(".py")[0] + ".py"):
                return str(path)
    return None


def takes(operator: OpOverload, example: Example) -> bool:
    match = torch._C._check_schema_allow_fake_script_object
    try:
        return bool(match(operator._schema, *example.args, **example.kwargs))
    except RuntimeError:
        return False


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
        return case_of(fitting[0], by_name(fitting[0], example.args, example.kwargs), most)
    except UnrepresentableError as error:
        raise ValueError(f"an example of {pattern} cannot be used: {error}") from None
